//! What an RL step is made of.

use crate::choice::choice;
use crate::cluster::OwnHardware;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::input::{Inputs, inputs};
use crate::lengths::Lengths;
use crate::limits::{self, within};
use crate::model::Model;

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

inputs! {
    /// Some calls that run one after another, on the same prompts and responses.
    pub struct RlStep {
        /// Without it, as many as the lengths suggest.
        prompts_per_step: Option<u32> = None, Rollouts "Prompts per step"
            .blank("as the lengths suggest") .within(1, limits::STEP_SEQUENCES);
        /// They share the prompt's prefill. Without it, as many as the lengths suggest.
        samples_per_prompt: Option<u32> = None, Rollouts "Samples per prompt"
            .unit("responses") .blank("as the lengths suggest") .within(1, limits::STEP_SEQUENCES);
        /// How much of its roofline generation reaches, in a call with no measured time.
        percent_of_roofline: f64 = 60.0, Hardware "Generation reaches" .unit("% of roofline") .between(0.01, 100.0);
        /// The share of each GPU that an engine takes for its weights and its KV cache, as vLLM's gpu_memory_utilization.
        engine_memory_percent: f64 = 90.0, Hardware "Engines may use" .unit("% of memory") .between(0.01, 100.0);
    }
    nested {
        /// What every call runs on, if that is not the job's hardware.
        hardware: OwnHardware = OwnHardware::new("rl_");
    }
    holding {
        /// The prompts' lengths.
        prompts: Lengths;
        /// The responses' lengths. None takes them from the prompts' table, which then has a row for each response.
        responses: Option<Lengths>;
        /// In the order that they run in.
        calls: Vec<Call>;
    }
}

inputs! {
    /// One model's turn.
    pub struct Call {
        /// Your name for it.
        name: String = String::new(), Call "Name" .id("call_name");
        /// What it does with its sequences.
        kind: CallKind = CallKind::Inference, Call "Kind" .id("call_kind") .always_stated();
        /// All the GPUs that it runs on.
        gpus: u32 = 1, Call "GPUs" .id("call_gpus") .within(1, limits::GPUS) .required();
        /// The GPUs of one copy of the model that generates.
        gpus_per_engine: u32 = 1, Call "GPUs per engine" .applies(|call, _| call.kind == CallKind::Generate);
        /// One score per token in place of the LM head, as in a critic or a reward model.
        value_head: bool = false, Call "Value head" .applies(|call, _| call.kind != CallKind::Generate);
        /// How long it took. Without it, the time is estimated.
        seconds: Option<f64> = None, Call "Measured seconds" .id("call_seconds") .unit("s") .blank("estimate") .between(1e-6, 1e15);
    }
    holding {
        /// None takes the scenario's.
        model: Option<Model>;
        /// In place of the step's: the responses if it generates, and otherwise whole sequences.
        lengths: Option<Lengths>;
    }
}

impl RlStep {
    /// More would not fit a page.
    pub const MOST_CALLS: usize = 16;

    /// On the job's hardware, with the sizes that the lengths suggest.
    pub fn new(prompts: Lengths, responses: Option<Lengths>, calls: Vec<Call>) -> Self {
        Self::with_defaults(prompts, responses, calls)
    }

    pub(crate) fn check_calls(count: usize) -> Result<()> {
        within(Field::Calls, "The number of calls", count as u64, 1, Self::MOST_CALLS as u64)
    }

    pub(super) fn check(&self) -> Result<()> {
        self.check_limits()?;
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
        Self { name: name.into(), kind, gpus, ..Self::with_defaults(None, None) }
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
        self.check_limits()?;
        if self.kind != CallKind::Generate {
            return Ok(());
        }
        within(
            Field::GpusPerEngine,
            "The number of GPUs per engine",
            self.gpus_per_engine.into(),
            1,
            limits::GPUS.into(),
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
                "Use a multiple of the GPUs per engine.",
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
