//! Why a contiguous context split is unfair.

use flopsheet_core::display::{counted, duration, grouped, percent, ratio};
use flopsheet_core::{CpLayout, Field, Result, StepFigures, View};

use super::question::{Question, needs, ranges};
use super::{Lesson, Live, Step};
use crate::form::EXAMPLE_DEVICE;

pub(super) const LESSON: Lesson = Lesson {
    id: "shards",
    title: "Why a contiguous context split is unfair",
    blurb: "Equal pieces of a row are not equal work. Zigzag mends that for one document, but not for several.",
    steps: &[
        Step {
            title: "Equal pieces",
            set_up: |form| {
                form.use_lengths(Field::Lengths, "[131072]");
                form.type_all(&[
                    ("device", EXAMPLE_DEVICE),
                    ("batch", ""),
                    ("ranks", "1"),
                    ("gpus_per_rank", ""),
                    ("cp", "8"),
                    ("cp_layout", "contiguous"),
                    ("recompute", "full"),
                    ("loss", "chunked"),
                ]);
            },
            shows: "inside",
            ask: contiguous,
        },
        Step {
            title: "Zigzag",
            set_up: |form| form.type_in("cp_layout", "zigzag-row"),
            shows: "inside",
            ask: zigzag,
        },
        Step {
            title: "A packed row",
            set_up: |form| form.use_lengths(Field::Lengths, "[65536, 32768, 16384, 8192, 8192]"),
            shows: "inside",
            ask: packed,
        },
    ],
    takeaway: "A late token attends to more keys than an early one, and every layer waits for the busiest shard. So each shard needs an early and a late piece of every document, and not just of the row.",
    invitation: "Paste your lengths, set the context parallel size under Parallelism, and look inside a rank.",
    own_view: View::Overview,
};

/// Of each shard of the first micro-batch.
fn pairs(live: &Live) -> Result<Vec<f64>> {
    let step = live.step()?;
    let shards = step.shards.iter().flatten().next().ok_or_else(|| needs("context parallelism"))?;
    let pairs: Vec<f64> = shards.iter().map(|shard| shard.pairs.to_f64()).collect();
    pairs
        .iter()
        .all(|&one| one > 0.0)
        .then_some(pairs)
        .ok_or_else(|| needs("some attention in every shard"))
}

fn busiest_over_lightest(pairs: &[f64]) -> f64 {
    pairs.iter().copied().fold(0.0, f64::max) / pairs.iter().copied().fold(f64::INFINITY, f64::min)
}

fn laid_out(live: &Live, layout: CpLayout) -> Result<StepFigures> {
    live.timed(|other| other.settings.parallelism.cp_layout = Some(layout))
}

fn waiting(step: &StepFigures) -> String {
    let share = step.estimate().map(|time| time.breakdown.waiting_for_shard / time.seconds);
    percent(share.unwrap_or(0.0))
}

fn contiguous(live: &Live) -> Result<Question> {
    let (pairs, step) = (pairs(live)?, live.timed(|_| ())?);
    let scene = format!(
        "A row of {} tokens is cut into {} of equal length, one for each GPU. A token attends to all that went before it.",
        grouped(step.tokens),
        counted(pairs.len() as u64, "shard")
    );
    let times = busiest_over_lightest(&pairs);
    let reveal = format!(
        "It has {} as much. The first shard sees only itself, and the last sees the whole row. GPUs wait for a shard {} of a step of about {}.",
        ratio(times),
        waiting(&step),
        duration(step.step_seconds)
    );
    let question = "How much attention has the busiest shard, beside the lightest?";
    Ok(Question::new(scene, question, ranges(times, &[2.0, 5.0, 10.0], "×"), reveal))
}

fn zigzag(live: &Live) -> Result<Question> {
    let (pairs, before, after) =
        (pairs(live)?, laid_out(live, CpLayout::Contiguous)?, live.timed(|_| ())?);
    let scene = format!(
        "Zigzag cuts the row into {} pieces. One GPU takes the first and the last, the next takes the second and the second last, and so on.",
        2 * pairs.len()
    );
    let saved = 1.0 - after.step_seconds / before.step_seconds;
    let reveal = format!(
        "The step goes from about {} to {}, with the same FLOPs. The busiest shard now has {} the attention of the lightest.",
        duration(before.step_seconds),
        duration(after.step_seconds),
        ratio(busiest_over_lightest(&pairs))
    );
    Ok(Question::new(
        scene,
        "How much of the step's time does that save?",
        ranges(100.0 * saved, &[10.0, 25.0, 50.0], "%"),
        reveal,
    ))
}

fn packed(live: &Live) -> Result<Question> {
    let (pairs, step) = (pairs(live)?, live.timed(|_| ())?);
    let by_document = laid_out(live, CpLayout::ZigzagDocument)?;
    let scene = format!(
        "The row is cut in the same way, but it now packs {}, the longest of {} tokens. Attention stays within each.",
        counted(step.sequences, "document"),
        grouped(step.longest)
    );
    let times = busiest_over_lightest(&pairs);
    let reveal = format!(
        "It has {} as much, since the end of the row is no longer the end of a long document. GPUs wait for a shard {} of a step of about {}. With a zigzag of each document, it takes {}.",
        ratio(times),
        waiting(&step),
        duration(step.step_seconds),
        duration(by_document.step_seconds)
    );
    let question = "How much attention has the busiest shard now, beside the lightest?";
    Ok(Question::new(scene, question, ranges(times, &[1.1, 2.0, 5.0], "×"), reveal))
}
