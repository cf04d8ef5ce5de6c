//! Inside one rank: its stages, the shards of one micro-batch, and other ways to lay those out.

use flopsheet_charts::{BarsChart, Opened, StagesChart};
use flopsheet_core::markup::text;
use flopsheet_core::{Count, OtherLayout, Result, Shard, Step};

use super::Shown;
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Foot, Medium, Panel, Progress, Row, Table,
    Text, Value,
};
use crate::estimate;

/// More would fill a terminal.
const SHARDS_IN_TEXT: usize = 32;

/// Whether a click on its ranks has anything to open.
pub(super) fn has_insides(step: &Step) -> bool {
    step.figures.bins > 0 && (step.timeline().is_some() || !step.shards.is_empty())
}

/// A rank that has stages or shards is always open, at first the slowest. Any other opens at a click.
pub(super) fn card(Shown { job, step, .. }: &Shown) -> Result<Option<Card>> {
    let has_stages = step.timeline().is_some_and(|timeline| timeline.stages() > 1);
    let is_split = has_stages || !step.shards.is_empty();
    let slowest = step
        .timeline()
        .map_or(step.figures.slowest_rank as usize, |timeline| timeline.slowest_rank());
    let asked = job
        .saved
        .timeline
        .as_deref()
        .and_then(Opened::from_id)
        .filter(|one| one.rank < step.ranks.len());
    let opened = asked.or(is_split.then_some(Opened { rank: slowest, micro_batch: None }));
    let Some(opened) = opened.filter(|_| has_insides(step)) else { return Ok(None) };

    let (mut blocks, mut foot, mut progress) = (Vec::new(), Foot::default(), Progress::Done);
    if let Some(timeline) = step.timeline().filter(|_| has_stages || !is_split) {
        let chart = StagesChart::new(timeline, opened.rank);
        foot.text = Text::join(
            [Some("Idle here includes waiting for other ranks. Waiting for a shard is within the passes.".into()), chart.aggregation()],
            " ",
        );
        blocks.push(Panel { opens: !step.shards.is_empty(), ..Panel::keyed(chart) }.into());
    }
    let mut details = Vec::from_iter(shards(step, opened));
    match step.timeline() {
        Some(timeline) if is_split => {
            let others = job.evaluator.other_layouts(job.scenario, step.figures.index)?;
            progress = if others.is_done() { Progress::Done } else { Progress::Partly(0.0) };
            details.push(layouts(others.value.as_deref(), timeline.seconds()));
        }
        _ if is_split => {}
        _ => {
            foot.text = foot.text + " Under Parallelism, a rank can have more stages, and shards.";
            foot.buttons.push(Button::new(
                ButtonStyle::Link,
                "Close",
                vec![Action::OpenTimeline(None)],
            ));
        }
    }
    blocks.extend((!details.is_empty()).then_some(Block::Columns(details)));
    blocks.push(Block::Foot(foot));
    Ok(Some(Card { progress, ..Card::new("inside", "Inside a rank", blocks) }))
}

/// Of the micro-batch that is open, or else of the one whose busiest shard is furthest above the mean.
fn shards(step: &Step, Opened { rank, micro_batch }: Opened) -> Option<Block> {
    let all = step.shards.get(rank)?;
    let most = |shards: &[Shard]| shards.iter().map(|shard| shard.pairs).max().unwrap_or_default();
    let mean = |shards: &[Shard]| {
        Count::from(
            shards.iter().map(|shard| shard.pairs.get()).sum::<u128>() / shards.len() as u128,
        )
    };
    let uneven = || {
        (0..all.len()).rev().max_by_key(|&place| most(&all[place]).excess_over(mean(&all[place])))
    };
    let place = micro_batch.filter(|&place| place < all.len()).or_else(uneven)?;
    let shards = &all[place];
    let padding = shards.iter().map(|shard| shard.padding).sum::<u64>();
    let held = text!(
        "A shard holds up to {}. Padding adds {} in all.",
        Value::counted(shards.iter().map(|shard| shard.tokens).max()?, "token"),
        Value::counted(padding, "token")
    );
    let exchange = step.ring_pairs(rank, place).filter(|&pairs| pairs > Count::ZERO).map(|ring| {
        text!(
            "A layer takes as long as {} pairs if keys are all-gathered, and {} if they pass round a ring. An even split would take {}.",
            Value::compact(most(shards)).named("all_gather_pairs"),
            Value::compact(ring).named("ring_pairs"),
            Value::compact(mean(shards))
        )
    });
    let rows = shards.iter().enumerate().take(SHARDS_IN_TEXT).map(|(number, shard)| {
        Row::new(
            "",
            &number.to_string(),
            [Value::count(shard.tokens), Value::count(shard.padding), Value::count(shard.pairs)],
        )
    });
    Some(Block::Stack(vec![
        Panel::new(BarsChart::of_shards(step, rank, place)).into(),
        Block::from(Table::new("", ["Shard", "tokens", "padding", "pairs"], rows))
            .only(Medium::Text),
        Block::note(Text::join([Some(held), exchange], " ")),
    ]))
}

/// `others` is None while they are being timed. `seconds` is the step's own.
fn layouts(others: Option<&[OtherLayout]>, seconds: f64) -> Block {
    const TOPIC: &str = "The same micro-batches, laid out otherwise";
    let Some(others) = others else { return Block::heading(TOPIC, "Working…") };
    let change = |other: &OtherLayout| other.seconds / seconds - 1.0;
    let finding = match others.iter().find(|other| !other.overflows) {
        Some(best) if change(best) < -OtherLayout::WORTH_A_CHANGE => {
            format!("One change saves {} of this step", Value::fraction(-change(best)))
        }
        _ if others.iter().any(|other| other.overflows) => {
            "No single change that fits in memory makes this step faster".into()
        }
        _ => "No single change makes this step faster".into(),
    };
    let row = |other: &OtherLayout| {
        let take =
            Button::new(ButtonStyle::Link, "Use", vec![Action::set(other.input, &other.text)]);
        let button = Some(Button { name: Some(format!("Use {}", other.label)), ..take });
        let cells = [
            estimate::value(other.seconds).into(),
            Value::change(change(other)).into(),
            Cell { button, ..Cell::default() },
        ];
        let name = other.label.clone() + if other.overflows { " (does not fit)" } else { "" };
        Row::new(&format!("{}={}", other.input, other.text), &name, cells)
    };
    let table = (!others.is_empty()).then(|| {
        Table::new("layouts", ["With", "step", "change", ""], others.iter().map(row)).into()
    });
    Block::Stack([Block::heading(TOPIC, finding)].into_iter().chain(table).collect())
}
