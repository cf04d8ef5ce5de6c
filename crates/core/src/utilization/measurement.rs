//! A run's hardware, its layout and its measured speed. Names and defaults are part of the link format.

use serde::{Deserialize, Serialize};

use super::{Accelerator, Precision, Rate};
use crate::choice::Choice;
use crate::conventions::Convention;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result, quoted};
use crate::limits;
use crate::limits::within;

pub(crate) const MOST_GPUS: u64 = 1 << 24;

/// A figure as a dashboard shows it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Reported {
    /// The MFU.
    pub(super) percent: f64,
    /// How many it was given to, which says how far it may have been rounded.
    pub(super) decimals: u8,
}

impl Reported {
    /// Reads `104`, `46.2%` and the like.
    ///
    /// # Errors
    /// When it is not a number.
    pub fn read(text: &str) -> Result<Self> {
        let digits = text.trim().trim_end_matches(['%', ' ']);
        let not_one = |_| {
            Error::new(
                Field::Reported,
                format!("{} is not a percentage.", quoted(text.trim())),
                "Type one such as 104 or 46.2.",
            )
        };
        let decimals =
            digits.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(15) as u8);
        Ok(Self { percent: digits.parse().map_err(not_one)?, decimals })
    }

    /// As it was typed, without the sign.
    pub fn to_text(self) -> String {
        format!("{:.*}", self.decimals.into(), self.percent)
    }
}

/// One run of a scenario's model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Measurement {
    /// As in [`Accelerator`].
    pub device: String,
    /// That of its matrix products.
    pub precision: Precision,
    /// One GPU's dense peak. A custom device needs it; for any other it replaces the table's.
    pub peak_tflops: Option<f64>,
    /// All of them.
    pub gpus: u32,
    /// The one length of every sequence. None takes the scenario's lengths, in rows of its capacity.
    pub seq_len: Option<u32>,
    /// How fast it goes.
    pub rate: Rate,
    /// How many of the tokens that it runs are not padding.
    pub real_percent: f64,
    /// Tensor, pipeline and context parallelism.
    pub model_parallel: [u32; 3],
    /// Sequences in one pass of one replica.
    pub micro_batch: u32,
    /// Passes in a step.
    pub accumulation: u32,
    /// A figure to explain.
    pub reported: Option<Reported>,
    /// What logged it, if that is known.
    pub tool: Option<Convention>,
    /// For the forecast.
    pub assumed_percent: f64,
}

impl Measurement {
    /// With the default for everything else.
    pub fn new(device: &str, gpus: u32, rate: Rate) -> Self {
        Self {
            device: device.into(),
            precision: Precision::default(),
            peak_tflops: None,
            gpus,
            seq_len: None,
            rate,
            real_percent: 100.0,
            model_parallel: [1; 3],
            micro_batch: 1,
            accumulation: 1,
            reported: None,
            tool: None,
            assumed_percent: 40.0,
        }
    }

    /// The GPUs of one replica.
    pub fn replica(&self) -> u64 {
        self.model_parallel.iter().fold(1, |gpus: u64, &ways| gpus.saturating_mul(ways.into()))
    }

    /// Its device, precision and peak.
    pub fn accelerator(&self) -> Accelerator {
        Accelerator {
            device: self.device.clone(),
            precision: self.precision,
            peak_tflops: self.peak_tflops,
        }
    }

    /// The same, with the device's peak written out, so that a link does not depend on the table.
    ///
    /// # Errors
    /// When a value is out of range, or the device is unknown or has no such peak.
    pub fn checked(self) -> Result<Self> {
        self.check()?;
        Ok(Self { peak_tflops: Some(self.peak()?), ..self })
    }

    pub(super) fn peak(&self) -> Result<f64> {
        self.accelerator().peak([Field::Device, Field::Precision, Field::DevicePeak])
    }

    pub(super) fn check(&self) -> Result<()> {
        within(Field::Gpus, "The number of GPUs", self.gpus.into(), 1, MOST_GPUS)?;
        within(
            Field::SeqLen,
            "The length",
            self.seq_len.unwrap_or(1).into(),
            1,
            limits::TOKENS.into(),
        )?;
        within(
            Field::MicroBatch,
            "The micro-batch",
            self.micro_batch.into(),
            1,
            limits::STEP_SEQUENCES,
        )?;
        within(
            Field::Accumulation,
            "The number of micro-batches",
            self.accumulation.into(),
            1,
            limits::STEP_SEQUENCES,
        )?;
        for (field, ways) in
            [Field::TensorParallel, Field::PipelineParallel, Field::ContextParallel]
                .into_iter()
                .zip(self.model_parallel)
        {
            within(field, "The degree of parallelism", ways.into(), 1, MOST_GPUS)?;
        }
        let refuse = |field, problem: &str, advice: &str| Err(Error::new(field, problem, advice));
        if !u64::from(self.gpus).is_multiple_of(self.replica()) {
            let problem = format!(
                "{} cannot be divided into replicas of {}.",
                counted(self.gpus, "GPU"),
                grouped(self.replica())
            );
            return refuse(
                Field::Gpus,
                &problem,
                "Use a multiple of tensor × pipeline × context parallel.",
            );
        }
        if !self.rate.is_possible() {
            return refuse(
                Field::Rate,
                "A speed or a time must be above 0.",
                "Give one from 1e-6 to 1e15.",
            );
        }
        check_share(Field::RealPercent, self.real_percent)?;
        check_share(Field::AssumedPercent, self.assumed_percent)?;
        if self.reported.is_some_and(|reported| !(1e-6..=1e9).contains(&reported.percent)) {
            return refuse(
                Field::Reported,
                "The figure must be above 0.",
                "verl logs 0 for a model or a device that it does not know.",
            );
        }
        match self.tool.filter(|tool| !tool.counts_training()) {
            Some(tool) => refuse(
                Field::Tool,
                &format!("{} gives no MFU.", tool.label()),
                "Name another tool, or none.",
            ),
            None => Ok(()),
        }
    }
}

pub(crate) fn check_share(field: Field, percent: f64) -> Result<()> {
    let refusal =
        || Error::new(field, "The share is out of range.", "Give a percentage from 0.01 to 100.");
    (0.01..=100.0).contains(&percent).then_some(()).ok_or_else(refusal)
}
