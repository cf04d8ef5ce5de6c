//! A step's time on its device, and how far that can be trusted.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::planning::{Planned, Planner};
use super::{Step, StepFigures};
use crate::choice::{Choice, choice};
use crate::cost::{Flops, ScoreBy};
use crate::count::Count;
use crate::display::{counted, grouped, percent, points, precise};
use crate::error::{Error, Result};
use crate::formula::{Formula, FormulaLine};
use crate::input::Inputs;
use crate::job::{Scenario, Settings};
use crate::memory::Footprint;
use crate::plan::{BySync, Fitted, Layout, Slot};
use crate::statistics;
use crate::time::{BANDS, Estimator, MicroBatchTime, TimeBreakdown, Timeline};

choice! {
    /// What a step's time rests on.
    pub enum TimeBasis {
        Estimated = "estimated", "Estimated", "The model's operations on the device, with constants fitted to published runs.";
        Anchored = "anchored", "Anchored", "That estimate, scaled by a step that was measured on your cluster.";
        Fitted = "fitted", "Fitted", "The time fitted to your measured micro-batches.";
    }
}

/// How long a step takes on its device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepTime {
    /// The likeliest time.
    pub seconds: f64,
    /// The ends of its band, within which nine published runs in ten would lie.
    pub low: f64,
    /// See `low`. For a fitted time, the band is the fit's error on each micro-batch.
    pub high: f64,
    /// Where the seconds go.
    pub breakdown: TimeBreakdown,
    /// The share of them in which GPUs wait for a stage, a shard or a rank.
    pub idle_share: f64,
    /// The seconds under both models of when ranks wait.
    pub by_sync: BySync<f64>,
    /// For the whole job, without padding.
    pub tokens_per_second: f64,
    /// The step's useful FLOPs, over the peak of all its GPUs.
    pub mfu_percent: f64,
    /// What it rests on.
    pub basis: TimeBasis,
    /// Why it is only rough, if it is. The wording may change.
    pub rough: Vec<String>,
}

/// An estimated time, with its band.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimated {
    /// As in [`StepTime`].
    pub seconds: f64,
    /// As in [`StepTime`].
    pub low: f64,
    /// As in [`StepTime`].
    pub high: f64,
}

impl Estimated {
    /// `rough` are the reasons to doubt it.
    pub(crate) fn around(seconds: f64, settings: &Settings, rough: &[String]) -> Self {
        let band = match settings.hardware.anchor {
            _ if !rough.is_empty() => BANDS.rough,
            Some(_) => BANDS.anchored,
            None => BANDS.usual,
        };
        Self { seconds, low: seconds / (1.0 + band), high: seconds * (1.0 + band) }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self { seconds: self.seconds * factor, low: self.low * factor, high: self.high * factor }
    }
}

impl StepTime {
    /// Its seconds and its band.
    pub fn estimated(&self) -> Estimated {
        Estimated { seconds: self.seconds, low: self.low, high: self.high }
    }

    /// `peak` says what the job's GPUs can do, as in `8 GPUs × 989 TFLOP/s`.
    pub(super) fn formulas(&self, tokens: Count, useful_flops: Count, peak: &str) -> Vec<Formula> {
        let seconds = |seconds| format!("{} s", precise(seconds));
        let parts = self.breakdown.parts().into_iter().filter(|part| part.seconds > 0.0);
        let lines = parts.map(|part| FormulaLine {
            label: part.label.into(),
            expression: part.meaning.into(),
            value: seconds(part.seconds),
        });
        let rule = format!(
            "{} Each part is a mean over the GPUs. The band is {} to {}.",
            self.basis.meaning(),
            seconds(self.low),
            seconds(self.high)
        );
        let step = seconds(self.seconds);
        vec![
            Formula::new("step_seconds", "Step time", &rule, lines.collect(), "Sum", step.clone()),
            Formula::single(
                "time_idle_share",
                "GPUs idle",
                "The bubble, and waiting for a shard or a rank, over the step.",
                format!("{} ÷ {step}", seconds(self.breakdown.idle())),
                format!("{:.6}%", 100.0 * self.idle_share),
            ),
            Formula::single(
                "step_tokens_per_second",
                "Tokens per second",
                "Each token counts once, and padding does not count.",
                format!("{} ÷ {step}", counted(tokens, "token")),
                precise(self.tokens_per_second),
            ),
            Formula::single(
                "step_mfu_percent",
                "Model FLOPs utilization",
                "The useful FLOPs of the step, over what all its GPUs could do in that time.",
                format!("{} FLOPs ÷ ({step} × {peak})", grouped(useful_flops)),
                format!("{:.6}%", self.mfu_percent),
            ),
        ]
    }
}

