//! A scenario's figures. Evaluation is pure: no I/O, no clock, and only seeded draws.

mod balancer;
mod batches;
pub(crate) mod compare;
mod dataset;
mod estimates;
mod extremes;
mod faults;
mod finding;
mod floors;
mod layouts;
mod listed;
mod memory;
mod planning;
mod row_choices;
mod scoring;
mod step;
mod steps;
mod summary;
mod timed;
mod trace;
mod trial;
mod whole;
mod within_ranks;

use serde::Serialize;

pub use self::balancer::Balancer;
pub(crate) use self::dataset::Datasets;
pub use self::extremes::Extremes;
pub use self::faults::Faults;
pub use self::finding::Finding;
pub use self::layouts::OtherLayout;
pub use self::memory::JobMemory;
pub use self::row_choices::{PackedRows, RowChoices};
pub use self::step::{MicroBatch, Placed, Step, StepFigures, Waiting};
pub use self::steps::Steps;
pub use self::summary::{Spread, Summary};
pub use self::timed::{Estimated, StepTime, TimeBasis};
pub(crate) use self::trial::Trial;
pub use self::whole::{Packed, attention_share, count_bins, count_flops, pack};
use crate::cost::{Flops, ModelReport};
use crate::error::Result;
use crate::job::{Scenario, Settings};
use crate::lengths::LengthsReport;
use crate::plan::OverlongReport;

/// Every figure of a scenario.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The model.
    pub model: ModelReport,
    /// The whole input.
    pub lengths: LengthsReport,
    /// The settings, defaults included.
    pub settings: Settings,
    /// The FLOPs of the whole input, with no sequence cut, padded or joined to another.
    pub flops: Flops,
    /// What the capacity does to the whole input.
    pub overlong: OverlongReport,
    /// For buckets and quantiles, how far they let the first step's figures move.
    pub extremes: Option<Extremes>,
    /// What is assumed of the layout, and what the chosen trainer lacks of it. The wording may change.
    pub layout_notes: Vec<String>,
    /// A split of the layers over the pipeline that makes the first step faster, if one is found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub better_split: Option<Vec<u32>>,
    /// With a device and a config: the fullest GPU over the steps, and the largest capacity that fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<JobMemory>,
    /// Figures over the steps.
    pub summary: Summary,
    /// Each planned step.
    pub steps: Vec<Step>,
}

impl Scenario {
    /// Plans every step, and keeps them all. [`Self::steps`] gives them one at a time.
    ///
    /// # Errors
    /// As for [`Self::steps`], and when the strategy refuses every step.
    pub fn report(&self) -> Result<Report> {
        let planner = self.steps()?;
        let (overlong, in_epoch) = (planner.overlong().clone(), planner.in_epoch());
        let steps: Vec<Step> = planner.collect::<Result<_>>()?;
        let summary = Summary::of(steps.iter().map(|step| &step.figures), in_epoch);
        summary.require_a_plan()?;
        let schedule = steps
            .iter()
            .find_map(|step| self.settings.schedule_warning(step.figures.micro_batches));
        Ok(Report {
            model: self.model.report(&self.settings.training)?,
            lengths: self.lengths.report(),
            settings: self.settings.clone(),
            flops: self.input_flops()?,
            overlong,
            extremes: self.extremes(0),
            layout_notes: self.layout_notes().into_iter().chain(schedule).collect(),
            better_split: steps.first().and_then(Step::better_split),
            memory: self.memory(steps.iter().map(|step| &step.figures)),
            summary,
            steps,
        })
    }
}
