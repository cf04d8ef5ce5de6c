//! One view of a scenario, in brief.

use std::mem::discriminant;

use super::inputs::{self, Input};
use crate::choice::Choice;
use crate::cost::ScoreBy;
use crate::count::Count;
use crate::display::{amount, compact, duration, flops, grouped, percent, points, signed_percent};
use crate::error::{Error, Field, Result};
use crate::evaluation::Finding;
use crate::evaluation::compare::{Judgement, Part, Verdict};
use crate::job::Scenario;
use crate::plan::SyncModel;
use crate::rl::RlStep;
use crate::saved::{Saved, Subject};
use crate::utilization::Measurement;

const COUNTED: &str = "These are counted FLOPs, not measured time. They leave out communication, kernel efficiency, pipeline bubbles and memory.";

/// A finding, its figures, and what they rest on.
pub struct Digest {
    pub(super) finding: Finding,
    pub(super) figures: Vec<Figure>,
    pub(super) verdict: Option<Verdict>,
    pub(super) inputs: Vec<Input>,
    pub(super) assumptions: Vec<String>,
}

pub(super) struct Figure {
    pub(super) key: String,
    pub(super) name: String,
    pub(super) value: f64,
    pub(super) shown: String,
    /// Figures of different units have no change.
    pub(super) unit: Unit,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    /// Its change is in points.
    Share,
    Cost(ScoreBy),
    Other,
}

fn figure(key: &str, name: &str, value: f64, show: fn(f64) -> String) -> Figure {
    Figure { key: key.into(), name: name.into(), value, shown: show(value), unit: Unit::Other }
}

fn share(key: &str, name: &str, value: f64) -> Figure {
    Figure { unit: Unit::Share, ..figure(key, name, value, percent) }
}

impl Digest {
    /// Of the view that `saved` opens on.
    ///
    /// # Errors
    /// When that view's inputs are refused.
    pub fn of(saved: &Saved) -> Result<Self> {
        let scenario = &saved.scenario;
        let mut digest = match saved.subject() {
            Subject::Run(run) => utilization(scenario, run)?,
            Subject::RlStep(step) => rl_step(scenario, step)?,
            Subject::Comparison => {
                match scenario.compare(&saved.questions, &[Part::Verdict])?.verdict {
                    Some(found) => verdict(scenario, found)?,
                    None => plan(scenario, saved.step)?,
                }
            }
            Subject::Plan => plan(scenario, saved.step)?,
        };
        digest.inputs = inputs::of(saved)?;
        Ok(digest)
    }

    /// Of `pinned`, in the view that `holder` opens on.
    pub(super) fn in_view_of(pinned: &Saved, holder: &Saved) -> Result<Self> {
        let pinned = Saved { view: holder.view, ..pinned.clone() };
        if discriminant(&pinned.subject()) != discriminant(&holder.subject()) {
            return Err(Error::new(Field::Link, "It lacks this view's inputs.", "Pin it again."));
        }
        Self::of(&pinned)
    }

    fn new(finding: Finding, figures: Vec<Figure>, assumptions: Vec<String>) -> Self {
        Self { finding, figures, verdict: None, inputs: Vec::new(), assumptions }
    }
}

fn plan(scenario: &Scenario, index: u64) -> Result<Digest> {
    let step = scenario.step(index)?;
    let (all, work) = (&step.figures, step.flops.train_flops.to_f64());
    let cost = |key, name, cost: Count| Figure {
        shown: all.scored_by.show(cost.to_f64()),
        unit: Unit::Cost(all.scored_by),
        ..figure(key, name, cost.to_f64(), flops)
    };
    let lost = scenario.settings.packing().overlong(&scenario.lengths)?.tokens_lost;
    let mut figures = vec![
        share("idle_share", "Ranks idle", all.idle_share),
        figure("step_seconds", "Step time", all.step_seconds, duration),
        cost("step_cost", "Critical path", all.step_cost),
        cost("lower_bound", "Lower bound", all.lower_bound),
        figure("train_flops", "FLOPs this step", work, flops),
        share("fill", "Bins full", all.fill),
        figure("micro_batches", "Micro-batches a rank", all.micro_batches as f64, |count| {
            grouped(count as u64)
        }),
        share(
            "tokens_lost_share",
            "Tokens lost, of all",
            lost.share_of(scenario.lengths.report().tokens),
        ),
    ];
    // A refused step costs nothing, which would read as a saving.
    figures.retain(|_| step.refused.is_none());
    Ok(Digest::new(all.finding(), figures, caveats(scenario)?))
}

