//! One planned step, as reports give it.

use serde::{Deserialize, Serialize, Serializer};

use super::scoring::Working;
use super::{Faults, StepTime};
use crate::cost::{Flops, ScoreBy};
use crate::count::Count;
use crate::formula::Formula;
use crate::memory::StepMemory;
use crate::parallel::Shard;
use crate::plan::{BySync, SyncModel};

/// One optimizer step: its plan, and what that costs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Its figures.
    #[serde(flatten)]
    pub figures: StepFigures,
    /// Why the strategy has no plan for it. It then has no micro-batches, and costs nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// Where its FLOPs go. Fillers are left out.
    pub flops: Flops,
    /// The cost of each rank, fillers included.
    pub rank_costs: Vec<Count>,
    /// Rank → micro-batch. In JSON each is its input indices, and a filler is `[]`.
    pub ranks: Vec<Vec<MicroBatch>>,
    /// Rank → micro-batch → the tokens of each sequence there, after any cut.
    pub lengths: Vec<Vec<Vec<u32>>>,
    /// With context parallelism: rank → micro-batch → shard.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<Vec<Vec<Shard>>>,
    /// The input indices of the sequences that were dropped, for their length or by the strategy.
    pub dropped: Vec<u32>,
    #[serde(skip)]
    pub(super) working: Working,
}

/// The figures of one step. Costs are exact forward FLOPs, unless `scored_by` says otherwise.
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
    /// The rules that its plan breaks.
    #[serde(default)]
    pub faults: Faults,
    /// The share of the bins' room that tokens take.
    pub fill: f64,
    /// The share of its training FLOPs spent on padding, or on attention between sequences.
    pub wasted_share: f64,
    /// The unit of its costs.
    #[serde(default)]
    pub scored_by: ScoreBy,
    /// When ranks wait, for the next four figures.
    pub sync: SyncModel,
    /// The cost on the critical path.
    pub step_cost: Count,
    /// No plan that keeps every sequence within capacity costs less.
    pub lower_bound: Count,
    /// The lower bound for plans of this many micro-batches per rank.
    #[serde(default)]
    pub lower_bound_at_this_count: Count,
    /// The share of all ranks' time that is spent waiting or on fillers.
    pub idle_share: f64,
    /// Those four under both models of waiting.
    pub by_sync: BySync<Waiting>,
    /// The share of `step_cost` that lies above `lower_bound`.
    pub most_saving: f64,
    /// The rank that the others wait for longest: it runs the most of the critical path.
    pub slowest_rank: u32,
    /// The cost of the most expensive sequence.
    pub costliest_sequence_cost: Count,
    /// How many sequences cost that much.
    #[serde(default)]
    pub costliest_sequences: u64,
    /// How long it takes: as `time` says, or with no device at the hardware's assumed share of the peak.
    pub step_seconds: f64,
    /// With a device.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<StepTime>,
    /// With a device and a config, unless the step has no tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<StepMemory>,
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
    #[serde(default)]
    pub lower_bound_at_this_count: Count,
    /// As in [`StepFigures`].
    pub idle_share: f64,
}

/// What one rank runs in one pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MicroBatch {
    /// Its sequences. A filler has none.
    pub sequences: Vec<Placed>,
    /// Its cost, with any padding and attention between sequences.
    pub cost: Count,
    /// When it starts, as cost on the critical path.
    pub start: Count,
}

/// A sequence, or a piece of one, in a bin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placed {
    /// Its row in a list, or its place in the step's draw from a histogram.
    pub index: u32,
    /// Its tokens.
    pub tokens: u32,
    /// More room that it takes.
    pub padding: u32,
    /// How many of its tokens are diffusion tokens.
    pub diffusion: u32,
    /// Its own cost, without padding.
    pub cost: Count,
}

impl Step {
    /// Its `index`, `ranks`, `lengths` and `dropped`.
    pub fn plan_to_json(&self) -> String {
        let indices = |bin: &MicroBatch| bin.sequences.iter().map(|placed| placed.index).collect();
        let ranks: Vec<Vec<Vec<u32>>> =
            self.ranks.iter().map(|rank| rank.iter().map(indices).collect()).collect();
        // Rust writes lists of whole numbers just as JSON does.
        let Self { lengths, dropped, .. } = self;
        format!(
            r#"{{"index": {}, "ranks": {ranks:?}, "lengths": {lengths:?}, "dropped": {dropped:?}}}"#,
            self.figures.index
        )
    }

    /// The working behind its figures and its FLOPs.
    pub fn formulas(&self) -> Vec<Formula> {
        self.working.formulas(&self.figures, &self.flops)
    }
}

impl Serialize for MicroBatch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.sequences.iter().map(|placed| placed.index))
    }
}
