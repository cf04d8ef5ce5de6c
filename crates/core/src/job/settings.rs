//! A scenario's settings. Their names and defaults are part of the link format and never change.

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::cost::{BalanceBy, CustomCost, ScoreBy, Training};
use crate::error::{Error, Field, Result};
use crate::lengths::Lengths;
use crate::limits::{self, within};
use crate::plan::{Fit, OnCounts, Overlong, OverlongReport, Packer, Strategy, SyncModel};

/// How steps are made, dealt and run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Tokens in one micro-batch of one rank.
    pub capacity: u32,
    /// Data-parallel replicas.
    pub ranks: u32,
    /// GPUs in one replica: tensor × context × pipeline parallel.
    #[serde(default = "one")]
    pub gpus_per_rank: u32,
    /// Sequences in a step. None makes all of them one step.
    #[serde(default)]
    pub batch: Option<u64>,
    /// Shuffles a histogram. A list keeps its order.
    #[serde(default)]
    pub seed: u64,
    /// The most steps to plan. None plans a whole epoch.
    #[serde(default = "sampled_steps")]
    pub steps: Option<u64>,
    /// What becomes of a sequence above the capacity.
    #[serde(default)]
    pub overlong: Overlong,
    /// Whose pipeline makes the plan.
    #[serde(default)]
    pub strategy: Strategy,
    /// What that pipeline evens out.
    #[serde(default)]
    pub balance_by: BalanceBy,
    /// When ranks wait.
    #[serde(default)]
    pub sync: SyncModel,
    /// How the model is trained.
    #[serde(default)]
    pub training: Training,
    /// What turns FLOPs into seconds.
    #[serde(default)]
    pub hardware: Hardware,
    /// As in [`Packing`].
    #[serde(default)]
    pub max_length: Option<u32>,
    /// As in [`Packing`].
    #[serde(default = "one")]
    pub pad_multiple: u32,
    /// How many each rank runs, when packing first and for the strategies that can be told.
    #[serde(default)]
    pub micro_batches: Option<u32>,
    /// Makes steps the fine-tuning way, with no strategy: pack all, shuffle the bins, deal them.
    #[serde(default)]
    pub pack_first: bool,
    /// What packs first.
    #[serde(default)]
    pub packer: Packer,
    /// As in [`Packing`], when packing first.
    #[serde(default)]
    pub buffer: Option<u32>,
    /// The user's own coefficients, to balance by.
    #[serde(default)]
    pub custom_cost: Option<CustomCost>,
    /// What plans are scored by.
    #[serde(default)]
    pub score_by: ScoreBy,
}

/// The assumed speed of one GPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Hardware {
    /// Its dense peak. The default is that of an H100 SXM in BF16.
    pub peak_tflops: f64,
    /// How much of that it reaches while it is not waiting.
    pub percent_of_peak: f64,
}

impl Default for Hardware {
    fn default() -> Self {
        Self { peak_tflops: 989.0, percent_of_peak: 40.0 }
    }
}

/// How a whole input is packed, with no thought for steps or ranks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Packing {
    /// Tokens in one bin.
    pub capacity: u32,
    /// What becomes of a sequence above the capacity.
    #[serde(default)]
    pub overlong: Overlong,
    /// How bins are filled.
    #[serde(default)]
    pub packer: Packer,
    /// A limit on a sequence's length that is below the capacity.
    #[serde(default)]
    pub max_length: Option<u32>,
    /// Each sequence is padded to a multiple of this, but never past the capacity. Chunking pads none.
    #[serde(default = "one")]
    pub pad_multiple: u32,
    /// How many sequences the packer sees at a time. None shows it all of them.
    #[serde(default)]
    pub buffer: Option<u32>,
    /// Shuffles a histogram, for a packer that depends on the order.
    #[serde(default)]
    pub seed: u64,
}

impl Packing {
    /// With the default for everything else.
    pub fn new(capacity: u32) -> Self {
        Settings::new(capacity, 1).packing()
    }

    /// What the capacity does to `lengths`.
    ///
    /// # Errors
    /// When the capacity is out of range, or a sequence above it is refused.
    pub fn overlong(&self, lengths: &Lengths) -> Result<OverlongReport> {
        self.check()?;
        self.fit().assess(&lengths.table)
    }

    pub(crate) fn fit(&self) -> Fit {
        let Self { overlong, capacity, pad_multiple: multiple, .. } = *self;
        Fit {
            overlong,
            limit: self.max_length.unwrap_or(capacity).min(capacity),
            capacity,
            multiple,
        }
    }

