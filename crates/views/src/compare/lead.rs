//! The verdict in a sentence, and the other answers in brief, each of which leads to its card.

use flopsheet_core::display::{amount, binary};
use flopsheet_core::markup::text;
use flopsheet_core::{Choice, StepMemory, View};

use super::{Findings, strategies};
use crate::context::Job;
use crate::document::{
    Action, Answer, Block, Button, ButtonStyle, Lead, MarkedFinding, Progress, Text, Tile, Value,
};

pub(super) fn lead(
    job: &Job,
    verdict: Option<&Findings>,
    strategies: Option<&Findings>,
    tuning: Option<&Findings>,
) -> Lead {
    let (finding, progress) = match verdict.map(|found| (&found.comparison.verdict, found.progress))
    {
        Some((Some(verdict), progress)) => (verdict.marked_finding(), progress),
        Some((None, Progress::Waiting(share) | Progress::Partly(share))) => {
            (MarkedFinding::new("Comparing…", ""), Progress::Waiting(share))
        }
        Some((None, Progress::Done)) => (
            MarkedFinding::new("There is no verdict yet.", "Fix the marked input to see one."),
            Progress::Done,
        ),
        None => Default::default(),
    };
    let answers = [
        verdict.map(idle),
        strategies.map(|found| saving(job, found)),
        tuning.map(epoch),
        Some(scoring(job)),
    ];
    Lead {
        finding,
        progress,
        blocks: vec![Block::Answers(answers.into_iter().flatten().collect())],
        is_fault: false,
    }
}

/// None unless the step on show is known not to fit.
pub(super) fn out_of_memory(job: &Job) -> Option<Block> {
    let gpu = job.step_memory().filter(StepMemory::overflows)?;
    let [needed, total] = [gpu.needed_bytes(), gpu.total_bytes?].map(Value::memory);
    Some(Block::Notice {
        text: text!("A GPU needs about {} and has {}.", needed, total),
        buttons: vec![Button::new(
            ButtonStyle::Link,
            "See what would fit",
            vec![Action::ShowView(View::Overview)],
        )],
        is_urgent: true,
    })
}

fn answer(card: &str, name: &str, found: &Findings, said: Option<(Value, Text)>) -> Answer {
    // The best so far would pass for the answer.
    let is_done = found.progress == Progress::Done;
    let instead = if is_done { "None" } else { "…" };
    let (value, note) =
        said.filter(|_| is_done).unwrap_or_else(|| (instead.into(), Text::default()));
    Answer { card: card.into(), tile: Tile::new(name, value, note) }
}

/// What the proxy leaves idle, beside the cost that judges it.
fn idle(found: &Findings) -> Answer {
    let said = found.comparison.verdict.as_ref().map(|verdict| {
        let [proxy, exact] = [&verdict.asked, &verdict.proxies[0]]
            .map(|one| Value::fraction(*one.idle_share.get(verdict.sync)));
        (proxy, text!("{} with {}", exact, verdict.judged_by.name()))
    });
    answer("proxies", "Idle with the proxy", found, said)
}

fn saving(job: &Job, found: &Findings) -> Answer {
    let said = found.comparison.strategies.as_ref().and_then(|ranking| {
        let [best, nearest] = ranking.leaders()?;
        let baseline =
            strategies::baseline(job, ranking).filter(|one| one.id != best.id).unwrap_or(nearest);
        Some((Value::change(best.above(baseline)?), text!("step time, against {}", &baseline.name)))
    });
    answer("strategies", "With Flopsheet's best plan", found, said)
}

fn epoch(found: &Findings) -> Answer {
    let said = found.comparison.fine_tuning.as_ref().and_then(|tuning| tuning.choice()).map(
        |(setup, epoch)| {
            let note = match (binary(setup.max_length.into()), epoch.tokens_lost_share) {
                (length, 0.0) => text!("max {}, {}", length, setup.packer.name()),
                (length, lost) => {
                    text!("max {}, losing {} of tokens", length, Value::fraction(lost))
                }
            };
            (
                Value::amount(epoch.gpu_hours)
                    .shown_as(format!("{} GPU-hours", amount(epoch.gpu_hours))),
                note,
            )
        },
    );
    answer("fine-tuning", "An epoch of fine-tuning", found, said)
}

fn scoring(job: &Job) -> Answer {
    let note =
        job.scenario.timings.as_ref().map_or("calibrate with measured times".into(), |timings| {
            format!("the fit has R² {:.3}", job.evaluator.calibration(timings).fit.r_squared)
        });
    Answer {
        card: "calibration".into(),
        tile: Tile::new("Scored by", job.scenario.settings.judged_by().label(), note),
    }
}
