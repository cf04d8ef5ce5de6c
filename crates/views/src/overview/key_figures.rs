//! The figures that two plans are compared by: those of the step on show, and the means over all steps.

use flopsheet_core::display::grouped;
use flopsheet_core::evaluator::AllSteps;
use flopsheet_core::{Choice, OverlongReport, Settings, StepFigures};

use super::Shown;
use super::memory::Known;
use crate::document::{KeyFigure, Value};
use crate::memory;

/// `all` is None if there is one step, or while the others are being planned.
pub(super) fn key_figures(
    shown: &Shown,
    all: Option<&AllSteps>,
    overlong: &OverlongReport,
    memory: Option<&Known>,
) -> Vec<KeyFigure> {
    let Shown { job, step, .. } = shown;
    // A refused step costs nothing, which would read as a saving.
    if step.refused.is_some() {
        return Vec::new();
    }
    let (own, lost) = (&step.figures, overlong.tokens_lost.share_of(job.lengths.figures.tokens));
    let place = all.map(|_| format!(", step {}", grouped(own.index + 1))).unwrap_or_default();
    let of_step = [
        KeyFigure::share(
            "idle_share",
            if own.estimate().is_some() { "Ranks idle by FLOPs" } else { "Ranks idle" },
            Value::fraction(own.idle_share),
        ),
        KeyFigure::new(
            "step_seconds",
            "Step time",
            Value::seconds(own.step_seconds).approximate(own.estimate().is_some()),
        ),
        KeyFigure::new("step_cost", "Critical path", own.scored_by.value(own.step_cost)),
        KeyFigure::new("lower_bound", "Lower bound", own.scored_by.value(own.lower_bound)),
        KeyFigure::new("train_flops", "FLOPs", Value::flops(step.flops.train_flops)),
        KeyFigure::share("fill", "Bins full", Value::fraction(own.fill)),
        KeyFigure::new("micro_batches", "Micro-batches per rank", Value::count(own.micro_batches)),
    ];
    let placed = |figure: KeyFigure| KeyFigure { name: figure.name + &place, ..figure };
    let timed = own.estimate().into_iter().flat_map(|time| {
        [
            KeyFigure::share("time_idle_share", "GPUs idle", Value::fraction(time.idle_share)),
            KeyFigure::new(
                "step_tokens_per_second",
                "Tokens per second",
                Value::amount(time.tokens_per_second),
            ),
            KeyFigure::share("step_mfu", "MFU", Value::fraction(time.mfu_percent / 100.0)),
        ]
    });
    let lost = KeyFigure::share("tokens_lost_share", "Tokens lost, of all", Value::fraction(lost));
    let fullest = memory.map(|memory| &memory.job.fullest);
    let memory = [
        fullest.map(|gpu| KeyFigure::new("peak_bytes", "Peak memory", memory::peak(gpu))),
        fullest.and_then(|gpu| {
            Some(KeyFigure::new("memory_fit", "Memory", gpu.fit()?.label().into()))
        }),
    ];
    // Programs may rely on the places of the first eight.
    of_step
        .map(placed)
        .into_iter()
        .chain([lost])
        .chain(timed.map(placed))
        .chain(memory.into_iter().flatten())
        .chain(all.into_iter().flat_map(|all| means(all, own, &job.scenario.settings)))
        .collect()
}

fn means(all: &AllSteps, shown: &StepFigures, settings: &Settings) -> [KeyFigure; 5] {
    // With no device, the steps were planned once for any hardware, which changes all their times by one factor.
    let untimed = all.figures[shown.index as usize].step_seconds;
    let factor = if untimed > 0.0 { shown.step_seconds / untimed } else { 1.0 };
    let each = |figure: &dyn Fn(&StepFigures) -> f64| {
        all.figures.iter().filter(|step| step.faults.refusal.is_none()).map(figure).collect()
    };
    let (steps, is_estimate) = (all.summary.steps_in_epoch as f64, shown.estimate().is_some());
    let gpus = f64::from(settings.ranks) * f64::from(settings.gpus_per_rank);
    [
        KeyFigure::mean(each(&|step| step.step_seconds * factor), |mean| {
            KeyFigure::new(
                "mean_step_seconds",
                "Step time, mean",
                Value::seconds(mean).approximate(is_estimate),
            )
        }),
        KeyFigure::mean(each(&StepFigures::judged_idle_share), |mean| {
            KeyFigure::share(
                "mean_idle_share",
                if is_estimate { "GPUs idle, mean" } else { "Ranks idle, mean" },
                Value::fraction(mean),
            )
        }),
        KeyFigure::mean(each(&|step| step.tokens.to_f64()), |mean| {
            KeyFigure::new("mean_tokens", "Tokens per step, mean", Value::amount(mean))
        }),
        KeyFigure::mean(each(&|step| step.step_seconds * factor * steps), |epoch| {
            KeyFigure::new(
                "epoch_seconds",
                "One epoch",
                Value::seconds(epoch).approximate(is_estimate),
            )
        }),
        KeyFigure::mean(
            each(&|step| step.step_seconds * factor * steps * gpus / 3600.0),
            |hours| {
                KeyFigure::new(
                    "epoch_gpu_hours",
                    "Its GPU-hours",
                    Value::amount(hours).approximate(is_estimate),
                )
            },
        ),
    ]
}
