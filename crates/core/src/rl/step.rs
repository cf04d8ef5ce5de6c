//! What an RL step is made of.

use crate::choice::choice;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::lengths::Lengths;
use crate::limits;
use crate::limits::within;
use crate::model::Model;
use crate::utilization::{Accelerator, MOST_GPUS, check_share};

const MOST_NAME_CHARACTERS: usize = 40;
const MOST_ENGINES: u32 = 4096;

choice! {
    /// What a call does with its sequences.
    pub enum CallKind {
        Generate = "generate", "Generate", "Prefill each prompt, then decode its responses.";
        Inference = "inference", "Inference", "One forward pass, for log-probabilities, values or rewards.";
        Train = "train", "Train", "Forward and backward, as set under Training.";
    }
}

/// Some calls that run one after another, on the same prompts and responses.
#[derive(Clone, Debug, PartialEq)]
pub struct RlStep {
    /// The GPU of every call.
    pub accelerator: Accelerator,
    /// One GPU's memory bandwidth, in place of the device's.
    pub bandwidth_gb_s: Option<f64>,
    /// Their lengths.
    pub prompts: Lengths,
    /// The same. None takes them from the prompts' table, which then has a row for each response.
    pub responses: Option<Lengths>,
    /// None takes them all.
    pub prompts_per_step: Option<u32>,
    /// Responses to each.
    pub samples_per_prompt: u32,
    /// The share of the peak that inference and training reach, where their time is not given.
    pub percent_of_peak: f64,
    /// The same for generation, as a share of its roofline.
    pub percent_of_roofline: f64,
    /// In the order that they run in.
    pub calls: Vec<Call>,
}

/// One model's turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The user's name for it.
    pub name: String,
    /// What it does.
    pub kind: CallKind,
    /// None takes the scenario's.
    pub model: Option<Model>,
    /// Whether the model ends in one score a token, as a critic does, and not in logits.
    pub value_head: bool,
    /// In place of the step's: the responses if it generates, and otherwise whole sequences.
    pub lengths: Option<Lengths>,
    /// All that it runs on.
    pub gpus: u32,
    /// If it generates.
    pub gpus_per_engine: u32,
    /// As measured.
    pub seconds: Option<f64>,
}

impl RlStep {
    /// More would not fit a page.
    pub const MOST_CALLS: usize = 16;

    /// The same, with the device's figures written out, so that a link does not depend on the table.
    ///
    /// # Errors
    /// When a value is out of range, or the device is unknown or lacks one of those figures.
    pub fn checked(mut self) -> Result<Self> {
        self.check()?;
        self.bandwidth_gb_s = Some(self.accelerator.bandwidth(self.bandwidth_gb_s)?);
        self.accelerator.peak_tflops = Some(self.peak_tflops()?);
        Ok(self)
    }

    pub(super) fn peak_tflops(&self) -> Result<f64> {
        self.accelerator.peak([Field::RlDevice, Field::RlPrecision, Field::RlPeak])
    }

    pub(crate) fn check_calls(count: usize) -> Result<()> {
        within(Field::Calls, "The number of calls", count as u64, 1, Self::MOST_CALLS as u64)
    }

    pub(super) fn check(&self) -> Result<()> {
        let most = limits::STEP_SEQUENCES;
        within(
            Field::PromptsPerStep,
            "The number of prompts",
            self.prompts_per_step.unwrap_or(1).into(),
            1,
            most,
        )?;
        within(
            Field::SamplesPerPrompt,
            "The number of samples",
            self.samples_per_prompt.into(),
            1,
            most,
        )?;
        check_share(Field::RlPercentOfPeak, self.percent_of_peak)?;
        check_share(Field::PercentOfRoofline, self.percent_of_roofline)?;
        Self::check_calls(self.calls.len())?;
        self.calls
            .iter()
            .enumerate()
            .try_for_each(|(place, call)| call.check().map_err(|refusal| refusal.in_call(place)))
    }
}

impl Call {
    /// With the scenario's model, the step's lengths, and no measured time.
    pub fn new(name: &str, kind: CallKind, gpus: u32) -> Self {
        Self {
            name: name.into(),
            kind,
            model: None,
            value_head: false,
            lengths: None,
            gpus,
            gpus_per_engine: 1,
            seconds: None,
        }
    }

    pub(super) fn engines(&self) -> u32 {
        self.gpus / self.gpus_per_engine
    }

    fn check(&self) -> Result<()> {
        if self.name.trim().is_empty() || self.name.chars().count() > MOST_NAME_CHARACTERS {
            return Err(Error::new(
                Field::CallName,
                "The name is missing or too long.",
                "Give one of 1 to 40 characters.",
            ));
        }
        within(Field::CallGpus, "The number of GPUs", self.gpus.into(), 1, MOST_GPUS)?;
        if self.seconds.is_some_and(|seconds| !(1e-6..=1e15).contains(&seconds)) {
            let advice = "Give the seconds that it took, or leave it empty for an estimate.";
            return Err(Error::new(
                Field::CallSeconds,
                "A time must be above 0, from a microsecond to 1e15 s.",
                advice,
            ));
        }
        if self.kind != CallKind::Generate {
            return Ok(());
        }
        within(
            Field::GpusPerEngine,
            "The number of GPUs an engine",
            self.gpus_per_engine.into(),
            1,
            MOST_GPUS,
        )?;
        if !self.gpus.is_multiple_of(self.gpus_per_engine) {
            let problem = format!(
                "{} cannot be divided into engines of {}.",
                counted(self.gpus, "GPU"),
                grouped(self.gpus_per_engine)
            );
            return Err(Error::new(
                Field::CallGpus,
                problem,
                "Use a multiple of the GPUs an engine.",
            ));
        }
        within(
            Field::CallGpus,
            "The number of engines",
            self.engines().into(),
            1,
            MOST_ENGINES.into(),
        )
    }
}
