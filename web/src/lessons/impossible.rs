//! Why MFU and MBU pass 100%.

use flopsheet_core::display::{bytes, compact, counted, duration, flops, grouped, points, ratio};
use flopsheet_core::{Choice, Field, Result, View};

use super::question::{Question, needs, ranges};
use super::{Lesson, Live, Step};

pub(super) const LESSON: Lesson = Lesson {
    id: "impossible",
    title: "Why MFU and MBU pass 100%",
    blurb: "Three dashboards that claim the impossible: a wrong peak, a wrong length, and bytes counted too often.",
    steps: &[
        Step {
            title: "A wrong denominator",
            set_up: |form| form.show(View::Utilization),
            shows: "headline explanations",
            ask: wrong_peak,
        },
        Step {
            title: "A wrong numerator",
            set_up: |form| {
                form.use_preset_lengths("chat");
                form.type_all(&[
                    ("seq_len", ""),
                    ("capacity", "128k"),
                    ("rate", "70000"),
                    ("reported", ""),
                    ("ranks", "1"),
                ]);
            },
            shows: "conventions",
            ask: wrong_length,
        },
        Step {
            title: "Bytes counted too often",
            set_up: |form| {
                form.show(View::RlStep);
                form.use_lengths(Field::Prompts, "fixed length=512");
                form.use_lengths(Field::Responses, "fixed length=256");
                form.type_all(&[("prompts_per_step", "16"), ("samples_per_prompt", "1")]);
                form.rl.calls.truncate(1);
                form.rl.calls.iter_mut().for_each(|call| {
                    ["call_gpus", "call_seconds"].into_iter().for_each(|id| call.type_in(id, "2"))
                });
            },
            shows: "logged roofline",
            ask: wrong_bytes,
        },
    ],
    takeaway: "A utilization is work over capacity, and either can be miscounted. Above 100% the mistake shows; below it, the same mistakes pass for good news. Write out both the numerator and the denominator.",
    invitation: "Paste your config, and type your speed and what your dashboard says.",
    own_view: View::Utilization,
};

fn wrong_peak(live: &Live) -> Result<Question> {
    let (run, all) = live.measured()?;
    let reported = run.reported.ok_or_else(|| needs("a figure from the dashboard"))?.to_text();
    let scene = format!(
        "A job trains {} tokens per second on {}, at {} per token. Its dashboard says that the MFU is {reported}%.",
        grouped(all.tokens_per_second.round() as u64),
        counted(run.gpus, "GPU"),
        flops(all.flops_per_token)
    );
    let suspect = all.explanations.first().map(|first| {
        format!(
            " The first thing to check is “{}”, which would give {}. {}",
            first.name(),
            points(first.mfu_percent),
            first.checks.join(" ")
        )
    });
    let reveal = format!(
        "It is {}, of a dense peak of {} TFLOP/s per GPU.{}{}",
        points(all.mfu_percent),
        all.peak_tflops,
        all.forecast
            .estimate
            .as_ref()
            .map(|one| format!(
                " An estimate of this job's seconds gives about {}.",
                points(one.mfu_percent)
            ))
            .unwrap_or_default(),
        suspect.unwrap_or_default()
    );
    Ok(Question::new(
        scene,
        "What is it really?",
        ranges(all.mfu_percent, &[25.0, 50.0, 75.0], "%"),
        reveal,
    ))
}

fn wrong_length(live: &Live) -> Result<Question> {
    let (_, all) = live.measured()?;
    let theirs = all
        .conventions
        .iter()
        .find(|one| one.convention.id() == "torchtitan")
        .ok_or_else(|| needs("a model with attention layers"))?;
    let scene = format!(
        "This job has the right peak, and an MFU of {}. It packs chats of about {} tokens into rows of {}, and attention stays within each chat.",
        points(all.mfu_percent),
        compact(live.saved.scenario.lengths.report().p50.into()),
        grouped(live.saved.scenario.settings.capacity)
    );
    let reveal = format!(
        "It logs {}, which is {} the truth. It charges each token for attending to the whole row, and for both halves of the square. None of that work is done.",
        points(theirs.mfu_percent),
        ratio(theirs.mfu_percent / all.mfu_percent)
    );
    Ok(Question::new(
        scene,
        "What does a formula log that knows only the row's length, as torchtitan's does?",
        ranges(theirs.mfu_percent, &[50.0, 100.0, 200.0], "%"),
        reveal,
    ))
}

fn wrong_bytes(live: &Live) -> Result<Question> {
    let missing = || needs("a call that generates");
    let step = live
        .evaluator
        .rl_step(&live.saved.scenario, live.saved.rl_step.as_ref().ok_or_else(missing)?)?;
    let question = step.actor().and_then(|call| {
        let (all, ours, theirs) = (call.generation.as_ref()?, call.mbu_percent?, call.logged.as_ref()?.open_instruct.as_ref()?.mbu_percent?);
        let scene = format!(
            "Generation is bound by bytes, so it is judged by MBU. Here {} answer {} in {}, and open-instruct logs {}.",
            counted(all.engines.len() as u64, "engine"),
            counted(step.prompts, "prompt"),
            duration(call.seconds),
            points(theirs)
        );
        let reveal = format!(
            "It is {}, from {} of weights and {} of cache. An engine reads its weights once for its whole batch, where that tool charges each prompt for them. It then divides by the engines twice, which hides some of the excess.",
            points(ours),
            bytes(all.load().weight_bytes.to_f64()),
            bytes(all.load().cache_bytes.to_f64())
        );
        Some(Question::new(scene, "What is it really?", ranges(ours, &[25.0, 50.0, 75.0], "%"), reveal))
    });
    question.ok_or_else(missing)
}
