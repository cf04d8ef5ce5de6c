//! Gradient accumulation and model parallelism in a throughput figure.

use flopsheet_core::display::{amount, counted, duration, grouped, points};
use flopsheet_core::utilization::Measurement;
use flopsheet_core::{Result, View};

use super::question::{Question, directions, ranges};
use super::{Lesson, Live, Step};

pub(super) const LESSON: Lesson = Lesson {
    id: "throughput",
    title: "Accumulation and model parallelism",
    blurb: "How many samples per second is that? Two mistakes that pull opposite ways, and can hide each other.",
    steps: &[
        Step {
            title: "Counting samples",
            set_up: |form| {
                form.show(View::Utilization);
                form.type_all(&[
                    ("gpus", "4"),
                    ("seq_len", "1024"),
                    ("rate_unit", "timers"),
                    ("rate", "400 800 80"),
                    ("tensor_parallel", "2"),
                    ("micro_batch", "4"),
                    ("accumulation", "4"),
                    ("reported", ""),
                ]);
            },
            shows: "headline tiles",
            ask: samples,
        },
        Step {
            title: "Two wrongs",
            set_up: |form| form.type_all(&[("accumulation", "2"), ("rate", "200 400 80")]),
            shows: "headline tiles",
            ask: cancelling,
        },
        Step {
            title: "Context parallelism",
            set_up: |form| {
                form.type_all(&[
                    ("gpus", "8"),
                    ("seq_len", "32768"),
                    ("rate_unit", "step-seconds"),
                    ("rate", "0.75"),
                    ("context_parallel", "4"),
                    ("micro_batch", "1"),
                    ("accumulation", "1"),
                ]);
            },
            shows: "headline",
            ask: context,
        },
    ],
    takeaway: "Count each sample once for the job, at its whole length, and over all of a step's micro-batches. Then divide by the whole step's time, and by every GPU.",
    invitation: "Type your GPUs and your step time, and your parallelism and accumulation under Layout.",
    own_view: View::Utilization,
};

fn layout(run: &Measurement, step_seconds: f64) -> String {
    format!(
        "{} run a model that is split {} ways. Each replica runs {} of {} in a step of {}.",
        counted(run.gpus, "GPU"),
        grouped(run.replica()),
        counted(run.accumulation, "micro-batch"),
        counted(run.micro_batch, "sample"),
        duration(step_seconds)
    )
}

fn samples(live: &Live) -> Result<Question> {
    let (run, all) = live.measured()?;
    let reveal = format!(
        "It trains {}: {} × {} × {} ÷ {}. DeepSpeed's profiler prints {}. It counts every GPU as a replica, and sets one micro-batch against the time of them all.",
        amount(all.samples_per_second),
        counted(run.micro_batch, "sample"),
        counted(run.accumulation, "micro-batch"),
        counted(u64::from(run.gpus) / run.replica(), "replica"),
        duration(all.step_seconds),
        amount(all.samples_per_second_by_deepspeed)
    );
    Ok(Question::new(
        layout(run, all.step_seconds),
        "How many samples per second does the job train?",
        ranges(all.samples_per_second, &[10.0, 20.0, 40.0], ""),
        reveal,
    ))
}

fn cancelling(live: &Live) -> Result<Question> {
    let (run, all) = live.measured()?;
    let (ours, theirs) = (all.samples_per_second, all.samples_per_second_by_deepspeed);
    let reveal = format!(
        "It prints {}, and the truth is {}. One mistake multiplies by the model parallelism, {}, and the other divides by the accumulation, {}. A test in which those are equal cannot find either.",
        amount(theirs),
        amount(ours),
        grouped(run.replica()),
        grouped(run.accumulation)
    );
    Ok(Question::new(
        layout(run, all.step_seconds),
        "How many samples per second does DeepSpeed's profiler print now?",
        directions(theirs / ours, ["Too few", "The right number", "Too many"]),
        reveal,
    ))
}

fn context(live: &Live) -> Result<Question> {
    let (run, all) = live.measured()?;
    let (ways, tokens) =
        (run.context_parallel, run.seq_len.unwrap_or(live.saved.scenario.settings.capacity));
    let piece = (tokens / ways).max(1);
    let in_pieces = Measurement {
        seq_len: Some(piece),
        micro_batch: run.micro_batch.saturating_mul(ways),
        ..run.clone()
    }
    .utilization(&live.saved.scenario)?;
    let scene = format!(
        "Context parallelism cuts a sequence of {} tokens into {} of {}. The step takes {} on {}, and the MFU is {}.",
        grouped(tokens),
        counted(ways, "piece"),
        grouped(piece),
        duration(all.step_seconds),
        counted(run.gpus, "GPU"),
        points(all.mfu_percent)
    );
    let reveal = format!(
        "It gives {}, because it misses the attention between the pieces. Counting just one piece's tokens would give {}, and counting the whole sequence on every GPU {}.",
        points(in_pieces.mfu_percent),
        points(all.mfu_percent / f64::from(ways)),
        points(all.mfu_percent * run.replica() as f64)
    );
    let options = directions(
        in_pieces.mfu_percent / all.mfu_percent,
        ["A lower MFU", "The same", "A higher MFU"],
    );
    Ok(Question::new(
        scene,
        "What does a tool give that counts each piece as a sequence of its own?",
        options,
        reveal,
    ))
}
