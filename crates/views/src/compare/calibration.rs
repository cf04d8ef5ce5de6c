//! Measured micro-batch times, and the time that is fitted to them.

use flopsheet_charts::Scatter;
use flopsheet_core::markup::text;
use flopsheet_core::{BalanceBy, Calibration, Choice, ScoreBy, TimeFit};

use crate::context::Job;
use crate::document::{Block, Card, Medium, Panel, Row, Table, Text, Toggle, Value};

const HOW: &str = "Time some dozens of micro-batches, forward and backward, on one rank that waits for no other. \
    Flopsheet fits fixed + a·Σn + b·Σn² to them, with no negative coefficient. The Python package measures them: python -m flopsheet.measure.";

pub(super) fn card(job: &Job) -> Card {
    let (scenario, settings) = (job.scenario, &job.scenario.settings);
    let calibration = scenario.timings.as_ref().map(|timings| job.evaluator.calibration(timings));
    let mut beside = calibration.as_deref().map_or(vec![Block::note(HOW)], reading);
    beside.extend(scenario.extrapolation().map(Block::warning));
    // Without times, a switch that is on must stay in reach.
    if calibration.is_some() || job.is_timed() || settings.balance_by == BalanceBy::Time {
        beside.extend([
            toggle(
                "Score by the fitted time",
                "Every plan's cost becomes a time, and best plans by it.",
                "score_by",
                [ScoreBy::Time, ScoreBy::Flops],
            ),
            toggle(
                "Balance by the fitted time",
                "In place of the strategy's own estimate.",
                "balance_by",
                [BalanceBy::Time, BalanceBy::Own],
            ),
        ]);
    }
    Card {
        finding: Some(
            calibration
                .as_ref()
                .map_or("Replace counted FLOPs with your own measurements".into(), |fitted| {
                    fitted.headline()
                }),
        ),
        is_folded: calibration.is_none() && !job.is_timed(),
        controls: vec![Block::Columns(vec![
            Block::TimingsBox,
            Block::Stack(beside).tagged("id", "timings-reading"),
        ])],
        ..Card::new(
            "calibration",
            "Calibration",
            calibration.as_deref().map(fit_charts).unwrap_or_default(),
        )
    }
}

fn toggle<C: Choice>(label: &str, help: &str, input: &str, [on, off]: [C; 2]) -> Block {
    Block::Toggle(Toggle {
        label: label.into(),
        help: help.into(),
        input: input.into(),
        on: on.id().into(),
        off: off.id().into(),
    })
}

fn reading(calibration: &Calibration) -> Vec<Block> {
    let rows = Value::counted(calibration.measured.len() as u64, "micro-batch");
    let fitted = [
        Block::plain(text!("A micro-batch takes {}", Text::strong(calibration.fit.describe()))),
        Block::note(text!("Read {}, with {}.", rows, &calibration.read_as)),
    ];
    fitted.into_iter().chain(calibration.warnings.iter().map(Block::warning)).collect()
}

fn fits(calibration: &Calibration) -> [TimeFit; 3] {
    [&calibration.fit, &calibration.tokens_alone, &calibration.squares_alone].map(TimeFit::clone)
}

pub(crate) fn fit_charts(calibration: &Calibration) -> Vec<Block> {
    let (fits, drawn) = (fits(calibration), Scatter::thinned(&calibration.measured));
    let column = |([times, errors], fit): ([Scatter; 2], &TimeFit)| {
        Block::Stack(vec![
            Panel::new(times).into(),
            Panel { topic: None, ..Panel::new(errors) }.into(),
        ])
        .tagged("data-fit", fit.r_squared)
    };
    let some = (drawn.len() != calibration.measured.len())
        .then(|| text!(" {} of them are drawn.", Value::count(drawn.len() as u64)));
    vec![
        Block::Columns(
            Scatter::of_fits(&fits, &drawn).into_iter().zip(&fits).map(column).collect(),
        )
        .only(Medium::Page),
        Block::foot(text!(
            "A dot is a micro-batch. On the dashed lines a fit would be exact.{}",
            some
        )),
        fits_as_text(calibration).only(Medium::Text),
    ]
}

fn fits_as_text(calibration: &Calibration) -> Block {
    let row = |(fit, name): (&TimeFit, &str)| {
        let r_squared = Value::number(fit.r_squared, "", format!("{:.3}", fit.r_squared));
        Row::new(
            "",
            name,
            [fit.describe().into(), r_squared, Value::seconds(fit.rms_error_ms / 1e3)],
        )
    };
    let fits = fits(calibration);
    let rows = fits.iter().zip(["Both terms", "Tokens alone", "n² alone"]).map(row);
    Block::Stack(
        [
            reading(calibration),
            vec![Table::new("", ["Fit", "time", "R²", "RMS error"], rows).into()],
        ]
        .concat(),
    )
}