/// Rank → micro-batch.
pub(super) fn times(
    estimator: &Estimator,
    layout: &Layout,
    fitted: &Fitted,
) -> Vec<Vec<MicroBatchTime>> {
    let time = |slot: &Slot| {
        let time = estimator.micro_batch(&fitted.row(&slot.bin));
        if slot.filler { time.wasted() } else { time }
    };
    layout.iter().map(|rank| rank.iter().map(time).collect()).collect()
}

impl Planner {
    /// None unless steps are timed by the estimate.
    pub(super) fn timeline(&self, planned: &Planned) -> Option<Timeline> {
        Some(self.timeline_by(self.estimator.clone()?, planned))
    }

    pub(super) fn timeline_by(&self, estimator: Arc<Estimator>, planned: &Planned) -> Timeline {
        let Settings { sync, hardware, .. } = &self.scenario.settings;
        let plan = times(&estimator, &planned.layout, &planned.batch.fitted);
        Timeline::new(estimator, plan, *sync, hardware.time_scale())
    }

    /// None without a device. With a device and no `timeline`, the costs of `figures` are a fitted time.
    pub(super) fn step_time(
        &self,
        figures: &StepFigures,
        flops: &Flops,
        timeline: Option<&Timeline>,
    ) -> Option<StepTime> {
        let (settings, hardware) = (&self.scenario.settings, &self.scenario.settings.hardware);
        hardware.device?;
        let (by_sync, breakdown, basis, rough);
        let [low, high] = match timeline.zip(self.estimator.as_ref()) {
            Some((timeline, estimator)) => {
                by_sync = BySync::from_fn(|sync| timeline.seconds_under(sync));
                (breakdown, rough) =
                    (timeline.breakdown(settings.sync), estimator.doubts(settings));
                basis = if hardware.anchor.is_some() {
                    TimeBasis::Anchored
                } else {
                    TimeBasis::Estimated
                };
                let Estimated { low, high, .. } =
                    Estimated::around(timeline.seconds(), settings, &rough);
                [low, high]
            }
            None => {
                by_sync = BySync::from_fn(|sync| {
                    figures.by_sync.get(sync).step_cost.to_f64() / ScoreBy::FEMTOSECONDS_PER_SECOND
                });
                let seconds = *by_sync.get(settings.sync);
                let waiting_for_rank = seconds * figures.idle_share;
                let useful_compute = seconds - waiting_for_rank;
                breakdown =
                    TimeBreakdown { useful_compute, waiting_for_rank, ..TimeBreakdown::default() };
                (basis, rough) = (TimeBasis::Fitted, Vec::new());
                let error = self.scenario.timings.as_ref()?.fit().rms_error_ms / 1e3
                    * figures.micro_batches as f64;
                [(seconds - error).max(0.0), seconds + error]
            }
        };
        let seconds = *by_sync.get(settings.sync);
        let per_second = |amount: f64| if seconds > 0.0 { amount / seconds } else { 0.0 };
        let peak = self.mesh.gpus() as f64 * hardware.peak_tflops * 1e12;
        Some(StepTime {
            seconds,
            low,
            high,
            idle_share: per_second(breakdown.idle()),
            tokens_per_second: per_second(figures.tokens.to_f64()),
            mfu_percent: 100.0 * per_second(flops.useful_flops.to_f64()) / peak,
            breakdown,
            by_sync,
            basis,
            rough,
        })
    }
}

