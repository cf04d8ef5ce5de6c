//! Each call's FLOPs and time.

use serde::{Deserialize, Serialize};

use super::cache::Unlimited;
use super::{Call, CallKind, Generation, KvCache, Logged, RlStep};
use crate::cost::{FlopCounter, Pass, RowRule, Training};
use crate::count::Count;
use crate::error::{Error, Field, Result};
use crate::evaluation::{Estimated, StepTime};
use crate::generation::{Load, Rollouts, Serving};
use crate::job::Scenario;
use crate::lengths::SampleCount;
use crate::memory::StepMemory;
use crate::model::Model;

/// Where an RL step goes. No figure is clamped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RlFigures {
    /// Of all calls.
    pub total_flops: Count,
    /// The calls, one after another.
    pub step_seconds: f64,
    /// The step again, with each call that was not measured taking its `time`, or the seconds of its `cache`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Estimated>,
    /// Each call's time on its own GPUs.
    pub gpu_hours: f64,
    /// That of the first call that generates.
    pub actor_mfu_percent: Option<f64>,
    /// That of the first call that generates.
    pub actor_mbu_percent: Option<f64>,
    /// That of the first call that trains.
    pub learner_mfu_percent: Option<f64>,
    /// In the step.
    pub prompts: u64,
    /// To all those prompts.
    pub responses: u64,
    /// One GPU's dense peak.
    pub peak_tflops: f64,
    /// One GPU's memory bandwidth.
    pub bandwidth_gb_s: f64,
    /// In the order that they run in.
    pub calls: Vec<CallFigures>,
    /// What the figures take for granted.
    pub assumptions: Vec<String>,
}

/// One call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallFigures {
    /// As it was given.
    pub name: String,
    /// What it does.
    pub kind: CallKind,
    /// All that it runs on.
    pub gpus: u32,
    /// Those that it needs, without recomputation.
    pub flops: Count,
    /// Measured, or else estimated from `least_seconds`.
    pub seconds: f64,
    /// With a device, if it scores or trains: its time as a planned step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<StepTime>,
    /// The fullest GPU of that step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<StepMemory>,
    /// Whether `seconds` was measured.
    pub measured: bool,
    /// With the GPUs at their limits.
    pub least_seconds: f64,
    /// Its FLOPs over its GPUs' peak.
    pub mfu_percent: f64,
    /// If it generates: its bytes over its GPUs' bandwidth.
    pub mbu_percent: Option<f64>,
    /// If it generates.
    pub generation: Option<Generation>,
    /// If it generates, and the memory of its GPUs is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache: Option<KvCache>,
    /// What other tools would log for it, if they can count its model.
    pub logged: Option<Logged>,
}

/// FLOPs and bytes that some GPUs can get through.
#[derive(Clone, Copy)]
pub(super) struct Throughput {
    pub(super) flops: f64,
    pub(super) bytes: f64,
}

impl Throughput {
    /// At the peak or at the bandwidth, whichever takes longer.
    pub(super) fn least_seconds(self, load: Load) -> f64 {
        (load.flops.to_f64() / self.flops).max(load.bytes().to_f64() / self.bytes)
    }

    fn times(self, factor: f64) -> Self {
        Self { flops: self.flops * factor, bytes: self.bytes * factor }
    }
}

/// What one call runs on.
pub(super) enum Input {
    Rollouts(Rollouts),
    Sequences(Vec<SampleCount>),
}

impl RlStep {
    /// Its figures. The scenario gives the policy, the way of training and the seed.
    ///
    /// # Errors
    /// When a value is out of range, the responses do not match the prompts, or a model cannot do its call.
    pub fn figures(&self, scenario: &Scenario) -> Result<RlFigures> {
        self.check()?;
        let hardware = self.hardware.or(&scenario.settings.hardware);
        let (peak_tflops, bandwidth_gb_s) = (
            hardware.peak_tflops,
            hardware.bandwidth().map_err(|refusal| self.hardware.blame(refusal))?,
        );
        let rollouts = self.rollouts(None, scenario.settings.seed)?;
        let limits = Throughput { flops: peak_tflops * 1e12, bytes: bandwidth_gb_s * 1e9 };
        let mut calls = Vec::new();
        for (place, call) in self.calls.iter().enumerate() {
            let own_fault = |refusal: Error| match refusal.field {
                Field::Model | Field::LoraTargets if call.model.is_some() => {
                    refusal.at(Field::CallModel).in_call(place)
                }
                Field::CallLengths => refusal.in_call(place),
                _ => refusal,
            };
            calls.push(self.call(call, scenario, &rollouts, limits).map_err(own_fault)?);
        }
        let first = |kind| calls.iter().find(|call| call.kind == kind);
        Ok(RlFigures {
            total_flops: calls.iter().map(|call| call.flops).sum::<Count>().checked()?,
            step_seconds: calls.iter().map(|call| call.seconds).sum(),
            time: super::estimate::of_step(&calls),
            gpu_hours: calls.iter().map(|call| call.seconds * f64::from(call.gpus) / 3600.0).sum(),
            actor_mfu_percent: first(CallKind::Generate).map(|call| call.mfu_percent),
            actor_mbu_percent: first(CallKind::Generate).and_then(|call| call.mbu_percent),
            learner_mfu_percent: first(CallKind::Train).map(|call| call.mfu_percent),
            prompts: rollouts.prompts.len() as u64,
            responses: rollouts.responses.len() as u64,
            peak_tflops,
            bandwidth_gb_s,
            assumptions: self.assumptions(scenario),
            calls,
        })
    }

