//! The ranks over one step.

use flopsheet_charts::RanksChart;
use flopsheet_core::Step;
use flopsheet_core::display::grouped;
use flopsheet_core::markup::text;

use super::Shown;
use super::inside::has_insides;
use super::tiles::critical_path;
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Foot, Medium, Panel, Row, Stepper, Table, Text,
    Tile, Value,
};

/// More would fill a terminal.
const RANKS_IN_TEXT: usize = 32;

pub(super) fn card(shown: &Shown, stepper: Stepper) -> Card {
    let Shown { job, step, .. } = shown;
    let mut blocks = timeline(step, job.scenario.settings.capacity, stepper, None);
    if step.refused.is_none() && step.figures.estimate().is_some() {
        let extremes = job.evaluator.extremes(job.scenario, step.figures.index);
        let Tile { name, value, note, range, .. } = critical_path(shown, extremes.as_ref());
        let range = range.map(|range| format!(" ({range})"));
        let path = text!("{}: {}{}; {}.", name, value, range, note);
        if let Some(Block::Foot(foot)) = blocks.last_mut() {
            foot.text = Text::join([path.clone(), foot.text.clone()], " ");
            blocks.push(Block::note(path).only(Medium::Text));
        } else {
            blocks.push(Block::note(path));
        }
    }
    blocks.extend((step.figures.bins > 0).then(|| as_text(step).only(Medium::Text)));
    Card::new("ranks", "Ranks over one step", blocks)
}

/// The chart and its foot. `contender` is the id of whatever made the plan, if the scenario did not.
pub(crate) fn timeline(
    step: &Step,
    capacity: u32,
    stepper: Stepper,
    contender: Option<&str>,
) -> Vec<Block> {
    let chart = RanksChart::new(step, capacity);
    let export = Button::new(
        ButtonStyle::Link,
        "Export the plan as JSON",
        vec![Action::ExportPlan(contender.map(String::from))],
    );
    let (is_own, mut buttons) = (contender.is_none(), vec![export]);
    if is_own && step.timeline().is_some() {
        buttons.push(Button::new(
            ButtonStyle::Link,
            "Export a trace for Perfetto",
            vec![Action::ExportTrace],
        ));
    }
    let overlapping = step.timeline().filter(|timeline| timeline.stages() > 1).map(|_| {
        "A row lays one stage's mean work end to end, so its idle time includes the bubble.".into()
    });
    let opens = is_own && has_insides(step);
    let text = Text::join(
        [chart.aggregation(), overlapping, opens.then(|| "Click a rank to look inside.".into())],
        " ",
    );
    let foot = Foot { has_key: true, text, buttons };
    let mut panel = Panel { stepper: Some(stepper), opens, ..Panel::new(chart) };
    if contender.is_some() {
        panel.topic = Some(step.figures.finding().headline);
    }
    [panel.into()].into_iter().chain((step.figures.bins > 0).then_some(Block::Foot(foot))).collect()
}

fn as_text(step: &Step) -> Block {
    let figures = &step.figures;
    let (noun, slowest, costs): (_, _, Vec<(Value, f64)>) = match step.timeline() {
        Some(timeline) => {
            let busy = timeline
                .ranks()
                .into_iter()
                .map(|rank| rank.micro_batches.iter().map(|span| span[1]).sum());
            let busy = busy.map(|seconds| (Value::seconds(seconds), seconds / timeline.seconds()));
            ("busy", timeline.slowest_rank(), busy.collect())
        }
        None => {
            let costs = step
                .rank_costs
                .iter()
                .map(|&cost| (figures.scored_by.value(cost), cost.share_of(figures.step_cost)));
            (figures.scored_by.noun(), figures.slowest_rank as usize, costs.collect())
        }
    };
    let row = |(rank, (value, share)): (usize, (Value, f64))| {
        let mark = if rank == slowest { "← slowest" } else { "" };
        Row::new("", &rank.to_string(), [Cell::barred(value, share, rank == slowest), mark.into()])
    };
    let rows = costs.into_iter().enumerate().take(RANKS_IN_TEXT).map(row);
    let more = step.rank_costs.len().saturating_sub(RANKS_IN_TEXT) as u64;
    let more = (more > 0)
        .then(|| Block::note(format!("And {} more; --json has them all.", grouped(more))));
    Block::Stack(
        [Table::new("", ["Rank", noun, ""], rows).into()].into_iter().chain(more).collect(),
    )
}
