//! A scenario on its way to someone else, as a link or a file.

mod link;
mod stored;

use serde::{Deserialize, Serialize};

use self::stored::{Stored, VERSION, unreadable};
use crate::choice::choice;
use crate::count::Count;
use crate::display::grouped;
use crate::error::{Error, Field, Result};
use crate::evaluation::StepFigures;
use crate::evaluation::compare::Questions;
use crate::job::Scenario;
use crate::rl::RlStep;
use crate::utilization::Measurement;
use crate::{limits, text};

choice! {
    /// A view of the page.
    #[derive(Default)]
    pub enum View {
        #[default]
        Overview = "overview", "Overview", "One plan: where its FLOPs go, and who waits.";
        Compare = "compare", "Compare", "Cost proxies, strategies and packers, side by side.";
        Utilization = "utilization", "Utilization", "A measured run's MFU, and why a dashboard may say otherwise.";
        RlStep = "rl-step", "RL step", "Generation, scoring and training, side by side.";
        Lessons = "lessons", "Lessons", "Six short lessons that drive the calculator.";
    }
}

/// A scenario, the step that its sender was looking at, and the figure that they saw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The scenario.
    pub scenario: Scenario,
    /// The step to show, from 0.
    pub step: u64,
    /// That step's cost, as the sender's release computed it.
    pub step_cost: Option<Count>,
    /// The view to open.
    pub view: View,
    /// What the Compare view asks.
    pub questions: Questions,
    /// The id of the contender whose timeline is open there.
    pub timeline: Option<String>,
    #[doc(hidden)]
    pub run: Option<Measurement>,
    #[doc(hidden)]
    pub rl_step: Option<RlStep>,
    #[doc(hidden)]
    pub lesson: Option<LessonPlace>,
    /// Scenario A, where this one is B.
    #[doc(hidden)]
    pub pinned: Option<Box<Saved>>,
    /// The sender's own words, which are only ever text.
    #[doc(hidden)]
    pub title: String,
    #[doc(hidden)]
    pub note: String,
}

/// What the view that a scenario opens on is about.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The step on show.
    Plan,
    /// Other ways to plan it.
    Comparison,
    /// A measured run.
    Run(&'a Measurement),
    /// An RL step.
    RlStep(&'a RlStep),
}

/// A step of a lesson.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LessonPlace {
    /// The lesson's.
    pub id: String,
    /// From 0.
    pub step: u32,
}

impl Saved {
    /// `shown` is one of the scenario's own steps.
    pub fn new(scenario: Scenario, shown: &StepFigures) -> Self {
        Self {
            scenario,
            step: shown.index,
            step_cost: Some(shown.step_cost),
            view: View::default(),
            questions: Questions::default(),
            timeline: None,
            run: None,
            rl_step: None,
            lesson: None,
            pinned: None,
            title: String::new(),
            note: String::new(),
        }
    }

    /// Opens a link, a link's fragment, or a scenario file's contents.
    ///
    /// # Errors
    /// When it is damaged, is from a newer release, or passes a limit.
    pub fn open(link_or_file: impl AsRef<[u8]>) -> Result<Self> {
        let text = text::decode(link_or_file.as_ref());
        if text.trim_start().starts_with('{') {
            Self::from_json(text.as_bytes())
        } else {
            Self::from_json(&link::decode(&text)?)
        }
    }

    #[doc(hidden)]
    pub fn subject(&self) -> Subject<'_> {
        match (self.view, &self.run, &self.rl_step) {
            (View::Compare, ..) => Subject::Comparison,
            (View::Utilization, Some(run), _) => Subject::Run(run),
            (View::RlStep, _, Some(step)) => Subject::RlStep(step),
            _ => Subject::Plan,
        }
    }

    /// What follows the `#` of a link.
    ///
    /// # Errors
    /// When it would hold more than a link may.
    pub fn to_fragment(&self) -> Result<String> {
        let json = self.to_file();
        if json.len() > limits::SCENARIO_BYTES {
            return Err(too_large());
        }
        Ok(link::encode(json.as_bytes()))
    }

    /// A link to the page at `page`.
    ///
    /// # Errors
    /// As for [`Self::to_fragment`].
    pub fn to_link(&self, page: &str) -> Result<String> {
        Ok(format!("{}#{}", page.split('#').next().unwrap_or_default(), self.to_fragment()?))
    }

    /// A JSON Schema for scenario files.
    #[cfg(feature = "schema")]
    pub fn schema() -> String {
        serde_json::to_string_pretty(&schemars::schema_for!(Stored)).expect("every key is a string")
    }

    /// The contents of a scenario file.
    pub fn to_file(&self) -> String {
        serde_json::to_string(&Stored::of(self, None)).expect("every key is a string")
    }

    /// A sentence with both figures, if this release's `shown` differs from what the sender saw.
    pub fn discrepancy(&self, shown: &StepFigures) -> Option<String> {
        let sent = self.step_cost.filter(|&sent| sent != shown.step_cost)?;
        Some(format!(
            "The sender saw a critical path of {} {} for this step. This release computes {}.",
            grouped(sent),
            shown.scored_by.unit(),
            grouped(shown.step_cost)
        ))
    }

    fn from_json(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            flopsheet: u64,
        }
        check_version(serde_json::from_slice::<Versioned>(json).map_err(unreadable)?.flopsheet)?;
        serde_json::from_slice::<Stored>(json).map_err(unreadable)?.open(None)
    }
}

fn check_version(version: u64) -> Result<()> {
    if version == VERSION {
        return Ok(());
    }
    Err(Error::new(
        Field::Link,
        format!(
            "This scenario is in format {version}, and this release reads only format {VERSION}."
        ),
        "It is from a newer release: reload the page, or update the command.",
    ))
}

fn too_large() -> Error {
    Error::new(
        Field::Link,
        "The scenario is larger than the limit of 64 MB for a link.",
        "Send it as a file, or count the lengths into a histogram.",
    )
}
