//! Figures over many steps.

use serde::{Deserialize, Serialize};

use super::{Faults, StepFigures, StepTime};
use crate::choice::Choice;
use crate::cost::ScoreBy;
use crate::count::Count;
use crate::display::{counted, grouped, precise};
use crate::error::{Error, Field, Result};
use crate::formula::{Formula, nearest_rank};
use crate::plan::{BySync, SyncModel};

/// How a scenario's steps compare. Those that were refused count only in `steps` and `faults`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The steps that were planned.
    pub steps: u64,
    /// The steps that the whole input makes.
    pub steps_in_epoch: u64,
    /// Whether the planned steps are only a sample of the epoch.
    pub sample: bool,
    /// The rules that their plans break.
    #[serde(default)]
    pub faults: Faults,
    /// The unit of their costs.
    #[serde(default)]
    pub scored_by: ScoreBy,
    /// The first step with the highest idle share, from 0. With a device, that is the share of its time.
    pub worst_step: u64,
    /// The steps' idle shares.
    pub idle_share: Spread<f64>,
    /// The idle shares under both models of waiting.
    pub idle_share_by_sync: BySync<Spread<f64>>,
    /// The steps' costs. The mean is rounded down.
    pub step_cost: Spread<Count>,
    /// The steps' lower bounds. The mean is rounded down.
    pub lower_bound: Spread<Count>,
    /// The steps' costs, added up.
    pub total_step_cost: Count,
    /// The steps' lower bounds, added up.
    pub total_lower_bound: Count,
    /// With a device: the steps' times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step_seconds: Option<Spread<f64>>,
    /// With a device: the shares of those times in which GPUs wait.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_idle_share: Option<Spread<f64>>,
}

/// One figure over the steps, each of which weighs the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread<T> {
    /// The mean.
    pub mean: T,
    /// The least value that 95% of the steps do not pass.
    pub p95: T,
    /// The highest.
    pub worst: T,
}

