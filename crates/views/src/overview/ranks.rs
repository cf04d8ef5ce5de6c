//! The ranks over one step.

use flopsheet_charts::RanksChart;
use flopsheet_core::Step;
use flopsheet_core::display::grouped;

use super::Shown;
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Foot, Medium, Panel, Row, Stepper, Table,
};

/// More would fill a terminal.
const RANKS_IN_TEXT: usize = 32;

pub(super) fn card(Shown { job, step, .. }: &Shown, stepper: Stepper) -> Card {
    let mut blocks = timeline(step, job.scenario.settings.capacity, stepper, None);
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
    let foot = Foot { has_key: true, text: chart.aggregation().into(), button: Some(export) };
    let mut panel = Panel { stepper: Some(stepper), ..Panel::new(chart) };
    if contender.is_some() {
        panel.topic = Some(step.figures.finding().headline);
    }
    [panel.into()].into_iter().chain((step.figures.bins > 0).then_some(Block::Foot(foot))).collect()
}

fn as_text(step: &Step) -> Block {
    let figures = &step.figures;
    let row = |(cost, rank): (&flopsheet_core::Count, u32)| {
        let is_slowest = rank == figures.slowest_rank;
        let cost = Cell::barred(
            figures.scored_by.value(*cost),
            cost.share_of(figures.step_cost),
            is_slowest,
        );
        Row::new("", &rank.to_string(), [cost, (if is_slowest { "← slowest" } else { "" }).into()])
    };
    let rows = step.rank_costs.iter().zip(0..).take(RANKS_IN_TEXT).map(row);
    let more = step.rank_costs.len().saturating_sub(RANKS_IN_TEXT) as u64;
    let more = (more > 0)
        .then(|| Block::note(format!("And {} more; --json has them all.", grouped(more))));
    Block::Stack(
        [Table::new("", ["Rank", figures.scored_by.noun(), ""], rows).into()]
            .into_iter()
            .chain(more)
            .collect(),
    )
}
