//! What the run should take on its device, planned and timed as a step of the Overview is.

use serde::Serialize;

use super::run::Run;
use crate::cluster::Parallelism;
use crate::cost::ScoreBy;
use crate::evaluation::Estimated;
use crate::job::{Scenario, Settings};
use crate::lengths::{Lengths, Sample, SampleCount};
use crate::limits;
use crate::plan::Packer;

/// The run, by the estimate of a step's time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunEstimate {
    /// Of a step of the run's own size.
    #[serde(flatten)]
    pub time: Estimated,
    /// For the whole job.
    pub tokens_per_second: f64,
    /// Counted as the run's own MFU is.
    pub mfu_percent: f64,
    /// Why it is only rough, if it is.
    pub rough: Vec<String>,
}

impl Run<'_> {
    /// `mfu` is the one that was measured. None without a device, or if such a step cannot be planned.
    pub(super) fn estimate(&self, job: &Scenario, mfu: f64) -> Option<RunEstimate> {
        self.hardware.device?;
        let (time, tokens) = self.as_planned(job)?.first_estimate(false).ok()??;
        // A row of the run has its padding in it, and a plan's sequences do not.
        let tokens_per_second = tokens.to_f64() * self.real_share() / time.seconds;
        Some(RunEstimate {
            time: time.times(self.step_tokens() / tokens_per_second / time.seconds),
            tokens_per_second,
            mfu_percent: mfu * tokens_per_second / self.tokens_per_second(),
            rough: time.rough,
        })
    }

    fn as_planned(&self, job: &Scenario) -> Option<Scenario> {
        let (run, own) = (self.measurement, &job.settings);
        let mut settings =
            Settings { hardware: self.hardware.clone(), score_by: ScoreBy::Flops, ..own.clone() };
        if run.replica() > 1 || !self.is_the_job(own) {
            settings.parallelism = Parallelism {
                tp: Some(run.tensor_parallel),
                cp: run.context_parallel,
                pp: run.pipeline_parallel,
                sharding: own.parallelism.sharding,
                ..Parallelism::default()
            };
            settings.gpus_per_rank = run.replica().try_into().ok()?;
            settings.ranks = run.gpus / settings.gpus_per_rank;
        }
        let rows = run.step_rows.or(run.step_tokens.map(|tokens| tokens.div_ceil(self.row.into())));
        let each = rows.map(|rows| rows.div_ceil(settings.ranks.into()));
        let Some(tokens) = run.seq_len else {
            if let Some(each) = each {
                (settings.pack_first, settings.micro_batches) = (true, Some(each.try_into().ok()?));
            }
            return Some(Scenario { settings, ..job.clone() });
        };
        let passes = u64::from(run.accumulation);
        let sequences = each.map_or(run.micro_batch.into(), |each| each.div_ceil(passes));
        let count = (sequences * passes)
            .checked_mul(settings.ranks.into())
            .filter(|&all| all <= limits::STEP_SEQUENCES)?;
        let settings = Settings {
            gpus_per_rank: settings.gpus_per_rank,
            sync: settings.sync,
            training: self.training.clone(),
            hardware: settings.hardware,
            parallelism: settings.parallelism,
            software: settings.software,
            pack_first: true,
            packer: Packer::FirstFitDecreasing,
            ..Settings::new((sequences * u64::from(tokens)).try_into().ok()?, settings.ranks)
        };
        let lengths =
            Lengths::of_counts(&[SampleCount { sample: Sample::text(tokens), count }]).ok()?;
        Some(Scenario::new(job.model.clone(), lengths, settings))
    }
}
