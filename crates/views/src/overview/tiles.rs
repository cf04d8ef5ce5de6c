//! The step's main figures, and how far approximate lengths let them move.

use flopsheet_core::markup::text;
use flopsheet_core::{Extremes, Hardware, Mode, StepTime};

use super::Shown;
use crate::document::{Block, Tile, Value};
use crate::estimate::{self, range};

pub(super) fn tiles(shown: &Shown, extremes: Option<&Extremes>, memory: Option<Tile>) -> Block {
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
    let speed = match shown.job.is_timed() {
        true => "by the fitted time".into(),
        false => assumed_speed(&settings.hardware),
    };
    let ranged = |tile, ends: fn(&Extremes) -> [Value; 2]| with_range(tile, extremes, ends);
    let seconds = Value::seconds(step.step_seconds).explained("step_seconds", &shown.formulas);
    let idle = share("idle_share", step.idle_share);
    let (idle, seconds) = match step.estimate() {
        Some(time) => {
            let ends =
                extremes.map(|ends| range(&ends.idle_share.map(Value::fraction)) + " by FLOPs");
            let of_time = share("time_idle_share", time.idle_share).approximate(true);
            (
                Tile { range: ends, ..Tile::new("GPUs idle", of_time, text!("{} by FLOPs", idle)) },
                estimated(shown, time, extremes),
            )
        }
        None => (
            ranged(Tile::new("Ranks idle", idle, waits), |ends| {
                ends.idle_share.map(Value::fraction)
            }),
            ranged(Tile::new("Step time", seconds, speed), |ends| {
                ends.step_seconds.map(Value::seconds)
            }),
        ),
    };
    let tiles = [
        ranged(
            Tile::new("FLOPs this step", shown.flops("train_flops", flops.train_flops), passes),
            |ends| ends.train_flops.map(Value::flops),
        ),
        ranged(Tile::new("Bins full", share("fill", step.fill), bins), |ends| {
            ends.fill.map(Value::fraction)
        }),
        idle,
    ];
    // Beside seconds it is detail, and stands under the ranks.
    let path = step.estimate().is_none().then(|| critical_path(shown, extremes));
    Block::Tiles(tiles.into_iter().chain(path).chain([seconds]).chain(memory).collect())
}

pub(super) fn critical_path(shown: &Shown, extremes: Option<&Extremes>) -> Tile {
    let step = &shown.step.figures;
    let name = if shown.job.is_timed() { "Critical path" } else { "Critical path, forward" };
    let bound = text!("bound {}", shown.cost("lower_bound", step.lower_bound));
    with_range(Tile::new(name, shown.cost("step_cost", step.step_cost), bound), extremes, |ends| {
        ends.step_cost.map(|end| ends.scored_by.value(end))
    })
}

fn with_range(tile: Tile, extremes: Option<&Extremes>, ends: fn(&Extremes) -> [Value; 2]) -> Tile {
    let Some(extremes) = extremes else { return tile };
    Tile { value: tile.value.approximate(true), range: Some(range(&ends(extremes))), ..tile }
}

/// Approximate lengths widen its band.
fn estimated(shown: &Shown, time: &StepTime, extremes: Option<&Extremes>) -> Tile {
    let named = |value: Value, key| value.explained(key, &shown.formulas);
    let note = text!(
        "{} tokens/s, MFU {}",
        named(Value::amount(time.tokens_per_second), "step_tokens_per_second"),
        named(Value::points(time.mfu_percent), "step_mfu_percent")
    );
    let [least, most] = extremes
        .filter(|_| time.seconds > 0.0)
        .map_or([1.0; 2], |ends| ends.step_seconds.map(|end| end / time.seconds));
    let ends = [time.low * least.min(1.0), time.high * most.max(1.0)];
    Tile {
        range: Some(range(&ends.map(Value::seconds))),
        ..Tile::new("Step time", named(estimate::value(time.seconds), "step_seconds"), note)
    }
}

fn assumed_speed(Hardware { peak_tflops, percent_of_peak, .. }: &Hardware) -> String {
    format!("{percent_of_peak}% of {peak_tflops} TFLOP/s")
}
