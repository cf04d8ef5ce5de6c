//! Why uneven micro-batches widen a pipeline's bubble.

use flopsheet_core::display::{counted, duration, grouped, percent, ratio};
use flopsheet_core::{Field, Result, StepFigures, Strategy, View};

use super::question::{Question, needs, ranges};
use super::{Lesson, Live, Step};
use crate::form::EXAMPLE_DEVICE;

pub(super) const LESSON: Lesson = Lesson {
    id: "bubble",
    title: "Why uneven micro-batches widen a bubble",
    blurb: "The textbook bubble assumes equal micro-batches. One long document holds up every stage in turn.",
    steps: &[
        Step {
            title: "Equal micro-batches",
            set_up: |form| {
                form.use_lengths(Field::Lengths, "length,count\n4096,128\n");
                form.type_all(&[
                    ("device", EXAMPLE_DEVICE),
                    ("capacity", "64k"),
                    ("batch", ""),
                    ("ranks", "1"),
                    ("gpus_per_rank", ""),
                    ("tp", "4"),
                    ("pp", "4"),
                    ("recompute", "full"),
                    ("loss", "chunked"),
                ]);
            },
            shows: "inside",
            ask: even,
        },
        Step {
            title: "One long document",
            set_up: |form| form.use_lengths(Field::Lengths, "length,count\n65536,1\n4096,112\n"),
            shows: "inside",
            ask: uneven,
        },
        Step {
            title: "A better order",
            set_up: |form| form.type_in("strategy", "best"),
            shows: "inside",
            ask: reordered,
        },
    ],
    takeaway: "A pipeline moves at the pace of its most expensive micro-batch, which has to pass every stage in turn. A better order hides a little of that. To lose less, split long documents over more GPUs, and use fewer stages.",
    invitation: "Paste your lengths, set the pipeline's stages under Parallelism, and look inside a rank.",
    own_view: View::Overview,
};

const CUTS: [f64; 3] = [10.0, 20.0, 40.0];

/// Its share of the step.
fn bubble(step: &StepFigures) -> Result<f64> {
    let share = step.estimate().map(|time| time.breakdown.bubble / time.seconds);
    share.filter(|&share| share > 0.0).ok_or_else(|| needs("a pipeline"))
}

fn even(live: &Live) -> Result<Question> {
    let step = live.timed(|_| ())?;
    let scene = format!(
        "The layers are split over {}, and {} pass through them one after another. No sequence has more than {} tokens.",
        counted(live.saved.scenario.settings.parallelism.pp, "stage"),
        counted(step.micro_batches, "micro-batch"),
        grouped(step.longest)
    );
    let share = bubble(&step)?;
    let reveal = format!(
        "It is {} of a step of about {}. The last stage waits for the first micro-batch to arrive, and the first stage waits for the last one to come back.",
        percent(share),
        duration(step.step_seconds)
    );
    Ok(Question::new(
        scene,
        "For how much of the step is a stage idle, in the bubble?",
        ranges(100.0 * share, &CUTS, "%"),
        reveal,
    ))
}

fn uneven(live: &Live) -> Result<Question> {
    let (planned, step) = (live.step()?, live.timed(|_| ())?);
    let costs = || {
        planned.ranks.iter().flatten().filter(|bin| !bin.sequences.is_empty()).map(|bin| bin.cost)
    };
    let (most, least) =
        costs().max().zip(costs().min()).ok_or_else(|| needs("a plan with some bins"))?;
    let scene = format!(
        "There are still {}, with the same tokens. But one of them is now a single document of {}.",
        counted(step.micro_batches, "micro-batch"),
        grouped(step.longest)
    );
    let share = bubble(&step)?;
    let reveal = format!(
        "It is {}, and the step takes about {}. That micro-batch costs {} what another does. While it is on one stage, the stages after it run out of work and those before it cannot hand theirs on.",
        percent(share),
        duration(step.step_seconds),
        ratio(most.share_of(least))
    );
    Ok(Question::new(
        scene,
        "How much of the step is the bubble now?",
        ranges(100.0 * share, &CUTS, "%"),
        reveal,
    ))
}

fn reordered(live: &Live) -> Result<Question> {
    let (before, after) =
        (live.timed(|other| other.settings.strategy = Strategy::default())?, live.timed(|_| ())?);
    let shorter = live.timed(|other| {
        let layout = &mut other.settings.parallelism;
        (layout.pp, layout.cp) = (layout.pp / 2, layout.cp * 2);
    });
    let scene = "Flopsheet's planner now chooses the order of the micro-batches, so that the others overlap the long one as far as they can.".into();
    let (was, is) = (bubble(&before)?, bubble(&after)?);
    let instead = shorter.ok().map(|step| {
        format!(
            " With half the stages and twice the context shards, on the same GPUs, it takes {}.",
            duration(step.step_seconds)
        )
    });
    let reveal = format!(
        "It goes from {} to {}, and the step from about {} to {}. No order lets the long micro-batch skip a stage.{}",
        percent(was),
        percent(is),
        duration(before.step_seconds),
        duration(after.step_seconds),
        instead.unwrap_or_default()
    );
    Ok(Question::new(
        scene,
        "How much of the bubble does that remove?",
        ranges(100.0 * (1.0 - is / was), &[25.0, 50.0, 75.0], "%"),
        reveal,
    ))
}
