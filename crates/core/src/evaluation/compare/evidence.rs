//! How a proxy ranks the bins that it made itself.

use serde::{Deserialize, Serialize};

use crate::cost::{BalanceBy, ScoreBy, femtoseconds};
use crate::count::Count;
use crate::evaluation::planning::{Planned, Planner};

/// About the most bins that are kept for the scatter, and that are searched in one step for a pair.
const KEPT: usize = 400;
const LENGTHS_SHOWN: usize = 24;

/// A proxy's value for some bins, beside their cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// How many bins there were.
    pub all_bins: u64,
    /// All of them, or some hundreds spread evenly over the steps.
    pub bins: Vec<BinCosts>,
    /// The clearest case of two bins of one step that the proxy puts in the wrong order.
    pub misranked: Option<Misranked>,
}

/// One bin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BinCosts {
    /// Its step, from 0.
    pub step: u64,
    /// How many sequences it has.
    pub sequences: u64,
    /// Their tokens.
    pub tokens: u64,
    /// What the proxy takes it to cost, in the proxy's own unit.
    pub proxy: f64,
    /// What it is scored at.
    pub cost: Count,
    /// What it takes on one stage, if plans are judged by the estimated time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}

/// The proxy takes the first bin to cost more than the second, and it costs less.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Misranked {
    /// The two.
    pub bins: [BinCosts; 2],
    /// The lengths in each, longest first, up to 24.
    pub lengths: [Vec<u32>; 2],
}

impl Evidence {
    pub(super) fn note(&mut self, planner: &Planner, planned: &Planned, steps: u64) {
        let all: Vec<&[u32]> = planned.bins().collect();
        let some: Vec<_> = all
            .iter()
            .step_by(all.len().div_ceil(KEPT).max(1))
            .map(|bin| planned.batch.fitted.row(bin))
            .collect();
        let anchor = planner.scenario.settings.hardware.time_scale();
        let costs = |row: &Vec<crate::lengths::Sample>| BinCosts {
            step: planned.batch.index,
            sequences: row.len() as u64,
            tokens: row.iter().map(|sample| u64::from(sample.tokens)).sum(),
            proxy: planner.estimate.unscaled_row(row),
            cost: planner.scored.row(row).amount(),
            seconds: planner
                .estimator
                .as_ref()
                .map(|estimator| estimator.micro_batch(row).seconds() * anchor),
        };
        let bins: Vec<BinCosts> = some.iter().map(costs).collect();

        let points: Vec<Point> = bins.iter().map(BinCosts::point).collect();
        let mut clearest = self
            .misranked
            .as_ref()
            .map_or(1.0, |pair| wrongness(pair.bins[0].point(), pair.bins[1].point()));
        let mut found = None;
        for (over, &one) in points.iter().enumerate() {
            for (under, &other) in points
                .iter()
                .enumerate()
                .filter(|(_, other)| other.proxy < one.proxy && other.cost > one.cost)
            {
                if wrongness(one, other) > clearest {
                    (clearest, found) = (wrongness(one, other), Some([over, under]));
                }
            }
        }
        let longest = |place: usize| {
            let mut lengths: Vec<u32> = some[place].iter().map(|sample| sample.tokens).collect();
            crate::order::sort(&mut lengths, |one, other| other.cmp(one));
            lengths.truncate(LENGTHS_SHOWN);
            lengths
        };
        let pair = found.map(|pair| Misranked {
            bins: pair.map(|place| bins[place].clone()),
            lengths: pair.map(longest),
        });
        self.misranked = pair.or(self.misranked.take());

        // The offset moves on from step to step, so that no one slot is always the one that is kept.
        let stride = (bins.len() * steps as usize).div_ceil(KEPT).max(1);
        self.bins
            .extend(bins.into_iter().skip(planned.batch.index as usize % stride).step_by(stride));
        self.all_bins += all.len() as u64;
    }
}

#[derive(Clone, Copy)]
struct Point {
    proxy: f64,
    cost: f64,
}

impl BinCosts {
    /// What it is judged at: its cost, or its estimated time in femtoseconds.
    #[doc(hidden)]
    pub fn judged(&self) -> Count {
        self.seconds.map_or(self.cost, femtoseconds)
    }

    fn point(&self) -> Point {
        Point { proxy: self.proxy, cost: self.judged().to_f64() }
    }
}

/// The lesser of the two ratios, so that a pair is clear only if both are.
fn wrongness(over: Point, under: Point) -> f64 {
    (over.proxy / under.proxy).min(under.cost / over.cost)
}

impl super::Verdict {
    /// The unit of [`BinCosts::judged`] in its evidence.
    #[doc(hidden)]
    pub fn judged_in(&self) -> ScoreBy {
        if self.judged_by == BalanceBy::Estimate { ScoreBy::Time } else { self.scored_by }
    }
}
