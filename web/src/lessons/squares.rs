//! Is sum of n² good enough?

use flopsheet_core::display::{percent, ratio};
use flopsheet_core::{Choice, Judgement, Result, Verdict, View};

use super::question::{Options, Question, needs};
use super::{Lesson, Live, Step};

pub(super) const LESSON: Lesson = Lesson {
    id: "squares",
    title: "Is sum of n² good enough?",
    blurb: "When a cheap estimate will do, when it will not, and how the way that ranks wait changes the answer.",
    steps: &[
        Step {
            title: "Waiting at each micro-batch",
            set_up: |form| {
                form.use_preset_lengths("rl-rollouts");
                form.type_all(&[("ranks", "8")]);
                form.show(View::Compare);
            },
            shows: "proxies",
            ask: each_micro_batch,
        },
        Step {
            title: "Waiting once per step",
            set_up: |form| form.type_in("sync", "step"),
            shows: "proxies",
            ask: once_per_step,
        },
        Step {
            title: "With a better planner",
            set_up: |form| {
                form.type_all(&[
                    ("sync", "microbatch"),
                    ("strategy", "best"),
                    ("steps", "16"),
                    ("batch", "128"),
                ])
            },
            shows: "proxies",
            ask: better_planner,
        },
    ],
    takeaway: "No proxy is good enough in general. Sum of n² leaves out the weights, and whether that shows depends on your lengths, your planner and when your ranks wait. Judge it on your own data, and by seconds where you can.",
    invitation: "Paste your config and lengths, pick your trainer and when its ranks wait, and read the verdict.",
    own_view: View::Compare,
};

/// `scene` and `why` stand before the question and after the answer.
fn judged(
    live: &Live,
    scene: fn(&Verdict) -> String,
    why: fn(&Verdict) -> String,
) -> Result<Question> {
    let verdict = live.verdict(&live.saved.scenario)?.ok_or_else(|| needs("a verdict"))?;
    let penalty = verdict.asked.penalty.get(verdict.sync);
    let answers = [
        (Judgement::GoodEnough, "Yes"),
        (Judgement::Worse, "No"),
        (Judgement::Unclear, "Too close to call"),
    ];
    let right = answers
        .iter()
        .position(|&(one, _)| one == penalty.judgement)
        .ok_or_else(|| needs("plans that keep to the rules"))?;
    let in_seconds = live.verdict(&live.on_a_device()).ok().flatten().map(|timed| {
        let penalty = timed.asked.penalty.get(timed.sync);
        format!(
            " Against the estimated seconds on {}, steps are {}: {}.",
            live.device(),
            penalty.change(),
            penalty.judgement.label()
        )
    });
    let reveal = format!(
        "It is {}: steps are {}. {}{}",
        penalty.judgement.label(),
        penalty.change(),
        why(&verdict),
        in_seconds.unwrap_or_default()
    );
    let words = answers.map(|(_, word)| word.into()).into();
    Ok(Question::new(
        scene(&verdict),
        "Is the proxy good enough, with steps at most 1% longer than exact FLOPs give?",
        Options { words, right },
        reveal,
    ))
}

/// With exact FLOPs, and with the proxy.
fn idle(verdict: &Verdict) -> [String; 2] {
    [&verdict.proxies[0], &verdict.asked].map(|proxy| percent(*proxy.idle_share.get(verdict.sync)))
}

fn each_micro_batch(live: &Live) -> Result<Question> {
    let scene = |verdict: &Verdict| {
        format!(
            "Someone wants to balance bins by the sum of their squared lengths, in {} pipeline. That needs no model, but it leaves out the weights. Here ranks wait {}, as they do under FSDP.",
            verdict.whose(),
            verdict.sync.when()
        )
    };
    judged(live, scene, |verdict| {
        let [exact, proxy] = idle(verdict);
        format!(
            "Ranks idle {proxy} with it and {exact} with exact FLOPs. prime-rl evens out each rank's total and not each micro-batch, so here even an exact estimate is aimed at the wrong thing, and a proxy can come out ahead."
        )
    })
}

fn once_per_step(live: &Live) -> Result<Question> {
    let scene = |verdict: &Verdict| {
        format!(
            "The data and the plans are the same. But now ranks wait {}, as with plain data parallelism and gradient accumulation.",
            verdict.sync.when()
        )
    };
    judged(live, scene, |verdict| {
        let [exact, proxy] = idle(verdict);
        let misranked = verdict.evidence.misranked.as_ref().map(|pair| {
            format!(" Below is a bin that the proxy takes for the cheaper of two, though it costs {} as much.", ratio(pair.bins[1].cost.share_of(pair.bins[0].cost)))
        });
        format!(
            "Now the totals are all that count. Exact FLOPs leave ranks idle {exact}, and the proxy {proxy}.{}",
            misranked.unwrap_or_default()
        )
    })
}

fn better_planner(live: &Live) -> Result<Question> {
    let scene = |verdict: &Verdict| {
        format!(
            "Back to waiting {}, but with {} planner, which evens out every micro-batch.",
            verdict.sync.when(),
            verdict.whose()
        )
    };
    judged(live, scene, |verdict| {
        let [exact, proxy] = idle(verdict);
        format!(
            "Ranks idle {exact} with exact FLOPs and {proxy} with the proxy. The closer a planner follows its estimate, the more a wrong estimate costs."
        )
    })
}
