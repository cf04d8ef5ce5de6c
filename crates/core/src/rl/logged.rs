//! What open-instruct and AReaL would log for a call, given the same time and the same peaks.

use serde::{Deserialize, Serialize};

use super::figures::{Input, Throughput};
use super::{Call, CallKind};
use crate::conventions::{ArealCounter, Batch, ModelDims, Symbols};
use crate::count::Count;
use crate::model::Model;

/// One call, as others count it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    /// It logs nothing for inference.
    pub open_instruct: Option<OpenInstruct>,
    /// Each response is one sample, and generation is charged for the shortest.
    pub areal_flops: Count,
}

/// Its actor's figures for a call that generates, and its learner's for one that trains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenInstruct {
    /// In all.
    pub flops: Count,
    /// Those over the peak.
    pub mfu_percent: f64,
    /// For an actor: the FLOPs of decoding.
    pub decode_flops: Option<Count>,
    /// For an actor: one engine's bytes, over the bandwidth of them all.
    pub mbu_percent: Option<f64>,
    /// For an actor: by its own test's arithmetic, at the mean prompt and one engine's batch.
    pub bytes_per_token: Option<f64>,
}

impl Logged {
    /// `possible` are the FLOPs and the bytes that the call's GPUs could do in its time.
    pub(super) fn new(
        call: &Call,
        model: &Model,
        input: &Input,
        possible: Throughput,
    ) -> Option<Self> {
        let symbols = Symbols::of(model).ok()?;
        let (areal, dims) = (ArealCounter::new(&symbols), ModelDims::new(symbols, true));
        let counted = |flops: Count| OpenInstruct {
            flops,
            mfu_percent: 100.0 * flops.to_f64() / possible.flops,
            decode_flops: None,
            mbu_percent: None,
            bytes_per_token: None,
        };
        let (open_instruct, areal_flops) = match input {
            Input::Rollouts(rollouts) => {
                let (engines, responses) =
                    (u64::from(call.engines()), rollouts.responses.len() as u64);
                let actor = dims.actor(rollouts, engines).ok()?;
                let prompts: Vec<u32> = rollouts.samples().map(|one| one.prompt).collect();
                let mean = prompts.iter().map(|&prompt| u64::from(prompt)).sum::<u64>() / responses;
                let token = dims.one_token(mean as u32);
                let figures = OpenInstruct {
                    decode_flops: Some(actor.decode),
                    mbu_percent: Some(100.0 * actor.bytes_per_engine.to_f64() / possible.bytes),
                    bytes_per_token: Some(
                        token.own.to_f64()
                            + token.shared.to_f64() / responses.div_ceil(engines) as f64,
                    ),
                    ..counted(actor.prefill + actor.decode)
                };
                (Some(figures), areal.generate(&prompts, rollouts.responses.iter().copied().min()?))
            }
            Input::Sequences(sequences) => {
                let batch = Batch::of_samples(sequences);
                match call.kind {
                    CallKind::Train => (Some(counted(dims.train(&batch))), areal.train(&batch)),
                    _ => (None, areal.forward(&batch)),
                }
            }
        };
        open_instruct.as_ref().map(|one| one.flops.checked()).transpose().ok()?;
        Some(Self { open_instruct, areal_flops: areal_flops.checked().ok()? })
    }
}