    /// None where the order of the sequences matters.
    pub(crate) fn on_counts(&self) -> Option<OnCounts> {
        self.packer.on_counts().filter(|_| self.buffer.is_none())
    }

    fn check(&self) -> Result<()> {
        let tokens =
            |field, name, value: u32| within(field, name, value.into(), 1, limits::TOKENS.into());
        tokens(Field::Capacity, "The capacity", self.capacity)?;
        tokens(Field::MaxLength, "The max length", self.max_length.unwrap_or(1))?;
        tokens(Field::PadMultiple, "The multiple", self.pad_multiple)?;
        within(
            Field::Buffer,
            "The buffer",
            self.buffer.unwrap_or(1).into(),
            1,
            limits::STEP_SEQUENCES,
        )?;
        within(Field::Seed, "The seed", self.seed, 0, limits::SEED)
    }
}

impl Settings {
    /// With the default for everything else.
    pub fn new(capacity: u32, ranks: u32) -> Self {
        Self {
            capacity,
            ranks,
            gpus_per_rank: one(),
            batch: None,
            seed: 0,
            steps: sampled_steps(),
            overlong: Overlong::default(),
            strategy: Strategy::default(),
            balance_by: BalanceBy::default(),
            sync: SyncModel::default(),
            training: Training::default(),
            hardware: Hardware::default(),
            max_length: None,
            pad_multiple: one(),
            micro_batches: None,
            pack_first: false,
            packer: Packer::default(),
            buffer: None,
            custom_cost: None,
            score_by: ScoreBy::default(),
        }
    }

    /// Whether `balance_by` makes any difference.
    pub fn uses_cost_model(&self) -> bool {
        !self.pack_first && self.strategy.has_cost_model()
    }

    /// Whether `micro_batches` may be given.
    pub fn takes_micro_batches(&self) -> bool {
        self.pack_first || self.strategy.takes_micro_batches()
    }

    /// What makes the plans, as in `verl` or `Packed first: next fit`.
    pub fn planner(&self) -> String {
        match self.pack_first {
            true => format!("Packed first: {}", self.packer.name()),
            false => self.strategy.label().into(),
        }
    }

    /// Those of them that say how a whole input is packed.
    pub fn packing(&self) -> Packing {
        let Self { capacity, overlong, packer, max_length, pad_multiple, buffer, seed, .. } = *self;
        Packing { capacity, overlong, packer, max_length, pad_multiple, buffer, seed }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.packing().check()?;
        within(Field::Ranks, "The number of ranks", self.ranks.into(), 1, limits::RANKS.into())?;
        let gpus = self.gpus_per_rank.into();
        within(
            Field::GpusPerRank,
            "The number of GPUs a rank",
            gpus,
            1,
            limits::GPUS_PER_RANK.into(),
        )?;
        let batch = self.batch.unwrap_or(1);
        within(Field::Batch, "The number of sequences a step", batch, 1, limits::STEP_SEQUENCES)?;
        within(Field::Steps, "The number of steps", self.steps.unwrap_or(1), 1, limits::STEPS)?;
        self.custom_cost.map(CustomCost::checked).transpose()?;
        if let Some(slots) = self.micro_batches {
            if !self.takes_micro_batches() {
                let problem =
                    format!("{} decides its own number of micro-batches.", self.strategy.label());
                return Err(Error::new(
                    Field::MicroBatches,
                    problem,
                    "Leave it out, or use best or hyper-parallel, or pack first.",
                ));
            }
            let most = limits::STEP_MICRO_BATCHES / u64::from(self.ranks);
            within(
                Field::MicroBatches,
                "The number of micro-batches a rank",
                slots.into(),
                1,
                most,
            )?;
        }
        if !(0.001..=1e9).contains(&self.hardware.peak_tflops) {
            let advice = "Give one GPU's TFLOP/s, from 0.001 to 1e9; an H100 SXM has 989.";
            return Err(Error::new(Field::PeakTflops, "The peak is out of range.", advice));
        }
        if !(0.01..=100.0).contains(&self.hardware.percent_of_peak) {
            let advice = "Give a percentage from 0.01 to 100; 40 is typical.";
            return Err(Error::new(
                Field::PercentOfPeak,
                "The share of the peak is out of range.",
                advice,
            ));
        }
        Ok(())
    }
}

fn one() -> u32 {
    1
}

fn sampled_steps() -> Option<u64> {
    Some(64)
}
