//! Every figure of a saved scenario, for whichever views it has used.

use serde::Serialize;

use super::Changes;
use crate::error::Result;
use crate::rl::RlFigures;
use crate::utilization::Utilization;
use crate::{Choice, Comparison, Count, Part, Report, Saved, View};

/// The plan's report, and whatever else the scenario asks for.
#[derive(Serialize)]
pub struct SavedReport {
    #[serde(flatten)]
    report: Report,
    shown_step: u64,
    sender_step_cost: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    utilization: Option<Utilization>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rl_step: Option<RlFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
}

impl SavedReport {
    /// # Errors
    /// When any part of `saved` is refused.
    #[inline(never)]
    pub fn of(saved: &Saved) -> Result<Self> {
        let scenario = &saved.scenario;
        let compare = || scenario.compare(&saved.questions, Part::ALL);
        Ok(Self {
            shown_step: scenario.step(saved.step)?.figures.index,
            sender_step_cost: saved.step_cost,
            comparison: (saved.view == View::Compare).then(compare).transpose()?,
            utilization: saved.run.as_ref().map(|run| run.utilization(scenario)).transpose()?,
            rl_step: saved.rl_step.as_ref().map(|step| step.figures(scenario)).transpose()?,
            changes: Changes::of(saved)?,
            report: scenario.report()?,
        })
    }

    /// One object, with every digit of every count.
    #[inline(never)]
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}
