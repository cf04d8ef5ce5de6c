//! A scenario's settings. Their names and defaults are part of the link format and never change.

use serde::{Deserialize, Serialize};

use crate::cost::{BalanceBy, Training};
use crate::display::grouped;
use crate::error::{Error, Field, Result};
use crate::plan::{Overlong, Packer, Strategy, SyncModel};
use crate::{Lengths, OverlongReport, limits};

/// How steps are made, dealt and run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

/// The assumed speed of one GPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

impl Packing {
    /// With the default for everything else.
    pub fn new(capacity: u32) -> Self {
        Self { capacity, overlong: Overlong::default(), packer: Packer::default() }
    }

    /// What the capacity does to `lengths`.
    ///
    /// # Errors
    /// When the capacity is out of range, or a sequence above it is refused.
    pub fn overlong(&self, lengths: &Lengths) -> Result<OverlongReport> {
        check_capacity(self.capacity)?;
        self.overlong.assess(lengths.table.samples(), self.capacity)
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
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_capacity(self.capacity)?;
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
        within(Field::Seed, "The seed", self.seed, 0, limits::SEED)?;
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

fn check_capacity(capacity: u32) -> Result<()> {
    within(Field::Capacity, "The capacity", capacity.into(), 1, limits::TOKENS.into())
}

fn within(field: Field, name: &str, value: u64, least: u64, most: u64) -> Result<()> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    let advice = format!("It must be from {least} up to the limit of {}.", grouped(most));
    Err(Error::new(field, format!("{name} is {}.", grouped(value)), advice))
}

fn one() -> u32 {
    1
}

fn sampled_steps() -> Option<u64> {
    Some(64)
}
