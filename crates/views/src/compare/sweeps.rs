//! Where the verdict flips.

use flopsheet_charts::SweepChart;
use flopsheet_core::display::{binary, counted};
use flopsheet_core::{Choice, Judgement, Penalty, Sweep, SweepPoint, SyncModel};

use super::Findings;
use crate::context::Job;
use crate::document::{
    Action, Block, Card, Cell, Foot, Medium, Panel, Progress, Row, Table, Value,
};

pub(super) fn card(job: &Job, found: &Findings) -> Card {
    let sweeps = &found.comparison.sweeps;
    let few =
        if job.scenario.settings.strategy.is_ours() { " Each has up to 8 steps." } else { "" };
    let foot = Foot {
        has_key: true,
        text: format!("Whiskers are 95% intervals. Click a point to use it.{few}").into(),
        buttons: Vec::new(),
    };
    let blocks = match sweeps.is_empty() {
        true => Vec::new(),
        false => vec![Block::Columns(sweeps.iter().map(chart).collect()), Block::Foot(foot)],
    };
    let finding = sweeps.first().map(|first| match found.progress {
        Progress::Done => finding(first, sweeps),
        _ => counted(sweeps.iter().map(|sweep| sweep.points.len() as u64).sum::<u64>(), "point"),
    });
    found.finish(Card { finding, is_folded: true, ..Card::new("sweeps", "Sweeps", blocks) })
}

fn finding(first: &Sweep, sweeps: &[Sweep]) -> String {
    let flipping = sweeps.iter().filter(|sweep| !sweep.flips(sweep.sync).is_empty());
    let flipping: Vec<_> = flipping.map(|sweep| sweep.axis.label()).collect();
    let subject = format!("{}, with ranks waiting {}", first.proxy.label(), first.sync.when());
    let (points, unranked) = sweeps.iter().fold((0, 0), |(points, unranked), sweep| {
        (points + sweep.points.len(), unranked + sweep.unranked(sweep.sync))
    });
    let verdict = match (flipping.is_empty(), unranked) {
        _ if unranked == points => {
            return format!("{subject}: no point can be ranked, since the plans break a rule");
        }
        (true, 0) => "no setting flips the verdict, from an eighth to eight times its value".into(),
        (true, _) => "the verdict does not flip where there is one".into(),
        (false, _) => format!("the verdict flips with {}", flipping.join(" and with ")),
    };
    match unranked {
        0 => format!("{subject}: {verdict}"),
        _ => format!(
            "{subject}: {verdict}. At {unranked} of {points} points the plans break a rule, and are not ranked"
        ),
    }
}

fn chart(sweep: &Sweep) -> Block {
    let picks =
        sweep.values.iter().map(|value| Action::set(&sweep.axis.field().id(), value)).collect();
    let panel = Panel { picks, ..Panel::new(SweepChart(sweep.clone())) };
    Block::Stack(vec![panel.into(), Block::from(as_text(sweep)).only(Medium::Text)])
        .tagged("data-sweep", sweep.axis.id())
}

fn as_text(sweep: &Sweep) -> Table {
    let cell = |penalty: &Penalty| match penalty.judgement {
        Judgement::Unranked => Judgement::Unranked.label().into(),
        _ => Cell { note: penalty.range(), ..Value::change(penalty.mean).into() },
    };
    let row = |point: &SweepPoint| {
        Row::new(
            "",
            &(binary(point.value) + if point.fits == Some(false) { " (does not fit)" } else { "" }),
            SyncModel::ALL.iter().map(|&sync| cell(point.penalty.get(sync))),
        )
    };
    let columns: Vec<String> =
        SyncModel::ALL.iter().map(|sync| format!("waiting {}", sync.when())).collect();
    Table::new(
        "",
        [sweep.axis.label()].into_iter().chain(columns.iter().map(String::as_str)),
        sweep.points.iter().map(row),
    )
}
