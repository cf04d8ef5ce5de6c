//! The step's main figures, and how far approximate lengths let them move.

use flopsheet_core::markup::text;
use flopsheet_core::{Choice, Extremes, Hardware, Mode};

use super::Shown;
use crate::document::{Block, Tile, Value};

pub(super) fn tiles(shown: &Shown, extremes: Option<&Extremes>) -> Block {
    let (step, flops, settings) =
        (&shown.step.figures, &shown.step.flops, &shown.job.scenario.settings);
    let share = |key, share| Value::fraction(share).explained(key, &shown.formulas);
    let passes = match settings.training.mode {
        Mode::Forward => "forward only".into(),
        _ => text!("{} forward", shown.flops("forward_flops", flops.forward_flops)),
    };
    let bins = match step.fillers {
        0 => text!(
            "{}, {} per rank",
            Value::counted(step.bins, "bin"),
            Value::count(step.micro_batches)
        ),
        fillers => {
            text!("{} and {}", Value::counted(step.bins, "bin"), Value::counted(fillers, "filler"))
        }
    };
    let waits = if step.fillers > 0 { "waiting, or on fillers" } else { "of all ranks' time" };
    let (path, speed) = match shown.job.is_timed() {
        true => ("Critical path", "by the fitted time".into()),
        false => ("Critical path, forward", assumed_speed(&settings.hardware)),
    };
    let ranged = |tile: Tile, ends: fn(&Extremes) -> [Value; 2]| match extremes {
        Some(extremes) => Tile {
            value: tile.value.approximate(true),
            range: Some(range(&ends(extremes))),
            ..tile
        },
        None => tile,
    };
    let bound = text!("bound {}", shown.cost("lower_bound", step.lower_bound));
    let seconds = Value::seconds(step.step_seconds).explained("step_seconds", &shown.formulas);
    Block::Tiles(vec![
        ranged(
            Tile::new("FLOPs this step", shown.flops("train_flops", flops.train_flops), passes),
            |ends| ends.train_flops.map(Value::flops),
        ),
        ranged(Tile::new("Bins full", share("fill", step.fill), bins), |ends| {
            ends.fill.map(Value::fraction)
        }),
        ranged(Tile::new("Ranks idle", share("idle_share", step.idle_share), waits), |ends| {
            ends.idle_share.map(Value::fraction)
        }),
        ranged(Tile::new(path, shown.cost("step_cost", step.step_cost), bound), |ends| {
            ends.step_cost.map(|end| ends.scored_by.value(end))
        }),
        ranged(Tile::new("Step time", seconds, speed), |ends| {
            ends.step_seconds.map(Value::seconds)
        }),
    ])
}

/// Names the device only while the peak is its own.
fn assumed_speed(
    &Hardware { device, precision, peak_tflops, percent_of_peak, .. }: &Hardware,
) -> String {
    match device.filter(|device| device.peak(precision) == Some(peak_tflops)) {
        Some(device) => format!("{} at {percent_of_peak}%", device.label()),
        None => format!("{percent_of_peak}% of {peak_tflops} TFLOP/s"),
    }
}

/// A unit that is a word of its own is said once, if both ends have it.
fn range([low, high]: &[Value; 2]) -> String {
    let ((digits, unit), (_, high_unit)) = (low.digits_and_unit(), high.digits_and_unit());
    format!("{} to {high}", if unit == high_unit && unit != "%" { digits } else { &low.shown })
}
