//! The MFU in a sentence, and the figures beside it.

use flopsheet_core::Choice;
use flopsheet_core::display::flops;
use flopsheet_core::markup::text;
use flopsheet_core::utilization::{Measurement, Utilization};

use crate::document::{Block, Lead, MarkedFinding, Medium, Text, Tile, Value};

pub(super) fn lead(figures: &Utilization, run: &Measurement) -> Lead {
    let latencies = figures.micro_batch_ms.map(|times| {
        let [forward, backward, all] = times.map(|ms| Value::seconds(ms / 1e3));
        Block::note(text!(
            "One micro-batch takes {} forward, {} backward and {} in all.",
            forward,
            backward,
            all
        ))
    });
    let assumptions = Block::note(figures.assumptions.join(" ")).only(Medium::Page);
    Lead {
        finding: finding(figures, run),
        is_fault: is_impossible(figures),
        blocks: [Some(tiles(figures, run)), latencies, Some(assumptions)]
            .into_iter()
            .flatten()
            .collect(),
        ..Lead::default()
    }
}

fn is_impossible(figures: &Utilization) -> bool {
    figures.hfu_percent > 100.0
}

/// The MFU, with its numerator and its denominator.
fn finding(figures: &Utilization, run: &Measurement) -> MarkedFinding {
    let mfu = Value::points(figures.mfu_percent);
    let headline = match run.reported.filter(|_| figures.agrees == Some(false)) {
        _ if is_impossible(figures) => text!("This run is impossible: its MFU would be {}.", mfu),
        Some(reported) => text!("The MFU is {}, not {}%.", mfu, reported.to_text()),
        None => text!("The MFU is {}.", mfu),
    };
    let working = text!(
        "That is {} tokens per second × {} per token ÷ ({} × {} TFLOP/s).",
        Value::amount(figures.tokens_per_second),
        Value::number(figures.flops_per_token, "FLOP", flops(figures.flops_per_token)),
        Value::counted(run.gpus, "GPU"),
        figures.peak_tflops.to_string(),
    );
    let theirs = figures
        .conventions
        .iter()
        .find(|one| Some(one.convention) == run.tool)
        .zip(run.reported)
        .map(|(one, reported)| {
            let (tool, mfu) = (one.convention.label(), Value::points(one.mfu_percent));
            text!(
                "It was reported as {}%, and that tool's convention ({}) gives {}.",
                reported.to_text(),
                tool,
                mfu
            )
        });
    let limit = is_impossible(figures).then(|| {
        text!(
            "At the peak a step takes {}, or {} tokens per second. Check the unit of the speed, the GPUs and the device.",
            Value::seconds(figures.least_step_seconds),
            Value::amount(figures.most_tokens_per_second),
        )
    });
    MarkedFinding::new(headline, Text::join([Some(working), theirs, limit], " "))
}

fn tiles(figures: &Utilization, run: &Measurement) -> Block {
    let formulas = figures.formulas(run);
    let tile = |name, key, value: Value, note: Text| {
        Tile::new(name, value.explained(key, &formulas), note)
    };
    let [samples, by_deepspeed] =
        [figures.samples_per_second, figures.samples_per_second_by_deepspeed].map(Value::amount);
    let samples_note = match samples.shown == by_deepspeed.shown {
        true => text!("in steps of {}", Value::seconds(figures.step_seconds)),
        false => text!("DeepSpeed would print {}", by_deepspeed),
    };
    let recomputed = if figures.hfu_percent > figures.mfu_percent {
        "with recomputation"
    } else {
        "nothing is recomputed"
    };
    let (peak, rate) = (
        text!("of a dense peak of {}", figures.peak_tflops.to_string()),
        Value::amount(figures.tokens_per_second),
    );
    Block::Tiles(vec![
        tile(
            "MFU",
            "mfu_percent",
            Value::points(figures.mfu_percent),
            "real tokens, exact FLOPs".into(),
        ),
        tile("HFU", "hfu_percent", Value::points(figures.hfu_percent), recomputed.into()),
        tile("TFLOP/s per GPU", "tflops_per_gpu", Value::amount(figures.tflops_per_gpu), peak),
        tile("Samples per second", "samples_per_second", samples, samples_note),
        tile(
            "Most tokens per second",
            "most_tokens_per_second",
            Value::amount(figures.most_tokens_per_second),
            text!("this run does {}", rate),
        ),
    ])
}
