//! DeepSpeed's FLOPs profiler, which measures one micro-batch and times the whole step.

use super::{Case, Convention, Figures};
use crate::error::Result;

pub(super) const DEEPSPEED: Convention = Convention {
    id: "deepspeed",
    label: "DeepSpeed's profiler",
    meaning: "It divides one micro-batch's work by the whole step's time, and counts samples on every model-parallel rank.",
    source: "deepspeedai/DeepSpeed at edaa722126, flops_profiler/profiler.py",
    counts_training: false,
    count: |case, figures| count(case, false, figures),
};

pub(super) const DEEPSPEED_FIXED: Convention = Convention {
    id: "deepspeed-fixed",
    label: "DeepSpeed's profiler, fixed",
    meaning: "Its latencies are those of one micro-batch, and it counts samples once for each replica.",
    source: "deepspeedai/DeepSpeed, as pull request 8763 describes it",
    counts_training: false,
    count: |case, figures| count(case, true, figures),
};

/// One step of a job.
pub(crate) struct Timers {
    pub(crate) step_seconds: f64,
    pub(crate) micro_batch: f64,
    pub(crate) micro_batches: f64,
    pub(crate) gpus: f64,
    pub(crate) model_parallel: f64,
}

impl Timers {
    pub(crate) fn samples_per_second(&self) -> f64 {
        self.micro_batch * self.micro_batches * (self.gpus / self.model_parallel)
            / self.step_seconds
    }

    /// It is right only where the two happen to cancel.
    pub(crate) fn samples_per_second_by_deepspeed(&self) -> f64 {
        Self { micro_batches: 1.0, model_parallel: 1.0, ..*self }.samples_per_second()
    }
}

fn count(case: &Case, is_fixed: bool, figures: &mut Figures) -> Result<()> {
    let keys = &case.keys;
    let micro_batches = keys.list("fwd_ms")?.len();
    let total = |key| {
        let times = keys.list(key)?.iter().map(|time| time.as_f64().filter(|&time| time > 0.0));
        let sum = Some(times)
            .filter(|times| times.len() == micro_batches.max(1))
            .and_then(Iterator::sum::<Option<f64>>);
        sum.ok_or_else(|| keys.wrong(key, "a time above 0 for each micro-batch"))
    };
    let forward = total("fwd_ms")?;
    let step = forward + total("bwd_ms")? + keys.real_or_zero("step_ms")?;
    let (gpus, model_parallel) = (keys.whole("gpus", 1)?, keys.whole_or("model_parallel", 1, 1)?);
    if !gpus.is_multiple_of(model_parallel) {
        return Err(keys.wrong("model_parallel", "a number that divides gpus"));
    }
    let timers = Timers {
        step_seconds: step / 1e3,
        micro_batch: keys.whole("micro_batch", 1)? as f64,
        micro_batches: micro_batches as f64,
        gpus: gpus as f64,
        model_parallel: model_parallel as f64,
    };
    let share = if is_fixed { timers.micro_batches } else { 1.0 };
    let flops =
        (3.0 + keys.real_or_zero("recompute_fwd_factor")?) * keys.positive("fwd_flops_per_gpu")?;
    figures.real("fwd_latency_ms", forward / share);
    figures.real("iter_latency_ms", step / share);
    figures.real("flops_per_second_per_gpu", flops / (timers.step_seconds / share));
    figures.real(
        "samples_per_second",
        if is_fixed {
            timers.samples_per_second()
        } else {
            timers.samples_per_second_by_deepspeed()
        },
    );
    Ok(())
}
