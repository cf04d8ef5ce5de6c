//! The MFU in a sentence, and the figures beside it.

use flopsheet_core::Choice;
use flopsheet_core::display::{counted, flops};
use flopsheet_core::markup::text;
use flopsheet_core::utilization::{Explanation, Measurement, Reported, Utilization};

use crate::document::{
    Action, Block, Button, ButtonStyle, Lead, MarkedFinding, Medium, Text, Tile, Value,
};

pub(super) fn lead(figures: &Utilization, run: &Measurement, is_lora: bool) -> Lead {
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
        finding: finding(figures, run, is_lora),
        is_fault: is_impossible(figures),
        blocks: [warning(figures), Some(tiles(figures, run)), latencies, Some(assumptions)]
            .into_iter()
            .flatten()
            .collect(),
        ..Lead::default()
    }
}

fn is_impossible(figures: &Utilization) -> bool {
    figures.hfu_percent > 100.0
}

/// The MFU, and which figure the reported one is.
fn headline(figures: &Utilization, run: &Measurement, is_lora: bool) -> Text {
    let [mfu, hfu] = [figures.mfu_percent, figures.hfu_percent].map(Value::points);
    let is_explained_by = |id| figures.explanations.iter().any(|one| one.causes == [id]);
    let stated = text!("The MFU is {}{}", mfu.clone(), is_lora.then_some(" with LoRA"));
    match run.reported.map(Reported::to_text) {
        _ if figures.mfu_percent > 100.0 => {
            text!("This run is impossible: its MFU would be {}.", mfu)
        }
        _ if is_impossible(figures) => {
            text!("This run is impossible: with recomputation, its HFU would be {}.", hfu)
        }
        _ if figures.suggested_rows.is_some() => stated + ", unless your rows are packed.",
        None => stated + ".",
        Some(_) if figures.agrees == Some(true) => stated + ", as reported.",
        Some(reported) if is_explained_by(Explanation::HFU) => {
            text!(
                "{}. The reported {}% is the HFU, which counts recomputation too.",
                stated,
                reported
            )
        }
        Some(reported) if is_explained_by(Explanation::LORA_IN_FULL) => {
            text!("{}. The reported {}% is what full training would give.", stated, reported)
        }
        Some(reported) => text!("{}, not {}%.", stated, reported),
    }
}

/// With a button that takes a micro-batch as packed rows.
fn warning(figures: &Utilization) -> Option<Block> {
    let rows = figures.suggested_rows.map(|rows| {
        Button::new(
            ButtonStyle::Primary,
            &format!("Use {}", counted(rows, "row")),
            vec![Action::set("step_rows", rows)],
        )
    });
    (!figures.warnings.is_empty()).then(|| Block::Notice {
        text: figures.warnings.join(" ").into(),
        buttons: rows.into_iter().collect(),
        is_urgent: true,
    })
}

/// The MFU, with its numerator and its denominator.
fn finding(figures: &Utilization, run: &Measurement, is_lora: bool) -> MarkedFinding {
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
                "It was reported as {}%, and that tool's convention ({}) gives {}{}.",
                reported.to_text(),
                tool,
                mfu,
                is_lora.then_some(" if it charges LoRA as full training")
            )
        });
    let limit = is_impossible(figures).then(|| {
        text!(
            "At the peak a step takes {}, or {} tokens per second. Check the unit of the speed, the GPUs and the device.",
            Value::seconds(figures.least_step_seconds),
            Value::amount(figures.most_tokens_per_second),
        )
    });
    MarkedFinding::new(
        headline(figures, run, is_lora),
        Text::join([Some(working), theirs, limit], " "),
    )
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
