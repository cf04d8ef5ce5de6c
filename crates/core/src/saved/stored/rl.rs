//! An RL step, with its models and its lengths stored as the scenario's own are.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{StoredLengths, raw, unreadable};
use crate::error::Result;
use crate::model::Model;
use crate::rl::{Call, CallKind, RlStep};
use crate::utilization::Accelerator;

/// Calls that run one after another, on the same prompts and responses.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct StoredStep {
    accelerator: Accelerator,
    bandwidth_gb_s: Option<f64>,
    prompts: StoredLengths,
    /// Without them, the prompts' table has a row for each response.
    responses: Option<StoredLengths>,
    prompts_per_step: Option<u32>,
    samples_per_prompt: u32,
    percent_of_peak: f64,
    percent_of_roofline: f64,
    calls: Vec<StoredCall>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct StoredCall {
    name: String,
    kind: CallKind,
    /// Without one, the scenario's.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")
    )]
    model: Option<Box<RawValue>>,
    value_head: bool,
    /// Without them, the step's.
    lengths: Option<StoredLengths>,
    gpus: u32,
    gpus_per_engine: u32,
    /// As measured. Without it, the time is estimated.
    seconds: Option<f64>,
}

pub(super) fn store(step: &RlStep) -> Box<RawValue> {
    let call = |call: &Call| StoredCall {
        name: call.name.clone(),
        kind: call.kind,
        model: call.model.as_ref().map(|model| raw(&model.to_object())),
        value_head: call.value_head,
        lengths: call.lengths.as_ref().map(StoredLengths::of),
        gpus: call.gpus,
        gpus_per_engine: call.gpus_per_engine,
        seconds: call.seconds,
    };
    raw(&StoredStep {
        accelerator: step.accelerator.clone(),
        bandwidth_gb_s: step.bandwidth_gb_s,
        prompts: StoredLengths::of(&step.prompts),
        responses: step.responses.as_ref().map(StoredLengths::of),
        prompts_per_step: step.prompts_per_step,
        samples_per_prompt: step.samples_per_prompt,
        percent_of_peak: step.percent_of_peak,
        percent_of_roofline: step.percent_of_roofline,
        calls: step.calls.iter().map(call).collect(),
    })
}

pub(super) fn open(json: &RawValue) -> Result<RlStep> {
    let step: StoredStep = serde_json::from_slice(json.get().as_bytes()).map_err(unreadable)?;
    RlStep::check_calls(step.calls.len())?;
    let optional =
        |lengths: Option<StoredLengths>| lengths.map(|lengths| lengths.open(None)).transpose();
    let call = |call: StoredCall| {
        Ok(Call {
            name: call.name,
            kind: call.kind,
            model: call.model.map(|model| Model::from_stored(model.get())).transpose()?,
            value_head: call.value_head,
            lengths: optional(call.lengths)?,
            gpus: call.gpus,
            gpus_per_engine: call.gpus_per_engine,
            seconds: call.seconds,
        })
    };
    Ok(RlStep {
        accelerator: step.accelerator,
        bandwidth_gb_s: step.bandwidth_gb_s,
        prompts: step.prompts.open(None)?,
        responses: optional(step.responses)?,
        prompts_per_step: step.prompts_per_step,
        samples_per_prompt: step.samples_per_prompt,
        percent_of_peak: step.percent_of_peak,
        percent_of_roofline: step.percent_of_roofline,
        calls: step.calls.into_iter().map(call).collect::<Result<_>>()?,
    })
}
