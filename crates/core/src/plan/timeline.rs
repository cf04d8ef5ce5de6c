//! When each micro-batch runs. Time is measured in cost, as if every FLOP took equally long.

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::count::Count;
use crate::formula::Term;

choice! {
    /// When ranks wait for each other.
    #[derive(Default)]
    pub enum SyncModel {
        #[default]
        Microbatch = "microbatch", "Each micro-batch (FSDP / ZeRO-3)",
            "Every pass gathers weights or reduces gradients, so each micro-batch lasts as long as its costliest bin.";
        Step = "step", "Once a step (DDP no_sync / ZeRO-1)",
            "Ranks meet only to reduce gradients, so the step lasts as long as the busiest rank.";
    }
}

impl SyncModel {
    /// The other model of waiting.
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::Step { Self::Microbatch } else { Self::Step }
    }

    /// How to end “ranks wait …”.
    pub fn when(self) -> &'static str {
        if self == Self::Step { "once a step" } else { "at each micro-batch" }
    }
}

/// A figure under both models of when ranks wait.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BySync<T> {
    /// When they wait at each micro-batch.
    pub microbatch: T,
    /// When they wait once a step.
    pub step: T,
}

impl<T> BySync<T> {
    /// The figure under `sync`.
    pub fn get(&self, sync: SyncModel) -> &T {
        match sync {
            SyncModel::Microbatch => &self.microbatch,
            SyncModel::Step => &self.step,
        }
    }

    pub(crate) fn from_fn(figure: impl Fn(SyncModel) -> T) -> Self {
        Self { microbatch: figure(SyncModel::Microbatch), step: figure(SyncModel::Step) }
    }
}

/// Rank → micro-batch.
pub(crate) struct Timeline(pub(crate) Vec<Vec<Load>>);

/// Ordered by cost, and a bin comes above a filler that costs as much.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Load {
    pub(crate) cost: Count,
    /// Its cost again, unless it is a filler.
    pub(crate) trained: Count,
}

impl Load {
    pub(crate) fn trained(cost: Count) -> Self {
        Self { cost, trained: cost }
    }
}

impl Timeline {
    /// The cost of all bins, fillers aside.
    pub(crate) fn work(&self) -> Count {
        self.0.iter().flatten().map(|load| load.trained).sum()
    }

    pub(crate) fn rank_costs(&self) -> Vec<Count> {
        self.0.iter().map(|rank| rank.iter().map(|load| load.cost).sum()).collect()
    }

    /// The rank that runs the most of the critical path.
    pub(crate) fn slowest_rank(&self, sync: SyncModel) -> usize {
        let mut shares = vec![Count::ZERO; self.0.len()];
        for (rank, cost) in self.path(sync) {
            shares[rank] += cost;
        }
        first_greatest(shares.into_iter()).0
    }

    /// Rank → micro-batch → when it starts.
    pub(crate) fn starts(&self, sync: SyncModel) -> Vec<Vec<Count>> {
        match sync {
            SyncModel::Microbatch => {
                vec![running(self.path(sync).into_iter().map(|(_, cost)| cost)); self.0.len()]
            }
            SyncModel::Step => {
                self.0.iter().map(|rank| running(rank.iter().map(|load| load.cost))).collect()
            }
        }
    }

    /// What lies on the critical path. The terms add up to the step's cost.
    pub(crate) fn critical_path(&self, sync: SyncModel, unit: &'static str) -> Vec<Term> {
        /// More would make a formula too long to read.
        const NAMED: usize = 16;
        let path = self.path(sync);
        let (named, rest) = path.split_at(path.len().min(NAMED));
        let term = |label: String, cost: Count| Term::new(label).times(cost, unit);
        let named = named.iter().zip(1..);
        let mut terms: Vec<Term> = named
            .map(|(&(rank, cost), slot)| term(format!("Micro-batch {slot}, on rank {rank}"), cost))
            .collect();
        if !rest.is_empty() {
            terms.push(term(
                "The later micro-batches".into(),
                rest.iter().map(|&(_, cost)| cost).sum(),
            ));
        }
        terms
    }

    pub(crate) fn step_cost(&self, sync: SyncModel) -> Count {
        self.path(sync).into_iter().map(|(_, cost)| cost).sum()
    }

    /// For each micro-batch, the rank that the others wait for, and its cost there.
    fn path(&self, sync: SyncModel) -> Vec<(usize, Count)> {
        let whole = |rank: &Vec<Load>| Load {
            cost: rank.iter().map(|load| load.cost).sum(),
            trained: rank.iter().map(|load| load.trained).sum(),
        };
        let busiest = first_greatest(self.0.iter().map(whole)).0;
        let waited_for = |slot: usize| match sync {
            SyncModel::Microbatch => first_greatest(self.0.iter().map(|rank| rank[slot])).0,
            SyncModel::Step => busiest,
        };
        let slots = 0..self.0[busiest].len();
        slots
            .map(|slot| (waited_for(slot), slot))
            .map(|(rank, slot)| (rank, self.0[rank][slot].cost))
            .collect()
    }
}

fn first_greatest<T: Ord + Copy + Default>(values: impl Iterator<Item = T>) -> (usize, T) {
    values.enumerate().min_by_key(|&(_, value)| std::cmp::Reverse(value)).unwrap_or_default()
}

/// The sum of all the costs before each one.
fn running(costs: impl Iterator<Item = Count>) -> Vec<Count> {
    costs.scan(Count::ZERO, |sum, cost| Some(std::mem::replace(sum, *sum + cost))).collect()
}
