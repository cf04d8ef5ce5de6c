//! What the run should take on its device, planned and timed as a step of the Overview is.

use serde::Serialize;

use super::run::Run;
use crate::cluster::{Device, Parallelism};
use crate::cost::ScoreBy;
use crate::evaluation::Estimated;
use crate::job::{Scenario, Settings};
use crate::lengths::Sample;
use crate::model::Model;
use crate::time::{Estimator, FITTED};
use crate::{limits, parallel};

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

/// The time of some tokens, and why it is only rough.
type Timed = (Estimated, f64, Vec<String>);

impl Run<'_> {
    /// `mfu` is the one that was measured. None without a device, or if such a step cannot be planned.
    pub(super) fn estimate(&self, job: &Scenario, mfu: f64) -> Option<RunEstimate> {
        let (run, device, settings) =
            (self.measurement, self.hardware.device?, self.settings(&job.settings)?);
        let rows = run.step_rows.or(run.step_tokens.map(|tokens| tokens.div_ceil(self.row.into())));
        let each = rows.map(|rows| rows.div_ceil(settings.ranks.into()));
        let (time, tokens, rough) = match run.seq_len {
            Some(tokens) => self.of_one_length(&job.model, device, settings, tokens, each)?,
            None => self.of_packed_rows(job, settings, each)?,
        };
        // A row of the run has its padding in it, and a plan's sequences do not.
        let tokens_per_second = tokens * self.real_share() / time.seconds;
        Some(RunEstimate {
            time: time.times(self.step_tokens() / tokens_per_second / time.seconds),
            tokens_per_second,
            mfu_percent: mfu * tokens_per_second / self.tokens_per_second(),
            rough,
        })
    }

    /// The job's, on the run's own hardware and GPUs.
    fn settings(&self, job: &Settings) -> Option<Settings> {
        let run = self.measurement;
        let mut settings =
            Settings { hardware: self.hardware.clone(), score_by: ScoreBy::Flops, ..job.clone() };
        if run.replica() > 1 || !self.is_the_job(job) {
            settings.parallelism = Parallelism {
                tp: Some(run.tensor_parallel),
                cp: run.context_parallel,
                pp: run.pipeline_parallel,
                ..Parallelism::default()
            };
            (settings.parallelism.sharding, settings.micro_batches) =
                (job.parallelism.sharding, None);
            settings.gpus_per_rank = run.replica().try_into().ok()?;
            settings.ranks = run.gpus / settings.gpus_per_rank;
        }
        Some(settings)
    }

    /// `each` is the rows of a step on one rank, if the run says.
    fn of_packed_rows(
        &self,
        job: &Scenario,
        mut settings: Settings,
        each: Option<u64>,
    ) -> Option<Timed> {
        let passes =
            (!self.is_the_job(&job.settings)).then_some(self.measurement.accumulation.into());
        if let Some(rows) = each.or(passes) {
            (settings.pack_first, settings.micro_batches) = (true, Some(rows.try_into().ok()?));
        }
        let step = Scenario { settings, ..job.clone() }.first_estimate(false).ok()??;
        step.time.map(|time| (time.estimated(), step.tokens.to_f64(), time.rough))
    }

    fn of_one_length(
        &self,
        model: &Model,
        device: Device,
        mut settings: Settings,
        tokens: u32,
        each: Option<u64>,
    ) -> Option<Timed> {
        let [sequences, passes] =
            [self.measurement.micro_batch, self.measurement.accumulation].map(u64::from);
        let [sequences, passes] = match each {
            Some(each) if passes == 1 => [sequences.min(each), each.div_ceil(sequences)],
            Some(each) => [each.div_ceil(passes), passes],
            None => [sequences, passes],
        };
        settings.capacity = sequences.checked_mul(tokens.into())?.try_into().ok()?;
        (settings.training, settings.micro_batches) = (self.training.clone(), None);
        let pieces = passes.checked_mul(settings.mesh().chunks().into())?;
        (sequences <= limits::STEP_SEQUENCES && pieces <= limits::STEP_PIECES).then_some(())?;
        settings.check().and_then(|()| parallel::check(model, &settings)).ok()?;
        let estimator = Estimator::new(model, &settings, device, &FITTED).ok()?;
        let (rough, row) =
            (estimator.doubts(&settings), vec![Sample::text(tokens); sequences as usize]);
        let timeline =
            estimator.repeating(&row, passes as usize, settings.hardware.time_scale()).ok()?;
        let all = passes as f64 * f64::from(settings.capacity) * f64::from(settings.ranks);
        Some((Estimated::around(timeline.seconds(), &settings, &rough), all, rough))
    }
}
