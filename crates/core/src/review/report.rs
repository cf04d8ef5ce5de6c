//! Every figure of a saved scenario, for whichever views it has used.

use serde::Serialize;

use super::Changes;
use crate::choice::Choice;
use crate::count::Count;
use crate::error::Result;
use crate::evaluation::Report;
use crate::evaluation::compare::{Comparison, Part};
use crate::rl::RlFigures;
use crate::saved::{Saved, View};
use crate::utilization::Utilization;

/// The plan's report, and whatever else the scenario asks for.
#[derive(Serialize)]
pub struct SavedReport {
    #[serde(flatten)]
    report: Report,
    shown_step: u64,
    sender_step_cost: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
    /// Why the Compare view's questions have no answer. The plan stands without one.
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison_refused: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    utilization: Option<Utilization>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rl_step: Option<RlFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
}

impl SavedReport {
    /// # Errors
    /// When its plan, its run or its RL step is refused.
    pub fn of(saved: &Saved) -> Result<Self> {
        let scenario = &saved.scenario;
        let comparison =
            (saved.view == View::Compare).then(|| scenario.compare(&saved.questions, Part::ALL));
        Ok(Self {
            shown_step: scenario.step(saved.step)?.figures.index,
            sender_step_cost: saved.step_cost,
            comparison_refused: comparison
                .as_ref()
                .and_then(|outcome| Some(outcome.as_ref().err()?.to_string())),
            comparison: comparison.and_then(Result::ok),
            utilization: saved.run.as_ref().map(|run| run.utilization(scenario)).transpose()?,
            rl_step: saved.rl_step.as_ref().map(|step| step.figures(scenario)).transpose()?,
            changes: Changes::of(saved)?,
            report: scenario.report()?,
        })
    }

    /// One object, with every digit of every count.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}
