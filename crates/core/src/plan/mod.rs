//! Samples to bins, bins to ranks, and ranks to a schedule. Sees tokens and costs, never a model.

pub(crate) mod bounds;
mod first_fit;
mod fit;
mod karmarkar_karp;
mod overlong;
mod packers;
mod schedule;
mod split;
mod strategies;
mod swaps;
mod sync;

use std::collections::BTreeSet;

pub(crate) use flopsheet_solver::{Bin, Grid};
use flopsheet_solver::{Effort, Group, Pattern, Sorted};

pub(crate) use self::fit::{Fit, Fitted, Kept};
pub use self::overlong::{Overlong, OverlongReport};
pub use self::packers::Packer;
pub(crate) use self::packers::{Dealing, OnCounts, Pieces};
pub(crate) use self::schedule::{Schedule, Unscheduled};
pub(crate) use self::strategies::Estimate;
pub(crate) use self::strategies::Habits;
pub use self::strategies::Strategy;
pub use self::sync::{BySync, SyncModel};
use crate::count::{CostUnit, Count};
use crate::display::counted;

/// One step, as a strategy sees it. It has samples, and each fits the capacity.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) tokens: &'a [u32],
    pub(crate) capacity: u32,
    pub(crate) ranks: usize,
    /// How many each rank is to run, for the strategies that can be told.
    pub(crate) micro_batches: Option<usize>,
    /// The optimizer updates of the step, for the strategies that have several.
    pub(crate) mini_batches: usize,
    pub(crate) sync: SyncModel,
    /// What the strategy takes each sample to cost.
    pub(crate) weights: &'a [u128],
    /// The unit of every cost here. They are bare integers, for the strategies' inner loops.
    pub(crate) unit: CostUnit,
    /// Where it takes a bin to cost more than its samples do.
    pub(crate) rows: Option<RowCost<'a>>,
    /// Whether those are its own estimate, and not one that the user put in its place.
    pub(crate) is_own: bool,
    /// How long Flopsheet's own planner searches.
    pub(crate) effort: Effort,
    /// Another strategy's plan of the same step, if that is worth asking for.
    pub(crate) plan_of: &'a dyn Fn(Strategy) -> Option<Layout>,
    /// Where plans are judged by their estimated time.
    pub(crate) seconds: Option<Seconds<'a>>,
}

pub(crate) type BinSeconds<'a> = &'a dyn Fn(&[u32]) -> f64;

/// What a plan takes, with all that a sum over its samples leaves out.
#[derive(Clone, Copy)]
pub(crate) struct Seconds<'a> {
    /// Of the step, in the better of its own order and verl's. It is infinite if the plan cannot run.
    pub(crate) of_plan: &'a dyn Fn(&Grid) -> f64,
    /// Of one bin, where the order of its samples matters.
    pub(crate) of_bin: Option<BinSeconds<'a>>,
    /// The least number of micro-batches from this one up that the pipeline's schedule runs.
    pub(crate) runnable: &'a dyn Fn(usize) -> usize,
    /// Whether there is a pipeline, whose bubble shrinks with its micro-batches.
    pub(crate) has_stages: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct RowCost<'a> {
    pub(crate) whole: &'a dyn Fn(&[u32]) -> u128,
    /// The part of that which follows from the bin's tokens alone.
    pub(crate) by_tokens: &'a dyn Fn(u32) -> u128,
    /// What each sample adds to the rest.
    pub(crate) added: &'a [u128],
}

