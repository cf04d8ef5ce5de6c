//! When each micro-batch runs. Time is measured in cost, as if every FLOP took equally long.

use serde::{Deserialize, Serialize};

use crate::Count;
use crate::choice::choice;
use crate::formula::{Term, total};

choice! {
    /// When ranks wait for each other.
    #[derive(Default)]
    pub enum SyncModel {
        #[default]
        Microbatch = "microbatch", "Each micro-batch (FSDP / ZeRO-3)",
            "Every pass gathers weights or reduces gradients, so each micro-batch lasts as long as its dearest bin.";
        Step = "step", "Once a step (DDP no_sync / ZeRO-1)",
            "Ranks meet only to reduce gradients, so the step lasts as long as the busiest rank.";
    }
}

/// A figure under both models of when ranks wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

/// The cost of each rank's micro-batches, in order.
pub(crate) struct Timeline(pub(crate) Vec<Vec<Count>>);

impl Timeline {
    pub(crate) fn rank_costs(&self) -> Vec<Count> {
        self.0.iter().map(|rank| rank.iter().copied().sum()).collect()
    }

    /// The lowest-numbered rank with the most work.
    pub(crate) fn busiest_rank(&self) -> usize {
        first_greatest(self.rank_costs().into_iter()).0
    }

    /// Rank → micro-batch → when it starts.
    pub(crate) fn starts(&self, sync: SyncModel) -> Vec<Vec<Count>> {
        match sync {
            SyncModel::Microbatch => {
                vec![running(self.dearest().map(|(_, cost)| cost)); self.0.len()]
            }
            SyncModel::Step => self.0.iter().map(|rank| running(rank.iter().copied())).collect(),
        }
    }

    /// What lies on the critical path. The terms add up to the step's cost.
    pub(crate) fn critical_path(&self, sync: SyncModel) -> Vec<Term> {
        /// More would make a formula too long to read.
        const NAMED: usize = 16;
        let path: Vec<(usize, Count)> = match sync {
            SyncModel::Microbatch => self.dearest().collect(),
            SyncModel::Step => {
                let rank = self.busiest_rank();
                self.0[rank].iter().map(|&cost| (rank, cost)).collect()
            }
        };
        let (named, rest) = path.split_at(path.len().min(NAMED));
        let term = |label: String, cost: Count| Term::new(label).times(cost, "FLOPs");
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
        total(&self.critical_path(sync))
    }

    /// For each micro-batch, the rank with the dearest bin, and its cost.
    fn dearest(&self) -> impl Iterator<Item = (usize, Count)> {
        let slots = self.0.first().map_or(0, Vec::len);
        (0..slots).map(|slot| first_greatest(self.0.iter().map(|rank| rank[slot])))
    }
}

fn first_greatest(costs: impl Iterator<Item = Count>) -> (usize, Count) {
    costs.enumerate().min_by_key(|&(_, cost)| std::cmp::Reverse(cost)).unwrap_or_default()
}

/// The sum of all the costs before each one.
fn running(costs: impl Iterator<Item = Count>) -> Vec<Count> {
    costs.scan(Count::ZERO, |sum, cost| Some(std::mem::replace(sum, *sum + cost))).collect()
}
