//! A run's hardware, its layout and its measured speed.

use super::{Device, Precision};
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result, quoted};
use crate::scenario::within;
use crate::{Choice, Convention, limits};

const MOST_GPUS: u64 = 1 << 24;

/// A measured speed.
#[derive(Clone, Copy, Debug)]
pub enum Rate {
    /// For the whole job.
    TokensPerSecond(f64),
    /// That, over all its GPUs.
    TokensPerSecondPerGpu(f64),
    /// One optimizer step, with all its micro-batches.
    StepSeconds(f64),
    /// Forward, backward and optimizer time, each over all of a step's micro-batches.
    TimersMs([f64; 3]),
}

impl Rate {
    fn is_possible(self) -> bool {
        let is_measurable = |value: f64| (1e-6..=1e15).contains(&value);
        match self {
            Self::TokensPerSecond(value)
            | Self::TokensPerSecondPerGpu(value)
            | Self::StepSeconds(value) => is_measurable(value),
            Self::TimersMs([forward, rest @ ..]) => {
                is_measurable(forward) && rest.into_iter().all(|ms| ms == 0.0 || is_measurable(ms))
            }
        }
    }
}

/// A figure as a dashboard shows it.
#[derive(Clone, Copy, Debug)]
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
    pub(super) fn to_text(self) -> String {
        format!("{:.*}", self.decimals.into(), self.percent)
    }
}

/// One training run.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// A [`Device`]'s id, or `custom`.
    pub device: String,
    /// That of its matrix products.
    pub precision: Precision,
    /// One GPU's dense peak. A custom device needs it; for any other it replaces the table's.
    pub peak_tflops: Option<f64>,
    /// All of them.
    pub gpus: u32,
    /// The length of a row, which is all that some tools know. None is the longest sequence.
    pub row: Option<u32>,
    /// How fast it goes.
    pub rate: Rate,
    /// How many of the tokens that it runs are not padding.
    pub real_percent: f64,
    /// The GPUs of one replica: tensor × pipeline × context parallel.
    pub model_parallel: u32,
    /// Sequences in one pass of one replica.
    pub micro_batch: u32,
    /// Passes in a step.
    pub accumulation: u32,
    /// A figure to explain.
    pub reported: Option<Reported>,
    /// What logged it, if that is known.
    pub tool: Option<Convention>,
    /// The MFU of the forecast.
    pub assumed_percent: f64,
}

impl Measurement {
    /// The device, unless it is a custom one, and the peak in TFLOP/s.
    pub(super) fn hardware(&self) -> Result<(Option<&'static Device>, f64)> {
        let device = (self.device != "custom").then(|| Device::find(&self.device)).transpose()?;
        match (self.peak_tflops, device) {
            (Some(peak @ 0.001..=1e9), _) => Ok((device, peak)),
            (None, Some(device)) => Ok((Some(device), device.required_peak(self.precision)?)),
            _ => Err(Error::new(
                Field::PeakTflops,
                "The peak is missing or out of range.",
                "Give one GPU's dense TFLOP/s, from 0.001 to 1e9.",
            )),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        within(Field::Gpus, "The number of GPUs", self.gpus.into(), 1, MOST_GPUS)?;
        within(
            Field::Capacity,
            "The length of a row",
            self.row.unwrap_or(1).into(),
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
        within(
            Field::ModelParallel,
            "The model parallelism",
            self.model_parallel.into(),
            1,
            MOST_GPUS,
        )?;
        let refuse = |field, problem: &str, advice: &str| Err(Error::new(field, problem, advice));
        if !self.gpus.is_multiple_of(self.model_parallel) {
            let problem = format!(
                "{} cannot be divided into replicas of {}.",
                counted(self.gpus, "GPU"),
                grouped(self.model_parallel)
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
        let percents =
            [(Field::RealPercent, self.real_percent), (Field::PercentOfPeak, self.assumed_percent)];
        if let Some((field, _)) =
            percents.into_iter().find(|(_, percent)| !(0.01..=100.0).contains(percent))
        {
            return refuse(
                field,
                "The share is out of range.",
                "Give a percentage from 0.01 to 100.",
            );
        }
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
