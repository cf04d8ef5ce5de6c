//! An RL step in format 1, where it always has hardware of its own and states its sizes.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::run::Accelerator;
use super::{Lengths, ids};
use crate::cluster::Hardware;
use crate::error::Result;
use crate::model::Model;
use crate::rl;
use crate::saved::file::raw;

/// Calls that run one after another, on the same prompts and responses.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::saved) struct RlStep {
    accelerator: Accelerator,
    bandwidth_gb_s: Option<f64>,
    prompts: Lengths,
    /// Without them, the prompts' table has a row for each response.
    responses: Option<Lengths>,
    /// Null takes them all.
    prompts_per_step: Option<u32>,
    samples_per_prompt: u32,
    percent_of_peak: f64,
    percent_of_roofline: f64,
    calls: Vec<Call>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Call {
    name: String,
    kind: ids::CallKind,
    /// Without one, the scenario's.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")
    )]
    model: Option<Box<RawValue>>,
    value_head: bool,
    /// Without them, the step's.
    lengths: Option<Lengths>,
    gpus: u32,
    gpus_per_engine: u32,
    /// As measured. Without it, the time is estimated.
    seconds: Option<f64>,
}

impl RlStep {
    pub(in crate::saved) fn of(step: &rl::RlStep, job: &Hardware) -> Self {
        let (hardware, sizes) = (step.hardware.or(job), step.sizes());
        let call = |call: &rl::Call| Call {
            name: call.name.clone(),
            kind: ids::CallKind::of(call.kind),
            model: call.model.as_ref().map(|model| raw(&model.to_object())),
            value_head: call.value_head,
            lengths: call.lengths.as_ref().map(Lengths::of),
            gpus: call.gpus,
            gpus_per_engine: call.gpus_per_engine,
            seconds: call.seconds,
        };
        Self {
            accelerator: Accelerator::of(hardware),
            bandwidth_gb_s: hardware.bandwidth().ok(),
            prompts: Lengths::of(&step.prompts),
            responses: step.responses.as_ref().map(Lengths::of),
            prompts_per_step: sizes.prompts,
            samples_per_prompt: sizes.samples,
            percent_of_peak: hardware.percent_of_peak,
            percent_of_roofline: step.percent_of_roofline,
            calls: step.calls.iter().map(call).collect(),
        }
    }

    /// Its lengths and models, with every input at its default.
    pub(in crate::saved) fn open_data(&self) -> Result<rl::RlStep> {
        rl::RlStep::check_calls(self.calls.len())?;
        let optional = |lengths: &Option<Lengths>| {
            lengths.as_ref().map(|lengths| lengths.open(None)).transpose()
        };
        let call = |call: &Call| {
            let model = call.model.as_ref().map(|model| Model::from_stored(model.get()));
            Ok(rl::Call::with_defaults(model.transpose()?, optional(&call.lengths)?))
        };
        let calls = self.calls.iter().map(call).collect::<Result<_>>()?;
        Ok(rl::RlStep::new(self.prompts.open(None)?, optional(&self.responses)?, calls))
    }

    /// Its inputs, with the lengths and models of `data`.
    pub(in crate::saved) fn open(&self, data: rl::RlStep) -> Result<rl::RlStep> {
        let call = |(stored, data): (&Call, rl::Call)| {
            let mut call = rl::Call::with_defaults(data.model, data.lengths);
            call.name.clone_from(&stored.name);
            call.kind = stored.kind.open()?;
            call.value_head = stored.value_head;
            call.gpus = stored.gpus;
            call.gpus_per_engine = stored.gpus_per_engine;
            call.seconds = stored.seconds;
            Ok(call)
        };
        let calls = self.calls.iter().zip(data.calls).map(call).collect::<Result<_>>()?;
        let (mut step, mut hardware) =
            (rl::RlStep::new(data.prompts, data.responses, calls), self.accelerator.open()?);
        hardware.bandwidth_gb_s = self.bandwidth_gb_s.or(hardware.bandwidth_gb_s);
        hardware.percent_of_peak = self.percent_of_peak;
        step.hardware.own = Some(hardware);
        step.percent_of_roofline = self.percent_of_roofline;
        step.set_sizes(rl::Sizes {
            prompts: self.prompts_per_step,
            samples: self.samples_per_prompt,
        });
        Ok(step)
    }
}
