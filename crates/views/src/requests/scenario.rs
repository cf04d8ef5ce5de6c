//! Questions about a whole scenario. For people, each is answered by one of the page's views.

use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::rl::RlFigures;
use flopsheet_core::tune::Tuning;
use flopsheet_core::utilization::{Measurement, Utilization};
use flopsheet_core::{
    Choice, Comparison, Count, Part, Questions, Report, Result, Saved, Scenario, View,
};
use serde::Serialize;

use super::data::{lengths_line, model_line};
use super::{Request, Tune};
use crate::context::Job;
use crate::document::{Block, Document, Fact, Medium};
use crate::review::Changes;
use crate::{ViewUnit, compare, document, finished, form};

/// `scenario` with the figure of its first step, ready to be a link.
///
/// # Errors
/// When that step is refused.
pub fn at_first_step(scenario: Scenario) -> Result<Saved> {
    let first = scenario.step(0)?.figures;
    Ok(Saved::new(scenario, &first))
}

/// Every step, packed and dealt to the ranks.
pub struct Plan(pub Scenario);

impl Request for Plan {
    type Figures = Report;

    fn figures(&self) -> Result<Report> {
        self.0.report()
    }

    fn document(&self) -> Result<Document> {
        Run(self.0.clone().into()).document()
    }

    fn saved(&self) -> Result<Saved> {
        at_first_step(self.0.clone())
    }
}

/// Cost proxies, strategies and packers side by side.
#[allow(missing_docs, reason = "each field is the input of that name")]
pub struct Compare {
    pub scenario: Scenario,
    pub questions: Questions,
    /// None takes the quick ones.
    pub parts: Option<Vec<Part>>,
}

impl Compare {
    fn parts(&self) -> &[Part] {
        self.parts.as_deref().unwrap_or(Part::USUAL)
    }
}

impl Request for Compare {
    type Figures = Comparison;

    fn figures(&self) -> Result<Comparison> {
        self.scenario.compare(&self.questions, self.parts())
    }

    fn document(&self) -> Result<Document> {
        let (saved, evaluator) = (self.saved()?, Evaluator::default());
        whole(finished(&evaluator, || compare::document(&saved, &evaluator, self.parts()))?)
    }

    fn saved(&self) -> Result<Saved> {
        let mut saved = at_first_step(self.scenario.clone())?;
        (saved.view, saved.questions) = (View::Compare, self.questions.clone());
        Ok(saved)
    }
}

/// A measured run's MFU, and the mistakes that would give a reported one.
#[allow(missing_docs, reason = "each field is the input of that name")]
pub struct Mfu {
    pub scenario: Scenario,
    pub run: Measurement,
}

impl Request for Mfu {
    type Figures = Utilization;

    fn figures(&self) -> Result<Utilization> {
        self.run.utilization(&self.scenario)
    }

    fn document(&self) -> Result<Document> {
        Run(self.saved()?).document()
    }

    fn saved(&self) -> Result<Saved> {
        let mut saved = Saved::from(self.scenario.clone());
        (saved.view, saved.run) = (View::Utilization, Some(self.run.clone()));
        Ok(saved)
    }
}

/// A scenario from a link or a file.
pub struct Run(pub Saved);

/// The plan's report, and the figures of whichever other views a scenario has used.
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
    tuning: Option<Tuning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    utilization: Option<Utilization>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rl_step: Option<RlFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
}

impl Request for Run {
    type Figures = SavedReport;

    fn figures(&self) -> Result<SavedReport> {
        let (saved, scenario) = (&self.0, &self.0.scenario);
        let comparison =
            (saved.view == View::Compare).then(|| scenario.compare(&saved.questions, Part::ALL));
        let tune = Tune {
            scenario: scenario.clone(),
            goal: saved.goal.clone(),
            has_present: true,
            threads: 1,
        };
        Ok(SavedReport {
            // With no device there is nothing to tune, and the plan stands.
            tuning: (saved.view == View::Tune).then(|| tune.figures().ok()).flatten(),
            shown_step: scenario.step(saved.step)?.figures.index,
            sender_step_cost: saved.step_cost,
            comparison_refused: comparison
                .as_ref()
                .and_then(|outcome| Some(outcome.as_ref().err()?.to_string())),
            comparison: comparison.and_then(Result::ok),
            utilization: saved.run.as_ref().map(|run| run.utilization(scenario)).transpose()?,
            rl_step: saved.rl_step.as_ref().map(|step| step.figures(scenario)).transpose()?,
            changes: Changes::of(saved, &Evaluator::default())?,
            report: scenario.report()?,
        })
    }

    fn document(&self) -> Result<Document> {
        let (saved, evaluator) = (&self.0, Evaluator::default());
        let mut document = whole(finished(&evaluator, || document(saved, &evaluator))?)?;
        if ViewUnit::of(saved).view == View::Overview {
            evaluator
                .all_steps(&saved.scenario)?
                .value
                .iter()
                .try_for_each(|all| all.summary.require_a_plan())?;
            Rc::make_mut(&mut document.lead)
                .blocks
                .push(inputs(&Job::new(saved, &evaluator)?).only(Medium::Text));
        }
        Ok(document)
    }

    fn saved(&self) -> Result<Saved> {
        Ok(self.0.clone())
    }
}

/// What the page shows in its column of inputs.
fn inputs(job: &Job) -> Block {
    let settings = Fact::new("Settings", form::summary(&form::states(job.saved, &job.facts())));
    Block::Facts(vec![model_line(&job.model.figures), lengths_line(&job.lengths.figures), settings])
}

/// Text has no field to show a refusal beside, so one refuses the whole answer.
pub(super) fn whole(document: Document) -> Result<Document> {
    document.refusals.first().cloned().map_or(Ok(document), Err)
}
