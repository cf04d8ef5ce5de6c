//! Where the step goes, in a sentence, and the figures beside it.

use flopsheet_core::markup::text;
use flopsheet_core::rl::{CallFigures, RlFigures};

use crate::document::{Block, Lead, MarkedFinding, Style, Tile, Value};
use crate::estimate;

pub(super) fn lead(step: &RlFigures) -> Lead {
    let impossible = step.calls.iter().find(|call| call.is_impossible());
    let planned = step.time.map(|time| {
        let time = estimate::with_band(time, "estimated_step_seconds");
        Block::note(text!("These take a flat share of the peak. With scoring and training planned on the device, and generation within its KV cache, the step takes {}. That band leaves generation out.", time))
    });
    Lead {
        finding: impossible.map_or_else(|| longest_call(step), too_fast),
        is_fault: impossible.is_some(),
        blocks: [tiles(step)]
            .into_iter()
            .chain(super::cache::warning(step))
            .chain(out_of_memory(step))
            .chain(planned)
            .collect(),
        ..Lead::default()
    }
}

/// None unless a call that was planned is known not to fit.
fn out_of_memory(step: &RlFigures) -> Option<Block> {
    let names: Vec<_> = step
        .calls
        .iter()
        .filter(|call| call.overflows() && call.cache.is_none())
        .map(|call| &call.name[..])
        .collect();
    let text = format!(
        "Out of memory with the job's capacity and layout: {}. Recomputation, a fused loss or a lower capacity saves memory.",
        names.join(", ")
    );
    (!names.is_empty()).then(|| Block::Paragraph(Style::Alarm, text.into()))
}

fn too_fast(call: &CallFigures) -> MarkedFinding {
    let mbu = call.mbu_percent.map(|mbu| text!(" and its MBU {}", Value::points(mbu)));
    MarkedFinding::new(
        text!(
            "{} cannot take {}: it needs at least {}.",
            &call.name,
            Value::seconds(call.seconds),
            Value::seconds(call.least_seconds)
        ),
        text!(
            "Its MFU would be {}{}. Check the timer, the lengths, the GPUs and the device.",
            Value::points(call.mfu_percent),
            mbu
        ),
    )
}

fn longest_call(step: &RlFigures) -> MarkedFinding {
    let call = step.longest();
    let [time, work] = [call.seconds / step.step_seconds, call.flops.share_of(step.total_flops)]
        .map(Value::fraction);
    let estimated = match step.calls.iter().filter(|call| !call.measured).count() {
        0 => "Every time is as you measured it.".into(),
        all if all == step.calls.len() => "The times are estimates until you give your own.".into(),
        1 => "One call's time is an estimate.".into(),
        some => format!("The times of {some} calls are estimates."),
    };
    let detail = text!(
        "A step of {} to {} takes {} and {}, with one call after another. {}",
        Value::counted(step.responses, "response"),
        Value::counted(step.prompts, "prompt"),
        Value::flops(step.total_flops),
        Value::seconds(step.step_seconds),
        estimated,
    );
    MarkedFinding::new(
        text!("{} takes {} of the step, for {} of its FLOPs.", &call.name, time, work),
        detail,
    )
}

fn tiles(step: &RlFigures) -> Block {
    let formulas = step.formulas();
    let share = |name, key, call: &CallFigures, percent: f64, done: Value| {
        let value = Value::points(percent).explained(key, &formulas).approximate(!call.measured);
        Tile {
            is_fault: call.is_impossible(),
            ..Tile::new(name, value, text!("{} in {}", done, Value::seconds(call.seconds)))
        }
    };
    let is_estimate = step.calls.iter().any(|call| !call.measured);
    let time = Value::seconds(step.step_seconds)
        .explained("step_seconds", &formulas)
        .approximate(is_estimate);
    let work = Value::flops(step.total_flops).explained("total_flops", &formulas);
    let tiles = [
        Some(Tile::new("Step time", time, text!("{} GPU-hours", Value::amount(step.gpu_hours)))),
        Some(Tile::new(
            "FLOPs this step",
            work,
            text!("in {}", Value::counted(step.calls.len() as u64, "call")),
        )),
        step.actor().map(|call| {
            share(
                "Actor MFU",
                "actor_mfu_percent",
                call,
                call.mfu_percent,
                Value::flops(call.flops),
            )
        }),
        step.actor().and_then(|call| {
            Some(share(
                "Actor MBU",
                "actor_mbu_percent",
                call,
                call.mbu_percent?,
                Value::bytes(call.generation.as_ref()?.load().bytes()),
            ))
        }),
        step.learner().map(|call| {
            share(
                "Learner MFU",
                "learner_mfu_percent",
                call,
                call.mfu_percent,
                Value::flops(call.flops),
            )
        }),
    ];
    Block::Tiles(tiles.into_iter().flatten().collect())
}
