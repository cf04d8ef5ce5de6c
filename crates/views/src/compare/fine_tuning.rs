//! Max length × capacity × packer, the fine-tuning way.

use std::collections::BTreeSet;

use flopsheet_core::display::{binary, counted};
use flopsheet_core::input::Texts;
use flopsheet_core::{Choice, FineTuning, Setup, View};

use super::Findings;
use crate::context::Job;
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Column, Row, Table, Tone, Value,
};
use crate::memory;
use crate::overview::adopt;

pub(super) fn card(job: &Job, found: &Findings) -> Card {
    let tuning = found.comparison.fine_tuning.as_ref();
    let blocks = tuning.filter(|tuning| !tuning.setups.is_empty()).map(|tuning| {
        [Some(table(job, tuning).into()), left_out(tuning), Some(note(job, tuning))]
            .into_iter()
            .flatten()
            .collect()
    });
    found.finish(Card {
        finding: tuning.map(FineTuning::headline),
        controls: vec![Block::inputs(&["max_lengths", "capacities", "packers"])],
        ..Card::new("fine-tuning", "Max length × capacity × packer", blocks.unwrap_or_default())
    })
}

/// The values that were tried, for the lists that were left empty.
pub(super) fn placeholders(found: &Findings) -> Texts {
    let tried = |input: &str, of: fn(&Setup) -> u32| {
        let values: BTreeSet<u32> =
            found.comparison.fine_tuning.as_ref()?.setups.iter().map(of).collect();
        Some((
            input.into(),
            values.into_iter().map(|value| binary(value.into())).collect::<Vec<_>>().join(" "),
        ))
    };
    [tried("max_lengths", |setup| setup.max_length), tried("capacities", |setup| setup.capacity)]
        .into_iter()
        .flatten()
        .collect()
}

fn table(job: &Job, tuning: &FineTuning) -> Table {
    let mut columns: Vec<Column> = vec![
        "Packer".into(),
        "max length".into(),
        "capacity".into(),
        Column::meaning("GPU-hours", "For one epoch."),
        Column::meaning(
            "cut",
            "The share of sequences that are truncated, split or dropped, or that the packer cuts in two.",
        ),
        "tokens lost".into(),
        Column::meaning("fill", "The share of the bins' room that tokens take."),
        Column::meaning("idle", "The mean over the planned steps."),
        "sequences per step".into(),
        Column::meaning("steps", "In one epoch."),
    ];
    columns.extend(has_memory(tuning).then(memory::column).into_iter().chain(["use".into()]));
    let runs = tuning.setups.chunk_by(|one, other| {
        (one.max_length, one.capacity) == (other.max_length, other.capacity)
    });
    let rows = runs.flat_map(|run| {
        run.iter()
            .enumerate()
            .map(|(place, setup)| Row { starts_run: place == 0, ..row(job, tuning, setup) })
    });
    Table::new("setups", columns, rows).named("Max length, capacity and packer")
}

fn has_memory(tuning: &FineTuning) -> bool {
    tuning.setups.iter().flat_map(|setup| &setup.figures).any(|epoch| epoch.memory.is_some())
}

fn row(job: &Job, tuning: &FineTuning, setup: &Setup) -> Row {
    let Setup { max_length, capacity, packer, .. } = *setup;
    let is_choice = tuning.choice().is_some_and(|(choice, _)| choice == setup);
    let hours = tuning.setups.iter().filter_map(|setup| Some(setup.figures.as_ref()?.gpu_hours));
    let most_hours = hours.fold(f64::MIN_POSITIVE, f64::max);
    let loss = |share: f64| Cell::fault_if(share > 0.0, Tone::Quiet, Value::share(share));
    let figures = match &setup.figures {
        Some(epoch) => [
            Cell::barred(Value::amount(epoch.gpu_hours), epoch.gpu_hours / most_hours, is_choice),
            loss(epoch.sequences_cut_share),
            loss(epoch.tokens_lost_share),
            Value::share(epoch.fill).into(),
            Value::share(epoch.idle_share).into(),
            Value::amount(epoch.sequences_a_step).into(),
            Value::count(epoch.steps_in_epoch).into(),
        ]
        .into_iter()
        .chain(has_memory(tuning).then(|| memory::cell(epoch.memory.as_ref())))
        .chain([Cell {
            button: Some(use_button(job, setup, tuning.micro_batches)),
            ..Cell::default()
        }])
        .collect(),
        None => vec![Cell {
            extra_columns: 7 + u8::from(has_memory(tuning)),
            ..Cell::toned(Tone::Fault, setup.refused.clone().unwrap_or_default()).phrase()
        }],
    };
    let sizes = [max_length, capacity]
        .map(|tokens| Cell::from(Value::count(tokens).shown_as(binary(tokens.into()))));
    Row::new(
        &format!("{}-{max_length}-{capacity}", packer.id()),
        packer.label(),
        sizes.into_iter().chain(figures),
    )
    .chosen(is_choice)
}

/// Takes a setup to the Overview.
fn use_button(
    job: &Job,
    &Setup { max_length, capacity, packer, .. }: &Setup,
    micro_batches: u32,
) -> Button {
    let mut actions = adopt(&job.scenario.settings, None);
    actions.extend([
        Action::set("packer", packer.id()),
        Action::set(
            "max_length",
            if max_length < capacity { max_length.to_string() } else { String::new() },
        ),
        Action::set("capacity", capacity),
        Action::set("micro_batches", micro_batches),
        Action::ShowStep(0),
        Action::ShowView(View::Overview),
    ]);
    let name = format!(
        "Use {}, max length {}, capacity {}",
        packer.name(),
        binary(max_length.into()),
        binary(capacity.into())
    );
    Button { name: Some(name), ..Button::new(ButtonStyle::Link, "Use", actions) }
}

fn left_out(tuning: &FineTuning) -> Option<Block> {
    let pair = |sizes: &[u32; 2]| sizes.map(|tokens| binary(tokens.into())).join(" in bins of ");
    let pairs: Vec<String> = tuning.left_out.iter().map(pair).collect();
    (!pairs.is_empty()).then(|| {
        Block::warning(format!(
            "Left out, since a max length must fit a bin: {}.",
            pairs.join(", ")
        ))
    })
}

fn note(job: &Job, tuning: &FineTuning) -> Block {
    let hardware = &job.scenario.settings.hardware;
    let speed = match job.is_timed() {
        _ if job.is_estimated() => "the estimated time".into(),
        true => "the fitted time".into(),
        false => {
            format!("{}% of {} TFLOP/s while busy", hardware.percent_of_peak, hardware.peak_tflops)
        }
    };
    let is_sampled =
        tuning.setups.iter().flat_map(|setup| &setup.figures).any(|epoch| epoch.sample);
    Block::note(format!(
        "The dataset is packed first and shuffled, and each rank runs {} per step, so fuller bins make larger steps. Hours are at \
         {speed}, waiting included, and depend a little on the shuffle.{}",
        counted(tuning.micro_batches, "micro-batch"),
        if is_sampled {
            " Packers that depend on the order are scaled up from a sample."
        } else {
            ""
        }
    ))
}
