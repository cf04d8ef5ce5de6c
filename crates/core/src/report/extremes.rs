//! How far figures can move when only buckets or quantiles of the lengths are known.

use serde::{Deserialize, Serialize};

use crate::display::{flops, percent};
use crate::{Count, Scenario};

/// Each figure for the cheapest and then the costliest lengths that fit the input. The same seed
/// draws the same quantiles from both. FLOPs lie between their two; shares need not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extremes {
    /// The training FLOPs of the whole input.
    pub input_train_flops: [Count; 2],
    /// The training FLOPs of the step.
    pub train_flops: [Count; 2],
    /// Its critical path.
    pub step_cost: [Count; 2],
    /// Its idle share.
    pub idle_share: [f64; 2],
    /// How full its bins are.
    pub fill: [f64; 2],
    /// Its time.
    pub step_seconds: [f64; 2],
}

impl Scenario {
    /// The extremes of one step. None if the lengths are not buckets or quantiles, or if the
    /// settings refuse either end.
    pub fn extremes(&self, step: u64) -> Option<Extremes> {
        let [least, most] = self.lengths.extremes()?.map(|lengths| {
            let scenario = Self { lengths, ..self.clone() };
            Some((scenario.input_flops().ok()?, scenario.step(step).ok()?))
        });
        let ends = [&least?, &most?];
        Some(Extremes {
            input_train_flops: ends.map(|(input, _)| input.train_flops),
            train_flops: ends.map(|(_, step)| step.flops.train_flops),
            step_cost: ends.map(|(_, step)| step.figures.step_cost),
            idle_share: ends.map(|(_, step)| step.figures.idle_share),
            fill: ends.map(|(_, step)| step.figures.fill),
            step_seconds: ends.map(|(_, step)| step.figures.step_seconds),
        })
    }
}

impl Extremes {
    /// The main ones in a sentence.
    pub fn describe(&self) -> String {
        let [[least, most], [shortest, longest]] =
            [self.train_flops, self.step_cost].map(|ends| ends.map(|end| flops(end.to_f64())));
        let [one, other] = self.idle_share.map(percent);
        format!(
            "The input allows this step {least} to {most}, with a critical path of {shortest} to {longest} \
             and ranks idle {one} and {other} at those two ends."
        )
    }
}