impl Step {
    /// When each of its passes runs, if it is timed by the estimate.
    #[doc(hidden)]
    pub fn timeline(&self) -> Option<&Timeline> {
        self.working.timeline.as_deref()
    }
}

impl StepFigures {
    /// Its time, unless it has no device or a fitted time replaces the estimate.
    pub fn estimate(&self) -> Option<&StepTime> {
        self.time.as_ref().filter(|time| time.basis != TimeBasis::Fitted)
    }

    /// The idle share that it is judged by: that of its estimated time, or else that of its costs.
    #[doc(hidden)]
    pub fn judged_idle_share(&self) -> f64 {
        self.estimate().map_or(self.idle_share, |time| time.idle_share)
    }
}

impl Settings {
    /// The anchor under which `steps` take the measured step time on average. None if none was measured.
    ///
    /// # Errors
    /// When that is so far from the estimate that it cannot be of this job.
    #[doc(hidden)]
    pub fn anchor_for(&self, steps: &[StepFigures]) -> Result<Option<f64>> {
        let Some(measured) = self.measured_step_seconds else { return Ok(None) };
        let refuse =
            |problem: String, advice| Error::of_input("measured_step_seconds", problem, advice);
        let planned = steps.iter().filter_map(StepFigures::estimate).map(|time| time.seconds);
        let mean = statistics::mean(&Vec::from_iter(planned.filter(|&seconds| seconds > 0.0)));
        if mean == 0.0 {
            let advice = "Name a device, and give no measured micro-batches.";
            return Err(refuse("There is no estimate to anchor.".into(), advice));
        }
        let mfu = steps
            .iter()
            .filter_map(StepFigures::estimate)
            .map(|time| time.mfu_percent)
            .fold(0.0, f64::max);
        let advice = "Check its unit, the batch and the number of GPUs.";
        if mfu * mean / measured > 100.0 {
            return Err(refuse(
                format!("That would be an MFU of {}.", points(mfu * mean / measured)),
                advice,
            ));
        }
        let mut hardware = self.hardware.clone();
        let anchor = measured / mean * hardware.time_scale();
        hardware.anchor = Some(anchor);
        hardware.check_limits().map(|()| Some(anchor)).map_err(|_| {
            let problem =
                format!("That is {} of the estimate, too far to be this job's.", percent(anchor));
            refuse(problem, advice)
        })
    }
}

impl Scenario {
    /// With its measured step time, if it has one, turned into the anchor that also holds for other settings.
    ///
    /// # Errors
    /// As for [`Self::steps`], and when there is no estimate or the time is nowhere near it.
    pub fn anchored(mut self) -> Result<Self> {
        if self.settings.measured_step_seconds.is_some() {
            self.settings.hardware.anchor = self.settings.anchor_for(&self.steps()?.figures()?)?;
            self.settings.measured_step_seconds = None;
        }
        Ok(self)
    }

    /// The figures of its first step. None unless its time is estimated.
    pub(crate) fn first_estimate(&self, has_value_head: bool) -> Result<Option<StepFigures>> {
        let mut steps = self.steps()?;
        if has_value_head {
            let planner = &mut steps.planner;
            let estimator = planner.estimator.take().map(Arc::unwrap_or_clone);
            planner.estimator = estimator.map(|estimator| Arc::new(estimator.with_value_head()));
            planner.footprint =
                Footprint::with_value_head(&self.model, &self.settings).map(Arc::new);
        }
        let figures = steps.at(0)?.figures;
        Ok(figures.estimate().is_some_and(|time| time.seconds > 0.0).then_some(figures))
    }
}
