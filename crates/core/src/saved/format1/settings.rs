//! The settings of format 1, with the defaults that it gave to absent keys.

use serde::{Deserialize, Serialize};

use super::ids;
use crate::error::Result;
use crate::{cluster, cost, job};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::saved) struct Settings {
    /// Tokens in one micro-batch of one rank.
    capacity: u32,
    /// Data-parallel replicas.
    ranks: u32,
    #[serde(default = "one")]
    gpus_per_rank: u32,
    /// Sequences per step. Null makes all of them one step.
    #[serde(default)]
    batch: Option<u64>,
    #[serde(default)]
    seed: u64,
    /// The most steps to plan. Null plans a whole epoch.
    #[serde(default = "sampled_steps")]
    steps: Option<u64>,
    #[serde(default)]
    overlong: ids::Overlong,
    #[serde(default)]
    strategy: ids::Strategy,
    #[serde(default)]
    balance_by: ids::BalanceBy,
    #[serde(default)]
    sync: ids::SyncModel,
    #[serde(default)]
    training: Training,
    #[serde(default)]
    hardware: Hardware,
    #[serde(default)]
    max_length: Option<u32>,
    #[serde(default = "one")]
    pad_multiple: u32,
    #[serde(default)]
    micro_batches: Option<u32>,
    #[serde(default)]
    pack_first: bool,
    #[serde(default)]
    packer: ids::Packer,
    #[serde(default)]
    buffer: Option<u32>,
    #[serde(default)]
    custom_cost: Option<CustomCost>,
    #[serde(default)]
    score_by: ids::ScoreBy,
}

fn one() -> u32 {
    1
}

fn sampled_steps() -> Option<u64> {
    Some(64)
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Training {
    mode: ids::Mode,
    frozen: Vec<ids::Component>,
    lora_rank: u32,
    lora_targets: Vec<ids::LoraTarget>,
    recompute: ids::Recompute,
    attention: ids::AttentionSpan,
    pad: bool,
    mtp: bool,
    block_mask: bool,
    timestep_token: bool,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            mode: ids::Mode::default(),
            frozen: Vec::new(),
            lora_rank: 16,
            lora_targets: ids::LoraTarget::USUAL.into(),
            recompute: ids::Recompute::default(),
            attention: ids::AttentionSpan::default(),
            pad: false,
            mtp: false,
            block_mask: false,
            timestep_token: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Hardware {
    peak_tflops: f64,
    percent_of_peak: f64,
}

impl Default for Hardware {
    fn default() -> Self {
        Self { peak_tflops: 989.0, percent_of_peak: 40.0 }
    }
}

/// n tokens are taken to cost `linear`·n + `quadratic`·n².
#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct CustomCost {
    linear: f64,
    quadratic: f64,
}

impl Settings {
    pub(in crate::saved) fn of(settings: &job::Settings) -> Self {
        let cluster::Hardware { peak_tflops, percent_of_peak, .. } = settings.hardware;
        Self {
            capacity: settings.capacity,
            ranks: settings.ranks,
            gpus_per_rank: settings.gpus_per_rank,
            batch: settings.batch,
            seed: settings.seed,
            steps: settings.steps,
            overlong: ids::Overlong::of(settings.overlong),
            strategy: ids::Strategy::of(settings.strategy),
            balance_by: ids::BalanceBy::of(settings.balance_by),
            sync: ids::SyncModel::of(settings.sync),
            training: Training::of(&settings.training),
            hardware: Hardware { peak_tflops, percent_of_peak },
            max_length: settings.max_length,
            pad_multiple: settings.pad_multiple,
            micro_batches: settings.micro_batches,
            pack_first: settings.pack_first,
            packer: ids::Packer::of(settings.packer),
            buffer: settings.buffer,
            custom_cost: settings
                .custom_cost
                .map(|cost| CustomCost { linear: cost.linear, quadratic: cost.quadratic }),
            score_by: ids::ScoreBy::of(settings.score_by),
        }
    }

    /// Settings that came after the format keep their defaults.
    pub(in crate::saved) fn open(&self) -> Result<job::Settings> {
        let mut settings = job::Settings::new(self.capacity, self.ranks);
        settings.gpus_per_rank = self.gpus_per_rank;
        settings.batch = self.batch;
        settings.seed = self.seed;
        settings.steps = self.steps;
        settings.overlong = self.overlong.open()?;
        settings.strategy = self.strategy.open()?;
        settings.balance_by = self.balance_by.open()?;
        settings.sync = self.sync.open()?;
        self.training.open(&mut settings.training)?;
        settings.hardware.peak_tflops = self.hardware.peak_tflops;
        settings.hardware.percent_of_peak = self.hardware.percent_of_peak;
        settings.max_length = self.max_length;
        settings.pad_multiple = self.pad_multiple;
        settings.micro_batches = self.micro_batches;
        settings.pack_first = self.pack_first;
        settings.packer = self.packer.open()?;
        settings.buffer = self.buffer;
        settings.custom_cost = self
            .custom_cost
            .map(|CustomCost { linear, quadratic }| cost::CustomCost { linear, quadratic });
        settings.score_by = self.score_by.open()?;
        Ok(settings)
    }
}

impl Training {
    fn of(training: &cost::Training) -> Self {
        Self {
            mode: ids::Mode::of(training.mode),
            frozen: training.frozen.iter().copied().map(ids::Component::of).collect(),
            lora_rank: training.lora_rank,
            lora_targets: training.lora_targets.iter().copied().map(ids::LoraTarget::of).collect(),
            recompute: ids::Recompute::of(training.recompute),
            attention: ids::AttentionSpan::of(training.attention),
            pad: training.pad,
            mtp: training.mtp,
            block_mask: training.block_mask,
            timestep_token: training.timestep_token,
        }
    }

    fn open(&self, training: &mut cost::Training) -> Result<()> {
        training.mode = self.mode.open()?;
        training.frozen = self.frozen.iter().map(|id| id.open()).collect::<Result<_>>()?;
        training.lora_rank = self.lora_rank;
        training.lora_targets =
            self.lora_targets.iter().map(|id| id.open()).collect::<Result<_>>()?;
        training.recompute = self.recompute.open()?;
        training.attention = self.attention.open()?;
        training.pad = self.pad;
        training.mtp = self.mtp;
        training.block_mask = self.block_mask;
        training.timestep_token = self.timestep_token;
        Ok(())
    }
}
