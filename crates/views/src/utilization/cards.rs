//! The mistakes that fit a reported figure, the run under each convention, and the rest of the peak.

use flopsheet_charts::BarsChart;
use flopsheet_core::Choice;
use flopsheet_core::display::{counted, points, ratio};
use flopsheet_core::markup::text;
use flopsheet_core::utilization::{Explanation, Measurement, Utilization};

use crate::document::{Block, Card, Item, Medium, Panel, Row, Table, Value};
use crate::{Appendix, estimate};

pub(super) fn explanations(figures: &Utilization) -> Card {
    let list = |solved| -> Vec<Item> {
        figures.explanations.iter().filter(|one| one.solved == solved).map(item).collect()
    };
    let (fixed, solved) = (list(false), list(true));
    let mut blocks = vec![match worth(figures) {
        Some(worth) => Block::heading("The reported figure", worth),
        None => Block::heading(
            "The reported figure",
            "Type what your dashboard says to see the mistakes that would give it",
        )
        .only(Medium::Page),
    }];
    if let Some(near) = &figures.near_miss {
        blocks.push(Block::List(vec![item(near)]).tagged("data-near-miss", near.causes.join("+")));
        blocks.extend(
            (!fixed.is_empty())
                .then(|| Block::note("These come nearer, but may well do so by chance:")),
        );
    }
    blocks.extend((!fixed.is_empty()).then_some(Block::List(fixed)));
    if !solved.is_empty() {
        blocks.extend([
            Block::note("These were sized to fit, so they fit almost any figure:"),
            Block::List(solved),
        ]);
    }
    let first =
        figures.near_miss.as_ref().or(figures.explanations.first()).filter(|first| !first.solved);
    let first = first.map(|first| {
        format!(" Check this first: “{}”, which gives {}.", first.name(), points(first.mfu_percent))
    });
    let in_review = worth(figures).map(|worth| format!("{worth}.{}", first.unwrap_or_default()));
    Card { in_review, ..Card::new("explanations", "The reported figure", blocks) }
}

/// How much the explanations are worth. None if no figure was reported.
fn worth(figures: &Utilization) -> Option<String> {
    let singles =
        figures.explanations.iter().filter(|one| !one.solved && one.causes.len() == 1).count();
    Some(match (figures.matches, singles) {
        _ if figures.agrees? => "The reported figure agrees with the MFU".into(),
        _ if figures.near_miss.is_some() => {
            "One likely mistake nearly gives the reported figure, and a rounded speed would explain the rest".into()
        }
        (0, _) => "No known mistake, and no plausible pair of them, gives the reported figure".into(),
        (1, _) => {
            "One explanation is consistent with the reported figure, though it may match by chance"
                .into()
        }
        (all, 1) => {
            let are = if all == 2 { "is" } else { "are" };
            format!(
                "One mistake alone is consistent with the reported figure, and so {are} {}",
                counted(all - 1, "pair")
            )
        }
        (all, _) => format!(
            "{all} explanations are consistent with the reported figure, so they cannot all be right"
        ),
    })
}

fn item(one: &Explanation) -> Item {
    let others = (!one.also.is_empty())
        .then(|| format!(" With the same effect: {}.", one.also_short_names.join("; ")));
    Item {
        id: one.causes.join("+"),
        value: Value::number(one.factor, "", ratio(one.factor)),
        value_note: text!("gives {}", Value::points(one.mfu_percent)),
        title: one.name().into(),
        detail: text!("{}{}", one.checks.join(" "), others),
        is_quiet: one.solved,
    }
}

pub(super) fn conventions(figures: &Utilization, run: &Measurement) -> Card {
    let rows = figures.conventions.iter().map(|one| {
        Row::new(one.convention.id(), one.convention.label(), [Value::points(one.mfu_percent)])
    });
    let as_text = Block::from(Table::new("", ["Convention", "MFU"], rows)).only(Medium::Text);
    let forecast = text!(
        "At an MFU of {}%, a step takes {}, the job does {} tokens per second, and a billion tokens take {} GPU-hours.",
        run.assumed_percent.to_string(),
        Value::seconds(figures.forecast.step_seconds),
        Value::amount(figures.forecast.tokens_per_second),
        Value::amount(figures.forecast.gpu_hours_per_billion_tokens),
    );
    let estimated = figures.forecast.estimate.as_ref().map(|run| {
        Block::plain(text!(
            "By the estimate for this device, a step takes {}: {} tokens per second, at an MFU of {}. {}",
            estimate::with_band(run.time, "estimated_step_seconds"),
            Value::amount(run.tokens_per_second),
            Value::points(run.mfu_percent),
            estimate::rough(&run.rough).map(|rough| rough.meaning)
        ))
    });
    let evidence = estimated.as_ref().map(|_| Block::Appendix(Appendix::PublishedRuns));
    let heading = Block::note("Forecast, first at the MFU set under Layout").only(Medium::Page);
    let forecast =
        Block::Aside([heading, Block::plain(forecast)].into_iter().chain(estimated).collect());
    let columns = vec![
        Block::Stack(vec![Panel::new(BarsChart::of_conventions(figures)).into(), as_text]),
        Block::Stack(vec![Panel::new(BarsChart::of_gap(figures)).into(), forecast]),
    ];
    let blocks = [Block::Columns(columns), Block::foot("Point at a convention for how it counts.")];
    Card::new(
        "conventions",
        "Conventions, and where the peak goes",
        blocks.into_iter().chain(evidence).collect(),
    )
}
