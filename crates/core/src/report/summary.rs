//! Figures over many steps.

use serde::{Deserialize, Serialize};

use super::StepFigures;
use crate::{BySync, Count};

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
            values.sort_by(f64::total_cmp);
            Spread::of(&values, values.iter().sum::<f64>() / number as f64)
        };
        let counts = |count: fn(&StepFigures) -> Count| {
            let mut values: Vec<Count> = steps.iter().map(|step| count(step)).collect();
            values.sort();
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
        }
    }
}

impl<T: Copy + Default> Spread<T> {
    fn of(ascending: &[T], mean: T) -> Self {
        let at = |percent: usize| {
            let rank = (ascending.len() * percent).div_ceil(100);
            ascending.get(rank.saturating_sub(1)).copied().unwrap_or_default()
        };
        Self { mean, p95: at(95), worst: at(100) }
    }
}
