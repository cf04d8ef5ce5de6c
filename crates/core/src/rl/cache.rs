//! How many sequences an engine's KV cache holds, and what that does to generation's time.

use serde::{Deserialize, Serialize};

use super::figures::Throughput;
use super::{Call, Generation, RlStep};
use crate::cluster::Hardware;
use crate::count::Count;
use crate::generation::{EngineMemory, Rollouts, Serving};
use crate::memory::runtime_bytes;
use crate::model::{Model, Shape};

/// The memory of one engine of a call that generates. Bytes are over all that engine's GPUs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KvCache {
    /// What the engine may use, less the CUDA context and NCCL's buffers.
    pub usable_bytes: Count,
    /// Of the whole model.
    pub weight_bytes: Count,
    /// What those leave for the cache.
    pub cache_bytes: Count,
    /// Those of the engine that has the most.
    pub responses: u32,
    /// How many finished responses of the mean size the cache holds, each with its share of a prompt.
    pub mean_at_once: Count,
    /// How many of the largest it holds, each with a whole prompt.
    pub longest_at_once: Count,
    /// How often a running response is stopped for lack of room, over all engines.
    pub preemptions: u64,
    /// How many times as long the call takes as with room for all. None if a sequence does not fit alone.
    pub slowdown: Option<f64>,
    /// The call's estimated time with that.
    pub seconds: Option<f64>,
}

/// A call that generates, as it runs with room for all.
pub(super) struct Unlimited<'a> {
    pub(super) serving: &'a Serving,
    pub(super) rollouts: &'a Rollouts,
    pub(super) generation: &'a Generation,
    /// One engine's, per second.
    pub(super) limits: Throughput,
}

impl RlStep {
    /// None if the hardware's memory is not known.
    pub(super) fn cache(
        &self,
        call: &Call,
        model: &Model,
        hardware: &Hardware,
        unlimited: Unlimited,
    ) -> Option<KvCache> {
        let (Shape::Config(reading), total) = (&model.0, hardware.memory_bytes()?) else {
            return None;
        };
        let Unlimited { serving, rollouts, generation, limits } = unlimited;
        let memory = EngineMemory::new(reading, hardware.precision.bytes(), call.gpus_per_engine);
        let each = total as f64 * self.engine_memory_percent / 100.0
            - runtime_bytes(call.gpus_per_engine.into());
        let usable = f64::from(call.gpus_per_engine) * each.max(0.0);
        let room = (usable - memory.weights).max(0.0);
        let whole = |rollouts: &Rollouts| -> f64 {
            let prompts = rollouts.prompts.iter().map(|&tokens| memory.prompt(tokens));
            prompts.chain(rollouts.responses.iter().map(|&tokens| memory.response(tokens))).sum()
        };
        let sizes =
            rollouts.samples().map(|one| memory.prompt(one.prompt) + memory.response(one.response));
        let [mean, largest] =
            [whole(rollouts) / rollouts.responses.len() as f64, sizes.fold(0.0, f64::max)];
        let at_once = |size: f64| Count::rounded((room / size.max(1.0)).floor());

        let (least, runs) = (generation.slowest().least_seconds(), room > 0.0 && largest <= room);
        let (mut slowest, mut preemptions) = (least, 0);
        for own in rollouts.dealt_to(call.engines().into()).filter(|own| runs && whole(own) > room)
        {
            let queued = serving.queued(&own, &memory, room, |load| limits.least_seconds(load));
            slowest = slowest.max(if queued.has_waited { queued.seconds } else { 0.0 });
            preemptions += queued.preemptions;
        }
        Some(KvCache {
            usable_bytes: Count::rounded(usable),
            weight_bytes: Count::rounded(memory.weights),
            cache_bytes: Count::rounded(room),
            responses: generation.engines.iter().map(|engine| engine.responses).max()?,
            mean_at_once: at_once(mean),
            longest_at_once: at_once(largest),
            preemptions,
            slowdown: runs.then_some(slowest / least),
            seconds: runs.then_some(slowest * 100.0 / self.percent_of_roofline),
        })
    }
}