fn verdict(scenario: &Scenario, verdict: Verdict) -> Result<Digest> {
    let (asked, mut figures) = (&verdict.asked, Vec::new());
    for &sync in SyncModel::ALL {
        let (id, when, penalty) = (sync.id(), sync.when(), asked.penalty.get(sync));
        if penalty.judgement != Judgement::Unranked {
            let name = format!("The proxy's penalty, waiting {when}");
            figures.push(Figure {
                shown: signed_percent(penalty.mean),
                ..share(&format!("penalty.{id}"), &name, penalty.mean)
            });
        }
        figures.push(share(
            &format!("idle_share.{id}"),
            &format!("Idle with the proxy, waiting {when}"),
            *asked.idle_share.get(sync),
        ));
    }
    let digest = Digest::new(verdict.finding(), figures, caveats(scenario)?);
    Ok(Digest { verdict: Some(verdict), ..digest })
}

fn caveats(scenario: &Scenario) -> Result<Vec<String>> {
    let (model, lengths) =
        (scenario.model.report(&scenario.settings.training)?, scenario.lengths.report());
    let overlong = scenario.settings.packing().overlong(&scenario.lengths)?;
    let basis = match scenario.settings.score_by {
        ScoreBy::Time => "Costs are times, fitted to measured micro-batches.",
        _ => COUNTED,
    };
    let all = [
        (!model.exact).then(|| "The model's family is a guess.".into()),
        (!lengths.exact)
            .then(|| "The lengths are approximate: described, summarised or binned.".into()),
        (overlong.tokens_lost > Count::ZERO).then(|| overlong.describe(lengths.tokens)),
        scenario.extrapolation(),
        Some(basis.into()),
    ];
    Ok(model.warnings.into_iter().chain(all.into_iter().flatten()).collect())
}

fn utilization(scenario: &Scenario, run: &Measurement) -> Result<Digest> {
    let all = run.utilization(scenario)?;
    let figures = vec![
        share("mfu", "MFU", all.mfu_percent / 100.0),
        share("hfu", "HFU", all.hfu_percent / 100.0),
        figure("tflops_per_gpu", "TFLOP/s a GPU", all.tflops_per_gpu, amount),
        figure("tokens_per_second", "Tokens a second", all.tokens_per_second, compact),
        figure("samples_per_second", "Samples a second", all.samples_per_second, amount),
        figure("step_seconds", "Step time", all.step_seconds, duration),
        figure("flops_per_token", "FLOPs a token", all.flops_per_token, flops),
    ];
    let mut finding = all.finding(run);
    finding.detail.extend(all.explanations_headline().map(|worth| format!(" {worth}.")));
    finding.detail.extend(all.explanations.first().filter(|first| !first.solved).map(|first| {
        format!(
            " The first to check gives {}. {}.",
            points(first.mfu_percent),
            first.names.join(" + ")
        )
    }));
    Ok(Digest::new(finding, figures, all.assumptions))
}

fn rl_step(scenario: &Scenario, step: &RlStep) -> Result<Digest> {
    let all = step.figures(scenario)?;
    let about = |is_measured: bool, figure: Figure| Figure {
        shown: format!("{}{}", if is_measured { "" } else { "≈ " }, figure.shown),
        ..figure
    };
    let is_measured = all.calls.iter().all(|call| call.measured);
    let mut figures = vec![
        about(is_measured, figure("step_seconds", "Step time", all.step_seconds, duration)),
        figure("total_flops", "FLOPs of the step", all.total_flops.to_f64(), flops),
        about(is_measured, figure("gpu_hours", "GPU-hours", all.gpu_hours, amount)),
    ];
    let shares = [
        ("actor_mfu", "Actor MFU", all.actor(), all.actor_mfu_percent),
        ("actor_mbu", "Actor MBU", all.actor(), all.actor_mbu_percent),
        ("learner_mfu", "Learner MFU", all.learner(), all.learner_mfu_percent),
    ];
    figures.extend(shares.into_iter().filter_map(|(key, name, call, percent)| {
        Some(about(call?.measured, share(key, name, percent? / 100.0)))
    }));
    for (place, call) in all.calls.iter().enumerate() {
        // Calls go by their names, which may repeat.
        let namesakes = all.calls[..place].iter().filter(|other| other.name == call.name).count();
        let (key, name) =
            (format!("seconds.{namesakes}.{}", call.name), format!("{}: time", call.name));
        figures.push(about(call.measured, figure(&key, &name, call.seconds, duration)));
    }
    Ok(Digest::new(all.finding(), figures, all.assumptions))
}
