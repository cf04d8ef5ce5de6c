//! Figures over many steps.

use serde::{Deserialize, Serialize};

use super::StepFigures;
use crate::display::{counted, grouped};
use crate::formula::nearest_rank;
use crate::{BySync, Choice, Count, Formula, SyncModel};

/// How a scenario's steps compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The steps that were planned.
    pub steps: u64,
    /// The steps that the whole input makes.
    pub steps_in_epoch: u64,
    /// Whether the planned steps are only a sample of the epoch.
    pub sample: bool,
    /// The first step with the highest idle share, from 0.
    pub worst_step: u64,
    /// The steps' idle shares.
    pub idle_share: Spread<f64>,
    /// The same under both models of waiting.
    pub idle_share_by_sync: BySync<Spread<f64>>,
    /// The steps' costs. The mean is rounded down.
    pub step_cost: Spread<Count>,
    /// The steps' lower bounds. The mean is rounded down.
    pub lower_bound: Spread<Count>,
    /// The steps' costs, added up.
    pub total_step_cost: Count,
    /// The steps' lower bounds, added up.
    pub total_lower_bound: Count,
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
        let steps: Vec<&StepFigures> = steps.into_iter().collect();
        let number = steps.len().max(1);
        let shares = |share: &dyn Fn(&StepFigures) -> f64| {
            let mut values: Vec<f64> = steps.iter().map(|step| share(step)).collect();
            crate::order::sort(&mut values, f64::total_cmp);
            Spread::of(&values, values.iter().sum::<f64>() / number as f64)
        };
        let counts = |count: fn(&StepFigures) -> Count| {
            let mut values: Vec<Count> = steps.iter().map(|step| count(step)).collect();
            crate::order::sort(&mut values, Ord::cmp);
            Spread::of(
                &values,
                (values.iter().copied().sum::<Count>().get() / number as u128).into(),
            )
        };
        let worst = steps.iter().min_by(|one, other| other.idle_share.total_cmp(&one.idle_share));
        Self {
            steps: steps.len() as u64,
            steps_in_epoch,
            sample: (steps.len() as u64) < steps_in_epoch,
            worst_step: worst.map_or(0, |step| step.index),
            idle_share: shares(&|step| step.idle_share),
            idle_share_by_sync: BySync::from_fn(|sync| {
                shares(&|step| step.by_sync.get(sync).idle_share)
            }),
            step_cost: counts(|step| step.step_cost),
            lower_bound: counts(|step| step.lower_bound),
            total_step_cost: steps.iter().map(|step| step.step_cost).sum(),
            total_lower_bound: steps.iter().map(|step| step.lower_bound).sum(),
        }
    }
}

impl Summary {
    /// The working behind its spreads. A figure is named as in `step_cost.p95`, and the idle shares
    /// as in `idle_share.microbatch.mean`.
    pub fn formulas(&self) -> Vec<Formula> {
        let shares = |sync: SyncModel| {
            let Spread { mean, p95, worst } = self.idle_share_by_sync.get(sync);
            let values = [mean, p95, worst].map(|share| format!("{:.6}%", share * 100.0));
            (
                format!("idle_share.{}", sync.id()),
                "Idle share",
                values,
                format!("{:.6}%", mean * self.steps as f64 * 100.0),
            )
        };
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
        let steps = counted(self.steps, "step");
        let formulas = spreads.into_iter().flat_map(|(figure, name, values, sum)| {
            let workings = [
                ("mean", format!("{sum} in all ÷ {steps}")),
                (
                    "p95",
                    format!(
                        "number {} of {steps}, lowest first",
                        grouped(nearest_rank(self.steps, 95))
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

impl<T: Copy + Default> Spread<T> {
    fn of(ascending: &[T], mean: T) -> Self {
        let at = |percent| {
            let rank = nearest_rank(ascending.len() as u64, percent) as usize;
            ascending.get(rank.saturating_sub(1)).copied().unwrap_or_default()
        };
        Self { mean, p95: at(95), worst: at(100) }
    }
}