impl Summary {
    /// Sums up `steps`, which are the first of `steps_in_epoch`.
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a StepFigures>, steps_in_epoch: u64) -> Self {
        let all: Vec<&StepFigures> = steps.into_iter().collect();
        let steps: Vec<&StepFigures> =
            all.iter().copied().filter(|step| step.faults.refusal.is_none()).collect();
        let shares = |share: &dyn Fn(&StepFigures) -> f64| {
            Spread::of_reals(steps.iter().map(|step| share(step)).collect())
        };
        let counts = |count: fn(&StepFigures) -> Count| {
            Spread::of_counts(steps.iter().map(|step| count(step)).collect())
        };
        let timed = |figure: fn(&StepTime) -> f64| {
            let times = steps.iter().map(|step| step.time.as_ref().map(figure));
            times.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()).map(Spread::of_reals)
        };
        let worst = steps
            .iter()
            .min_by(|one, other| other.judged_idle_share().total_cmp(&one.judged_idle_share()));
        Self {
            steps: all.len() as u64,
            steps_in_epoch,
            sample: (all.len() as u64) < steps_in_epoch,
            faults: all.iter().fold(Faults::default(), |sum, step| sum.add(&step.faults)),
            scored_by: all.first().map(|step| step.scored_by).unwrap_or_default(),
            worst_step: worst.map_or(0, |step| step.index),
            idle_share: shares(&|step| step.idle_share),
            idle_share_by_sync: BySync::from_fn(|sync| {
                shares(&|step| step.by_sync.get(sync).idle_share)
            }),
            step_cost: counts(|step| step.step_cost),
            lower_bound: counts(|step| step.lower_bound),
            total_step_cost: steps.iter().map(|step| step.step_cost).sum(),
            total_lower_bound: steps.iter().map(|step| step.lower_bound).sum(),
            step_seconds: timed(|time| time.seconds),
            time_idle_share: timed(|time| time.idle_share),
        }
    }

    /// Succeeds if any step has a plan.
    ///
    /// # Errors
    /// When the strategy refused them all, with its reason for the first.
    pub fn require_a_plan(&self) -> Result<()> {
        match self.faults.refusal.as_ref().filter(|_| self.faults.refused_steps == self.steps) {
            Some(reason) => {
                let advice =
                    "Change the batch, the ranks or the micro-batches, or use another strategy.";
                Err(Error::new(Field::Strategy, format!("It refuses every step. {reason}"), advice))
            }
            None => Ok(()),
        }
    }

    /// The working behind its spreads. A figure is named as in `step_cost.p95`, and the idle shares
    /// as in `idle_share.microbatch.mean`.
    pub fn formulas(&self) -> Vec<Formula> {
        let scored = self.steps - self.faults.refused_steps;
        let reals = |figure: String, name, spread: &Spread<f64>, show: fn(f64) -> String| {
            (
                figure,
                name,
                [spread.mean, spread.p95, spread.worst].map(show),
                show(spread.mean * scored as f64),
            )
        };
        let (share, seconds) =
            (|share| format!("{:.6}%", share * 100.0), |time| format!("{} s", precise(time)));
        let shares = |sync: SyncModel| {
            reals(
                format!("idle_share.{}", sync.id()),
                "Idle share",
                self.idle_share_by_sync.get(sync),
                share,
            )
        };
        let timed = [
            self.step_seconds
                .as_ref()
                .map(|all| reals("step_seconds".into(), "Step time", all, seconds)),
            self.time_idle_share
                .as_ref()
                .map(|all| reals("time_idle_share".into(), "GPUs idle", all, share)),
        ];
        let counts = |figure: &str, name, spread: &Spread<Count>, sum: Count| {
            (
                figure.to_owned(),
                name,
                [spread.mean, spread.p95, spread.worst].map(grouped),
                grouped(sum),
            )
        };
        let spreads = [
            shares(SyncModel::Microbatch),
            shares(SyncModel::Step),
            counts("step_cost", "Critical path", &self.step_cost, self.total_step_cost),
            counts("lower_bound", "Lower bound", &self.lower_bound, self.total_lower_bound),
        ];
        let steps = counted(scored, "step");
        let spreads = spreads.into_iter().chain(timed.into_iter().flatten());
        let formulas = spreads.flat_map(|(figure, name, values, sum)| {
            let workings = [
                ("mean", format!("{sum} in all ÷ {steps}")),
                (
                    "p95",
                    format!(
                        "number {} of {steps}, lowest first",
                        grouped(nearest_rank(scored, 95))
                    ),
                ),
                ("worst", format!("the highest of {steps}")),
            ];
            workings.into_iter().zip(values).map(move |((statistic, working), value)| {
                let title = format!("{name}, {statistic}");
                Formula::single(
                    &format!("{figure}.{statistic}"),
                    &title,
                    "Each planned step weighs the same.",
                    working,
                    value,
                )
            })
        });
        formulas.collect()
    }
}

impl Spread<f64> {
    pub(super) fn of_reals(mut values: Vec<f64>) -> Self {
        crate::order::sort(&mut values, f64::total_cmp);
        Self::of(&values, crate::statistics::mean(&values))
    }
}

impl Spread<Count> {
    pub(super) fn of_counts(mut values: Vec<Count>) -> Self {
        crate::order::sort(&mut values, Ord::cmp);
        Self::of(
            &values,
            (values.iter().copied().sum::<Count>().get() / values.len().max(1) as u128).into(),
        )
    }
}

impl<T: Copy + Default> Spread<T> {
    fn of(ascending: &[T], mean: T) -> Self {
        let at = |percent| {
            let rank = nearest_rank(ascending.len() as u64, percent) as usize;
            ascending.get(rank.saturating_sub(1)).copied().unwrap_or_default()
        };
        Self { mean, p95: at(95), worst: at(100) }
    }
}
