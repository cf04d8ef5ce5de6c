//! The smallest changes that would give a job room in memory, each with its cost and a button.

use flopsheet_core::display::{counted, duration};
use flopsheet_core::evaluator::Partial;
use flopsheet_core::markup::text;
use flopsheet_core::{Count, MemoryFix, StepMemory};

use super::memory::Known;
use crate::document::{
    Action, Block, Button, ButtonStyle, Cell, Column, Medium, Row, Table, Text, Value,
};
use crate::memory;

/// Why a job is tight or does not fit, and the first of its fixes. None if it fits.
pub(super) fn notice(Known { job, is_final, fixes }: &Known) -> Option<Block> {
    let gpu = &job.fullest;
    let (total, largest) = (Value::memory(gpu.total_bytes?), gpu.breakdown.largest());
    let [needed, bytes] = [gpu.needed_bytes(), largest.bytes].map(Value::memory);
    let why = match gpu.tight {
        _ if gpu.overflows() => text!(
            "A GPU needs about {} and has {}. The largest part is {}, at {}.",
            needed,
            total,
            largest.label.to_lowercase(),
            bytes
        ),
        true if *is_final => text!(
            "Memory is tight: a GPU needs about {} of its {}, which leaves less than the estimate's error.",
            needed,
            total
        ),
        _ => return None,
    };
    let found =
        fixes.as_ref().filter(|found| found.is_done()).and_then(|found| found.value.as_ref());
    let best = found.and_then(|all| all.first()).filter(|fix| fix.cuts.is_none());
    let what = match best {
        Some(fix) => {
            let outcome = if fix.memory.tight { "is tight" } else { "fits" };
            text!("With {} it {}, and a step takes {}.", words(fix), outcome, cost(fix))
        }
        None if found.is_none() => "Looking for what would fit…".into(),
        None => {
            "Nothing that was tried gives it room on these GPUs and keeps every sequence whole."
                .into()
        }
    };
    let buttons = Vec::from_iter(best.map(|fix| button(fix, ButtonStyle::Primary, "Make it fit")));
    Some(
        Block::Notice { text: text!("{} {}", why, what), buttons, is_urgent: gpu.overflows() }
            .tagged("data-offer", "memory"),
    )
}

/// `own` is the job's fullest GPU as it is.
pub(super) fn table(found: &Partial<Vec<MemoryFix>>, own: &StepMemory) -> Block {
    let topic = if own.tight { "What would give it the whole margin" } else { "What would fit" };
    let fixes = found.value.as_deref().unwrap_or_default();
    let finding =
        match fixes.iter().filter(|fix| fix.cuts.is_none()).map(|fix| fix.changes.len()).min() {
            _ if !found.is_done() => "Working…".into(),
            Some(1) => "One change is enough".into(),
            Some(fewest) => format!("It takes {fewest} changes"),
            None if fixes.is_empty() => {
                "Nothing that was tried is enough: try more GPUs, a pipeline, or LoRA".into()
            }
            None => "Only cutting sequences is enough on these GPUs".into(),
        };
    let table = |last: &str, cell: fn(&MemoryFix) -> Cell| {
        let columns = [
            "With".into(),
            memory::column(),
            Column::meaning("step", "What the change adds to the mean step, for as many tokens."),
            "change".into(),
            last.into(),
        ];
        Block::from(Table::new::<Column>(
            "fixes",
            columns,
            fixes.iter().map(|fix| row(fix, cell(fix))),
        ))
    };
    let with_button = |fix: &MemoryFix| Cell {
        button: Some(button(fix, ButtonStyle::Link, "Use")),
        ..Cell::default()
    };
    let tables = [
        table("", with_button).only(Medium::Page),
        table("flags", |fix| Cell::quiet(flags(fix)).phrase()).only(Medium::Text),
    ];
    Block::Stack(
        [Block::heading(topic, finding)]
            .into_iter()
            .chain(tables.into_iter().filter(|_| !fixes.is_empty()))
            .collect(),
    )
}

fn row(fix: &MemoryFix, last: Cell) -> Row {
    let (words, sign) = (words(fix), if fix.added_seconds < 0.0 { '−' } else { '+' });
    let added = Value::seconds(fix.added_seconds)
        .shown_as(format!("{sign}{}", duration(fix.added_seconds.abs())));
    let cells = [
        memory::cell(Some(&fix.memory)),
        added.into(),
        Cell::quiet(Value::change(fix.added_share)),
        last,
    ];
    let ids: Vec<_> = typed(fix).map(|(id, text)| format!("{id}={text}")).collect();
    let cuts = fix.cuts.as_ref().map(|cuts| {
        let lost = (cuts.tokens_lost > Count::ZERO)
            .then(|| format!(" and loses {}", counted(cuts.tokens_lost, "token")));
        format!(", which cuts {}{}", counted(cuts.sequences, "sequence"), lost.unwrap_or_default())
    });
    Row::new(
        &ids.join(","),
        &(words[..1].to_uppercase() + &words[1..] + &cuts.unwrap_or_default()),
        cells,
    )
}

fn words(fix: &MemoryFix) -> String {
    let labels: Vec<_> = fix.changes.iter().map(|change| &change.label[..]).collect();
    match labels.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => labels.concat(),
    }
}

fn cost(fix: &MemoryFix) -> Text {
    /// Of the step.
    const NOTICEABLE: f64 = 0.001;
    let seconds = Value::seconds(fix.added_seconds.abs());
    match fix.added_share {
        NOTICEABLE.. => text!("{} longer", seconds),
        share if share <= -NOTICEABLE => text!("{} less", seconds),
        _ => "about as long".into(),
    }
}

fn button(fix: &MemoryFix, style: ButtonStyle, label: &str) -> Button {
    let actions =
        fix.changes.iter().flat_map(|change| &change.texts).map(|(id, text)| Action::set(id, text));
    Button {
        name: Some(format!("{label}: {}", words(fix))),
        ..Button::new(style, label, actions.collect())
    }
}

/// The inputs that it gives a value.
fn typed(fix: &MemoryFix) -> impl Iterator<Item = (&String, &String)> {
    fix.changes.iter().flat_map(|change| &change.texts).filter(|(_, text)| !text.is_empty())
}

fn flags(fix: &MemoryFix) -> String {
    typed(fix)
        .map(|(id, text)| format!("--{} {text}", id.replace('_', "-")))
        .collect::<Vec<_>>()
        .join(" ")
}
