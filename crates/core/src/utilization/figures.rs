//! The figure to defend, and those around it.

use serde::Serialize;

use super::explain::explain;
use super::run::Run;
use super::{Explanation, Measurement, RunEstimate};
use crate::choice::Choice;
use crate::conventions::Convention;
use crate::error::Result;
use crate::job::Scenario;

/// How much of its hardware a run uses. Tokens count once for the job, and padding does not count.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Utilization {
    /// The FLOPs that training needs, over the peak. It is never clamped.
    pub mfu_percent: f64,
    /// The FLOPs that are run, recomputation included, over the peak.
    pub hfu_percent: f64,
    /// The FLOPs of MFU, on each GPU.
    pub tflops_per_gpu: f64,
    /// One GPU's dense peak.
    pub peak_tflops: f64,
    /// For the whole job.
    pub tokens_per_second: f64,
    /// Sequences, for the whole job.
    pub samples_per_second: f64,
    /// What DeepSpeed's profiler would print for that.
    pub samples_per_second_by_deepspeed: f64,
    /// At an HFU of 100%.
    pub most_tokens_per_second: f64,
    /// Forward and backward, on average.
    pub flops_per_token: f64,
    /// For the layout's micro-batches.
    pub step_seconds: f64,
    /// A step's time at an HFU of 100%.
    pub least_step_seconds: f64,
    /// With timers: the forward pass, the backward pass and the whole iteration of one micro-batch.
    pub micro_batch_ms: Option<[f64; 3]>,
    /// What the figures take for granted.
    pub assumptions: Vec<String>,
    /// What may make them far off.
    pub warnings: Vec<String>,
    /// The rows per step that a warning suggests.
    #[serde(skip)]
    pub suggested_rows: Option<u64>,
    /// The sequences in one pass of one replica, on average.
    #[serde(skip)]
    pub(super) micro_batch: f64,
    /// Where the rest of the peak goes.
    pub gap: Gap,
    /// Its speed at the assumed MFU.
    pub forecast: Forecast,
    /// What each convention that applies would give, `exact` first.
    pub conventions: Vec<ByConvention>,
    /// Whether a reported figure is right as it is.
    pub agrees: Option<bool>,
    /// If it is not: single causes, then pairs, each closest first; then those whose size was solved for.
    pub explanations: Vec<Explanation>,
    /// A likely cause that misses by little more than a rounding, where no likely one fits alone.
    pub near_miss: Option<Explanation>,
    /// How many single causes and pairs fit. At most 12 are listed.
    pub matches: u64,
}

/// Shares of the peak, in percent. With the MFU they make 100, unless the run is impossible.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// Forward passes that run again.
    pub recomputation: f64,
    /// At the cost of an average token.
    pub padding: f64,
    /// That of the scenario's first step, if the run has the scenario's lengths and as many GPUs.
    pub idle_ranks: f64,
    /// Kernels below their peak, communication, bubbles and the optimizer.
    pub rest: f64,
}

/// What the job would do at an assumed MFU.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecast {
    /// For the whole job.
    pub tokens_per_second: f64,
    /// For the layout's micro-batches.
    pub step_seconds: f64,
    /// For a billion tokens.
    pub gpu_hours_per_billion_tokens: f64,
    /// With a device: the same run by the estimate of a step's time, which assumes no MFU.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<RunEstimate>,
}

/// One convention's figure for the run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ByConvention {
    /// Which.
    pub convention: Convention,
    /// With its count in the numerator, and all else the same.
    pub mfu_percent: f64,
}

impl Measurement {
    /// Its figures, for the scenario's model and way of training.
    ///
    /// # Errors
    /// When a value is out of range.
    pub fn utilization(&self, scenario: &Scenario) -> Result<Utilization> {
        let (run, gpus) = (Run::new(scenario, self)?, f64::from(self.gpus));
        let (tokens_per_second, flops_per_token) = (run.tokens_per_second(), run.flops_per_token());
        let tflops_per_gpu = tokens_per_second * flops_per_token / gpus / 1e12;
        let mfu = 100.0 * tflops_per_gpu / run.hardware.peak_tflops;
        let (hfu, step_seconds) =
            (mfu * run.factor(run.flops.hardware_flops), run.step_tokens() / tokens_per_second);

        let has_ranks = run.is_the_job(&scenario.settings) && scenario.settings.ranks > 1;
        let step = has_ranks.then(|| scenario.step(0).ok()).flatten();
        let (idle_ranks, padding) = (
            step.map_or(0.0, |step| 100.0 * step.figures.idle_share),
            hfu / run.real_share() - hfu,
        );
        let assumed_rate = tokens_per_second * self.assumed_percent / mfu;

        let by = |&convention: &Convention| {
            Some(ByConvention { convention, mfu_percent: mfu * run.by_convention(convention)? })
        };
        let mut figures = Utilization {
            mfu_percent: mfu,
            hfu_percent: hfu,
            tflops_per_gpu,
            peak_tflops: run.hardware.peak_tflops,
            tokens_per_second,
            samples_per_second: run.timers(step_seconds).samples_per_second(),
            samples_per_second_by_deepspeed: run
                .timers(step_seconds)
                .samples_per_second_by_deepspeed(),
            most_tokens_per_second: tokens_per_second * 100.0 / hfu,
            flops_per_token,
            step_seconds,
            least_step_seconds: step_seconds * hfu / 100.0,
            micro_batch_ms: run.micro_batch_ms(),
            assumptions: run.assumptions(),
            warnings: run.warnings(),
            suggested_rows: run.rows_if_meant(),
            micro_batch: run.timers(step_seconds).micro_batch,
            gap: Gap {
                recomputation: hfu - mfu,
                padding,
                idle_ranks,
                rest: (100.0 - hfu - padding - idle_ranks).max(0.0),
            },
            forecast: Forecast {
                tokens_per_second: assumed_rate,
                step_seconds: run.step_tokens() / assumed_rate,
                gpu_hours_per_billion_tokens: gpus * 1e9 / assumed_rate / 3600.0,
                estimate: run.estimate(scenario, mfu),
            },
            conventions: Convention::ALL
                .iter()
                .filter(|one| one.counts_training())
                .filter_map(by)
                .collect(),
            agrees: None,
            explanations: Vec::new(),
            near_miss: None,
            matches: 0,
        };
        if let Some(reported) = self.reported {
            explain(&run, reported, &mut figures);
        }
        Ok(figures)
    }
}
