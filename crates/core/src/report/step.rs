//! One planned step, as reports give it.

use serde::{Deserialize, Serialize, Serializer};

use super::scoring::Working;
use crate::cost::Flops;
use crate::{BySync, Count, Formula, SyncModel};

/// One optimizer step: its plan, and what that costs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Its figures.
    #[serde(flatten)]
    pub figures: StepFigures,
    /// Where its FLOPs go. Fillers are left out.
    pub flops: Flops,
    /// The forward FLOPs of each rank, fillers included.
    pub rank_costs: Vec<Count>,
    /// Rank → micro-batch. In JSON each is its input indices, and a filler is `[]`.
    pub ranks: Vec<Vec<MicroBatch>>,
    /// Rank → micro-batch → the tokens of each sequence there, after any cut.
    pub lengths: Vec<Vec<Vec<u32>>>,
    /// The input indices of the sequences that were dropped.
    pub dropped: Vec<u32>,
    #[serde(skip)]
    pub(super) working: Working,
}

/// The figures of one step. Costs are exact forward FLOPs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepFigures {
    /// Its place among the steps, from 0.
    pub index: u64,
    /// Whether the data ran out before it had a whole batch.
    pub short: bool,
    /// The sequences in its bins. Each piece of a split one counts.
    pub sequences: u64,
    /// The tokens in its bins.
    pub tokens: Count,
    /// The longest of those sequences.
    pub longest: u32,
    /// Its bins, fillers aside.
    pub bins: u64,
    /// Micro-batches that run only to keep the ranks in step.
    pub fillers: u64,
    /// Micro-batches on each rank.
    pub micro_batches: u64,
    /// The share of the bins' room that tokens take.
    pub fill: f64,
    /// The share of its training FLOPs spent on padding, or on attention between sequences.
    pub wasted_share: f64,
    /// When ranks wait, for the next three figures.
    pub sync: SyncModel,
    /// The cost on the critical path.
    pub step_cost: Count,
    /// No plan that keeps every sequence within capacity costs less.
    pub lower_bound: Count,
    /// The share of all ranks' time that is spent waiting or on fillers.
    pub idle_share: f64,
    /// Those three under both models of waiting.
    pub by_sync: BySync<Waiting>,
    /// The share of `step_cost` that lies above `lower_bound`.
    pub most_saving: f64,
    /// The rank that the others wait for longest: it runs the most of the critical path.
    pub slowest_rank: u32,
    /// The cost of the costliest sequence.
    pub costliest_sequence_cost: Count,
    /// How long all passes take on the critical path, at the hardware's assumed speed.
    pub step_seconds: f64,
}

/// A step's cost under one model of waiting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waiting {
    /// As in [`StepFigures`].
    pub step_cost: Count,
    /// As in [`StepFigures`].
    pub lower_bound: Count,
    /// As in [`StepFigures`].
    pub idle_share: f64,
}

/// What one rank runs in one pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MicroBatch {
    /// Its sequences. A filler has none.
    pub sequences: Vec<Placed>,
    /// Its forward FLOPs, with any padding and attention between sequences.
    pub cost: Count,
    /// When it starts, in forward FLOPs on the critical path.
    pub start: Count,
}

/// A sequence, or a piece of one, in a bin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placed {
    /// Its row in a list, or its place in the step's draw from a histogram.
    pub index: u32,
    /// The room that it takes.
    pub tokens: u32,
    /// How many of those are diffusion tokens.
    pub diffusion: u32,
    /// Its own forward FLOPs.
    pub cost: Count,
}

impl Step {
    /// The working behind its figures and its FLOPs.
    pub fn formulas(&self) -> Vec<Formula> {
        self.working.formulas()
    }
}

impl Serialize for MicroBatch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.sequences.iter().map(|placed| placed.index))
    }
}