    /// `limits` are one GPU's, per second.
    fn call(
        &self,
        call: &Call,
        scenario: &Scenario,
        rollouts: &Rollouts,
        limits: Throughput,
    ) -> Result<CallFigures> {
        let (model, all) =
            (call.model.as_ref().unwrap_or(&scenario.model), limits.times(call.gpus.into()));
        let hardware = self.hardware.or(&scenario.settings.hardware);
        let input = match (call.kind, &call.lengths) {
            (CallKind::Generate, None) => Input::Rollouts(rollouts.clone()),
            (CallKind::Generate, own) => {
                Input::Rollouts(self.rollouts(own.as_ref(), scenario.settings.seed)?)
            }
            (_, Some(own)) => {
                let own = own
                    .resized(rollouts.responses.len() as u64)
                    .map_err(|refusal| refusal.at(Field::CallLengths))?;
                Input::Sequences(own.table.summary().samples().collect())
            }
            (_, None) => Input::Sequences(
                rollouts.samples().map(|one| SampleCount::one(one.prompt + one.response)).collect(),
            ),
        };
        let mut cache = None;
        let (flops, least_seconds, reached, generation) = match &input {
            Input::Rollouts(rollouts) => {
                let serving = Serving::new(model, hardware.precision.bytes())?;
                let engine = limits.times(call.gpus_per_engine.into());
                let generation = Generation::new(&serving, rollouts, call.engines(), engine);
                generation.load().bytes().checked()?;
                let unlimited = Unlimited {
                    serving: &serving,
                    rollouts,
                    generation: &generation,
                    limits: engine,
                };
                cache = self.cache(call, model, hardware, unlimited);
                (
                    generation.load().flops,
                    generation.slowest().least_seconds(),
                    self.percent_of_roofline,
                    Some(generation),
                )
            }
            Input::Sequences(sequences) => {
                let [needed, run] = passes(call, model, &scenario.settings.training, sequences)?;
                (needed, run.to_f64() / all.flops, hardware.percent_of_peak, None)
            }
        };
        let seconds = call.seconds.unwrap_or(least_seconds * 100.0 / reached);
        let possible = all.times(seconds);
        let planned = match &input {
            Input::Rollouts(_) => None,
            Input::Sequences(sequences) => {
                call.estimate(model, sequences, &self.settings_of_calls(&scenario.settings))
            }
        };
        Ok(CallFigures {
            name: call.name.clone(),
            kind: call.kind,
            gpus: call.gpus,
            flops: flops.checked()?,
            seconds,
            time: planned.as_ref().and_then(|step| step.time.clone()),
            memory: planned.and_then(|step| step.memory),
            measured: call.seconds.is_some(),
            least_seconds,
            mfu_percent: 100.0 * flops.to_f64() / possible.flops,
            mbu_percent: generation
                .as_ref()
                .map(|one| 100.0 * one.load().bytes().to_f64() / possible.bytes),
            generation,
            cache,
            logged: Logged::new(call, model, &input, possible),
        })
    }
}

/// The FLOPs that a call needs, and those that it runs.
fn passes(
    call: &Call,
    model: &Model,
    training: &Training,
    sequences: &[SampleCount],
) -> Result<[Count; 2]> {
    let (plain, is_training) = (Training::default(), call.kind == CallKind::Train);
    let training = if is_training { training } else { &plain };
    let counter = FlopCounter::new(model, training)?;
    let counter = if call.value_head { counter.with_value_head(model) } else { counter };
    let total = |pass| {
        let (rates, rule) = (counter.rates(pass), RowRule::useful(training));
        sequences.iter().map(|one| rates.cost(rule, &[one.sample]) * one.count).sum()
    };
    Ok(if is_training {
        [Pass::Train, Pass::Hardware].map(total)
    } else {
        [total(Pass::Forward); 2]
    })
}

impl RlFigures {
    /// The first call that generates.
    pub fn actor(&self) -> Option<&CallFigures> {
        self.calls.iter().find(|call| call.kind == CallKind::Generate)
    }

    /// The first call that trains.
    pub fn learner(&self) -> Option<&CallFigures> {
        self.calls.iter().find(|call| call.kind == CallKind::Train)
    }

    /// The call that takes longest.
    pub fn longest(&self) -> &CallFigures {
        self.calls
            .iter()
            .fold(&self.calls[0], |most, one| if one.seconds > most.seconds { one } else { most })
    }

    /// The FLOPs a byte above which the peak binds, and not the bandwidth.
    pub fn ridge(&self) -> f64 {
        self.peak_tflops * 1e3 / self.bandwidth_gb_s
    }

    /// The most that one GPU can do at so many FLOPs a byte.
    pub fn roof_tflops(&self, intensity: f64) -> f64 {
        self.peak_tflops * (intensity / self.ridge()).min(1.0)
    }
}

impl CallFigures {
    /// Whether it is known not to fit in memory. One that was measured has run.
    pub fn overflows(&self) -> bool {
        let has_no_room = self.cache.as_ref().is_some_and(|cache| cache.slowdown.is_none());
        !self.measured && (has_no_room || self.memory.as_ref().is_some_and(StepMemory::overflows))
    }

    /// Whether its measured time is below the least possible.
    pub fn is_impossible(&self) -> bool {
        self.measured && self.seconds < self.least_seconds
    }
}
