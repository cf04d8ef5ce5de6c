//! How the steps compare.

use std::rc::Rc;

use flopsheet_charts::StepsChart;
use flopsheet_core::display::grouped;
use flopsheet_core::evaluator::{AllSteps, Partial};
use flopsheet_core::{Choice, ScoreBy, Spread, StepFigures, Summary, SyncModel};

use crate::document::{Action, Block, Card, Medium, Panel, Progress, Row, Table, Text, Value};

pub(super) fn card(all: &Partial<Rc<AllSteps>>, shown: &StepFigures) -> Card {
    let blocks = all
        .value
        .as_ref()
        .map_or(vec![Block::note("Planning the other steps…")], |all| blocks(all, shown));
    Card { progress: Progress::of(all), is_folded: true, ..Card::new("steps", "All steps", blocks) }
}

fn blocks(AllSteps { figures, summary, .. }: &AllSteps, shown: &StepFigures) -> Vec<Block> {
    let chart = StepsChart::new(figures).showing(shown.index);
    let scope = match summary.sample {
        true => format!(
            "A sample: the first {} of the epoch's {} steps.",
            grouped(summary.steps),
            grouped(summary.steps_in_epoch)
        ),
        false => format!("All {} steps of the epoch.", grouped(summary.steps)),
    };
    let foot = Text::join(
        [Some(scope.clone()), Some("Click a bar to see its step.".into()), chart.aggregation()],
        " ",
    );
    let picks = (0..).map_while(|mark| chart.step(mark)).map(Action::ShowStep).collect();
    vec![
        Block::Columns(vec![
            Panel { picks, ..Panel::new(chart) }.into(),
            spreads(summary, shown).into(),
        ]),
        Block::note(scope).only(Medium::Text),
        Block::foot(foot),
    ]
}

fn spreads(summary: &Summary, shown: &StepFigures) -> Table {
    const STATISTICS: [&str; 3] = ["mean", "p95", "worst"];
    let formulas = summary.formulas();
    let row = |key: &str, name: &str, values: [Value; 3]| {
        let named = |(value, statistic): (Value, &str)| {
            value.explained(&format!("{key}.{statistic}"), &formulas)
        };
        Row::new(key, name, values.into_iter().zip(STATISTICS).map(named))
    };
    let is_estimated = shown.estimate().is_some();
    let idle = |name: &str, sync: SyncModel| {
        let values = each(summary.idle_share_by_sync.get(sync)).map(Value::fraction);
        let name = format!("Idle{}, {name}", if is_estimated { " by FLOPs" } else { "" });
        row(&format!("idle_share.{}", sync.id()), &name, values)
            .chosen(sync == shown.sync && !is_estimated)
    };
    let cost =
        |key, name, spread| row(key, name, each(spread).map(|cost| summary.scored_by.value(cost)));
    let path =
        if summary.scored_by == ScoreBy::Time { "Critical path" } else { "Critical path, forward" };
    let rows = [
        idle("micro-batch sync", SyncModel::Microbatch),
        idle("once-per-step sync", SyncModel::Step),
        cost("step_cost", path, &summary.step_cost),
        cost("lower_bound", "Lower bound", &summary.lower_bound),
    ];
    let timed = summary
        .step_seconds
        .as_ref()
        .zip(summary.time_idle_share.as_ref())
        .filter(|_| is_estimated);
    let timed = timed.into_iter().flat_map(|(seconds, idle)| {
        [
            row("step_seconds", "Step time", each(seconds).map(Value::seconds)),
            row("time_idle_share", "GPUs idle", each(idle).map(Value::fraction)).chosen(true),
        ]
    });
    Table::new("spreads", [""].into_iter().chain(STATISTICS), timed.chain(rows))
}

fn each<T: Copy>(spread: &Spread<T>) -> [T; 3] {
    [spread.mean, spread.p95, spread.worst]
}
