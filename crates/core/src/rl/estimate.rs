//! A call that scores or trains, planned and timed as a step of the Overview is.

use super::{Call, CallFigures, CallKind, RlStep};
use crate::cluster::Parallelism;
use crate::cost::{Mode, Training};
use crate::evaluation::{Estimated, StepFigures, StepTime};
use crate::job::{Scenario, Settings};
use crate::lengths::{Lengths, SampleCount};
use crate::model::Model;

impl RlStep {
    /// The job's settings, on this step's hardware and without those that each call sets for itself.
    pub(crate) fn settings_of_calls(&self, job: &Settings) -> Settings {
        Settings {
            capacity: job.capacity,
            gpus_per_rank: job.gpus_per_rank,
            sync: job.sync,
            parallelism: job.parallelism.clone(),
            software: job.software.clone(),
            strategy: job.strategy,
            seed: job.seed,
            training: job.training.clone(),
            hardware: self.hardware.or(&job.hardware).clone(),
            ..Settings::new(1, 1)
        }
    }
}

impl Call {
    /// One step of all its `sequences` on its GPUs. The job's layout serves if it can run there, and
    /// otherwise each GPU is a rank. None without a device, or if the strategy has no plan.
    pub(super) fn estimate(
        &self,
        model: &Model,
        sequences: &[SampleCount],
        shared: &Settings,
    ) -> Option<StepFigures> {
        shared.hardware.device?;
        let (lengths, mut settings) = (Lengths::of_counts(sequences).ok()?, shared.clone());
        // No sequence is cut, so that the call does the same work as its FLOPs say.
        let longest = lengths.table.summary().longest_row.next_multiple_of(shared.parallelism.cp);
        settings.capacity = settings.capacity.max(longest);
        if self.kind != CallKind::Train {
            settings.training = Training { mode: Mode::Forward, ..Training::default() };
        }
        let flat =
            Parallelism { sharding: settings.parallelism.sharding, ..Parallelism::default() };
        let layouts =
            [settings.clone(), Settings { gpus_per_rank: 1, parallelism: flat, ..settings }];
        let fitting =
            layouts.into_iter().filter(|layout| self.gpus.is_multiple_of(layout.gpus_per_rank));
        let mut estimates = fitting.map(|layout| {
            let settings = Settings { ranks: self.gpus / layout.gpus_per_rank, ..layout };
            Scenario::new(model.clone(), lengths.clone(), settings).first_estimate(self.value_head)
        });
        estimates.find_map(Result::ok)?
    }
}

/// The calls one after another: each as measured, or else as planned or as its cache allows. None if none was planned.
pub(super) fn of_step(calls: &[CallFigures]) -> Option<Estimated> {
    calls.iter().find(|call| call.time.is_some() && !call.measured)?;
    let sum = |end: fn(&StepTime) -> f64| {
        let seconds = |call: &CallFigures| {
            let estimate = call.time.as_ref().map(end).or_else(|| call.cache.as_ref()?.seconds);
            estimate.filter(|_| !call.measured).unwrap_or(call.seconds)
        };
        calls.iter().map(seconds).sum()
    };
    Some(Estimated {
        seconds: sum(|time| time.seconds),
        low: sum(|time| time.low),
        high: sum(|time| time.high),
    })
}
