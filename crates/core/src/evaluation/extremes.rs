//! How far figures can move when only buckets or quantiles of the lengths are known.

use serde::{Deserialize, Serialize};

use crate::cost::ScoreBy;
use crate::count::Count;
use crate::display::{flops, percent};
use crate::job::Scenario;
use crate::lengths::Ends;

/// Each figure's lowest and highest value among three sets of lengths: the cheapest that fit the
/// input, the most expensive, and those that stand for it. The FLOPs of the whole input cannot lie
/// outside their range. A step's figures can, since it is drawn and packed from them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extremes {
    /// The training FLOPs of the whole input.
    pub input_train_flops: [Count; 2],
    /// The training FLOPs of the step.
    pub train_flops: [Count; 2],
    /// Its critical path.
    pub step_cost: [Count; 2],
    /// The unit of that.
    #[serde(default)]
    pub scored_by: ScoreBy,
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
        let Ends { least, most } = self.lengths.extremes()?;
        let figures = [least, self.lengths.clone(), most].map(|lengths| {
            let scenario = Self { lengths, ..self.clone() };
            Some((
                scenario.input_flops().ok()?,
                scenario.step(step).ok().filter(|step| step.refused.is_none())?,
            ))
        });
        let [least, likeliest, most] = &figures;
        let all = [least.as_ref()?, likeliest.as_ref()?, most.as_ref()?];
        Some(Extremes {
            input_train_flops: ends(all.map(|(input, _)| input.train_flops)),
            train_flops: ends(all.map(|(_, step)| step.flops.train_flops)),
            step_cost: ends(all.map(|(_, step)| step.figures.step_cost)),
            scored_by: self.settings.score_by,
            idle_share: ends(all.map(|(_, step)| step.figures.idle_share)),
            fill: ends(all.map(|(_, step)| step.figures.fill)),
            step_seconds: ends(all.map(|(_, step)| step.figures.step_seconds)),
        })
    }
}

fn ends<T: Copy + PartialOrd>(values: [T; 3]) -> [T; 2] {
    values.into_iter().fold([values[0]; 2], |[low, high], value| {
        [if value < low { value } else { low }, if value > high { value } else { high }]
    })
}

impl Extremes {
    /// The main ones in a sentence.
    pub fn describe(&self) -> String {
        let [least, most] = self.train_flops.map(|end| flops(end.to_f64()));
        let [shortest, longest] = self.step_cost.map(|end| self.scored_by.show(end.to_f64()));
        let [one, other] = self.idle_share.map(percent);
        format!(
            "Over the lengths that fit the input, this step takes {least} to {most}, with a critical path of {shortest} to {longest} \
             and ranks idle {one} to {other}."
        )
    }
}