impl Problem<'_> {
    fn estimate(&self, bin: &[u32]) -> u128 {
        match self.rows {
            Some(rows) => (rows.whole)(bin),
            None => bin.iter().map(|&sample| self.weights[sample as usize]).sum(),
        }
    }

    #[inline(always)]
    fn added_by(&self, sample: u32) -> u128 {
        self.rows.map_or(self.weights, |rows| rows.added)[sample as usize]
    }

    fn step_cost(&self, grid: &Grid, sync: SyncModel) -> Count {
        let costed = |bin: &Bin| Unscheduled {
            cost: self.unit.of(self.estimate(bin)),
            is_filler: bin.is_empty(),
        };
        let plan: Vec<Vec<_>> = grid.iter().map(|rank| rank.iter().map(costed).collect()).collect();
        Schedule::new(&plan, self.unit, sync).step_cost().amount()
    }

    fn tokens_in(&self, bin: &[u32]) -> u64 {
        bin.iter().map(|&sample| u64::from(self.tokens[sample as usize])).sum()
    }

    fn tokens_of(&self, samples: &[u32]) -> Vec<u32> {
        samples.iter().map(|&sample| self.tokens[sample as usize]).collect()
    }

    fn weights_of(&self, samples: &[u32]) -> Vec<u128> {
        samples.iter().map(|&sample| self.weights[sample as usize]).collect()
    }

    fn fits(&self, bin: &[u32]) -> bool {
        self.tokens_in(bin) <= self.capacity.into()
    }

    /// `samples`, longest first. Ties keep their order.
    fn longest_first(&self, samples: &[u32]) -> Bin {
        let keys: Vec<u128> = samples.iter().map(|&one| self.tokens[one as usize].into()).collect();
        descending(&keys).into_iter().map(|place| samples[place as usize]).collect()
    }

    fn all(&self) -> Bin {
        (0..self.tokens.len() as u32).collect()
    }

    fn require_equal_counts(&self) -> Result<(), Refusal> {
        if self.tokens.len().is_multiple_of(self.ranks) {
            return Ok(());
        }
        Err(format!(
            "It gives every rank equally many sequences, and {} cannot be divided among {}.",
            counted(self.tokens.len() as u64, "sequence"),
            counted(self.ranks as u64, "rank")
        ))
    }
}

/// Why a strategy has no plan for a step, in a sentence.
pub(crate) type Refusal = String;

/// What a rank runs in one micro-batch.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub(crate) bin: Bin,
    /// Runs only to keep the ranks in step. Its bin is a copy, or empty, and trains nothing.
    pub(crate) filler: bool,
}

impl Slot {
    pub(crate) const EMPTY: Self = Self { bin: Bin::new(), filler: true };

    /// Its bin, or an empty one if it is a filler.
    pub(crate) fn trained(self) -> Bin {
        if self.filler { Bin::new() } else { self.bin }
    }
}

/// Rank → micro-batch. Every rank has equally many.
pub(crate) type Layout = Vec<Vec<Slot>>;

/// The one ordered collection of all strategies, so that the page downloads one: a key, and a
/// number that settles ties.
type Queue = BTreeSet<(u128, usize)>;

/// An empty bin is a filler.
pub(crate) fn layout(grid: Grid) -> Layout {
    let slot = |bin: Bin| Slot { filler: bin.is_empty(), bin };
    grid.into_iter().map(|rank| rank.into_iter().map(slot).collect()).collect()
}

/// Bin i goes to rank i mod `ranks`. Ranks that are left short get fillers.
pub(crate) fn round_robin(bins: Vec<Bin>, ranks: usize) -> Layout {
    let mut grid = vec![vec![Bin::new(); bins.len().div_ceil(ranks)]; ranks];
    for (number, bin) in bins.into_iter().enumerate() {
        grid[number % ranks][number / ranks] = bin;
    }
    layout(grid)
}

/// Packs a list with a packer that works on counts.
fn on_counts(tokens: &[u32], pack: &dyn Fn(&[Group]) -> Vec<Pattern>) -> Vec<Bin> {
    let sorted = Sorted::new(tokens);
    sorted.assign(&pack(&sorted.groups))
}

/// The places of `keys`, greatest first. Ties keep their order.
fn descending(keys: &[u128]) -> Vec<u32> {
    let places = crate::order::places(keys.len(), &|one, other| keys[other].cmp(&keys[one]));
    places.into_iter().map(|place| place as u32).collect()
}
