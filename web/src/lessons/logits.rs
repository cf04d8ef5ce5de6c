//! Why the logits fill the GPU.

use flopsheet_core::display::{bytes, counted, duration, grouped, memory, percent};
use flopsheet_core::{Choice, Count, Loss, Result, StepFigures, StepMemory, View};

use super::question::{Options, Question, needs, ranges};
use super::{Lesson, Live, Step};
use crate::form::EXAMPLE_DEVICE;

pub(super) const LESSON: Lesson = Lesson {
    id: "logits",
    title: "Why the logits fill the GPU",
    blurb: "The largest tensor of a step is often no part of the model, and more GPUs do not shrink it.",
    steps: &[
        Step {
            title: "The largest part",
            set_up: |form| {
                form.use_model("qwen3-8b");
                form.use_preset_lengths("rl-rollouts");
                form.type_all(&[
                    ("device", EXAMPLE_DEVICE),
                    ("ranks", "8"),
                    ("gpus_per_rank", ""),
                    ("recompute", "full"),
                    ("steps", "1"),
                ]);
            },
            shows: "memory",
            ask: largest_part,
        },
        Step {
            title: "More GPUs",
            set_up: |form| form.type_in("ranks", "32"),
            shows: "memory",
            ask: more_ranks,
        },
        Step {
            title: "A fused loss",
            set_up: |form| form.type_all(&[("ranks", "8"), ("loss", "chunked")]),
            shows: "memory",
            ask: fused_loss,
        },
    ],
    takeaway: "Logits grow with a micro-batch's tokens times the vocabulary. Sharding and recomputation leave them as they are. A fused loss never holds them all, so try that before you lower the capacity.",
    invitation: "Paste your config and your lengths, and see what fills your GPUs.",
    own_view: View::Overview,
};

/// How many times the ranks of the second step those of the first are.
const MORE_RANKS: u32 = 4;

fn fullest(step: &StepFigures) -> Result<&StepMemory> {
    step.memory.as_ref().ok_or_else(|| needs("a model's config"))
}

fn size(count: Count) -> String {
    memory(count.to_f64())
}

fn largest_part(live: &Live) -> Result<Question> {
    let step = live.timed(|_| ())?;
    let (gpu, settings) = (fullest(&step)?, &live.saved.scenario.settings);
    let (largest, mut parts) = (gpu.breakdown.largest(), gpu.breakdown.parts().to_vec());
    parts.retain(|part| part.bytes > Count::ZERO);
    let scene = format!(
        "This model is sharded over {}, and a micro-batch has up to {} tokens. To save memory, each layer's activations are recomputed.",
        counted(settings.ranks, "rank"),
        grouped(gpu.tokens)
    );
    let reveal = format!(
        "It is the {}, at {} of a peak of {}. The loss needs a score for every word of the vocabulary at every token, with copies in 32 bits. That is {} per token.",
        largest.label.to_lowercase(),
        size(largest.bytes),
        size(gpu.peak_bytes),
        bytes(gpu.breakdown.logits.share_of(gpu.tokens.into()))
    );
    let options = Options {
        right: parts.iter().position(|part| part.id == largest.id).unwrap_or_default(),
        words: parts.iter().map(|part| part.label.into()).collect(),
    };
    Ok(Question::new(scene, "What takes the most memory on a GPU?", options, reveal))
}

/// Asks how much of the peak is saved. `why` follows the figures.
fn saving(scene: String, [before, after]: [&StepMemory; 2], why: String) -> Question {
    let saved = 1.0 - after.peak_bytes.share_of(before.peak_bytes);
    let verdict = after.fit().zip(after.total_bytes).map(|(fit, total)| {
        format!(
            " With overhead, a GPU needs {} of its {} ({}).",
            size(after.needed_bytes()),
            size(total),
            fit.label()
        )
    });
    let (from, to) = (size(before.peak_bytes), size(after.peak_bytes));
    let reveal = format!(
        "It goes from {from} to {to}, which saves {}.{} {why}",
        percent(saved.max(0.0)),
        verdict.unwrap_or_default()
    );
    Question::new(
        scene,
        "How much of the peak memory does that save?",
        ranges(100.0 * saved, &[25.0, 50.0, 75.0], "%"),
        reveal,
    )
}

fn more_ranks(live: &Live) -> Result<Question> {
    let ranks = live.saved.scenario.settings.ranks;
    let fewer = ranks.div_ceil(MORE_RANKS);
    let (before, after) = (live.timed(|other| other.settings.ranks = fewer)?, live.timed(|_| ())?);
    let gpus = [fullest(&before)?, fullest(&after)?];
    let scene = format!(
        "The same job now runs on {}, in place of {}.",
        counted(ranks, "rank"),
        grouped(fewer)
    );
    let why = format!(
        "Ranks share the weights, the gradients and the optimizer's state. But each runs a whole micro-batch, whose logits take {}.",
        size(gpus[1].breakdown.logits)
    );
    Ok(saving(scene, gpus, why))
}

fn fused_loss(live: &Live) -> Result<Question> {
    let (before, after) =
        (live.timed(|other| other.settings.software.loss = Loss::Plain)?, live.timed(|_| ())?);
    let scene = format!(
        "Back to {}, but with a fused loss. It works out the logits of a few tokens at a time, and keeps only their gradient.",
        counted(live.saved.scenario.settings.ranks, "rank")
    );
    let why = format!(
        "The loss is the same, and a step takes about {}, against {} before.",
        duration(after.step_seconds),
        duration(before.step_seconds)
    );
    Ok(saving(scene, [fullest(&before)?, fullest(&after)?], why))
}
