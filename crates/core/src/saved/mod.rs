//! A scenario on its way to someone else, as a link or a file.

mod file;
mod format1;
mod later_inputs;
mod link;

use serde::{Deserialize, Serialize};

use self::file::{File, NEWEST};
use crate::choice::choice;
use crate::count::Count;
use crate::display::grouped;
use crate::error::{Error, Field, Result};
use crate::evaluation::StepFigures;
use crate::evaluation::compare::Questions;
use crate::job::Scenario;
use crate::lengths::Lengths;
use crate::rl::RlStep;
use crate::tune::Goal;
use crate::utilization::Measurement;
use crate::{limits, text};

choice! {
    /// A view of the page.
    #[derive(Default)]
    pub enum View {
        #[default]
        Overview = "overview", "Overview", "One plan: where its FLOPs go, and who waits.";
        Compare = "compare", "Compare", "Cost proxies and strategies, side by side.";
        Utilization = "utilization", "Utilization", "A measured run's MFU, and why a dashboard may say otherwise.";
        RlStep = "rl-step", "RL step", "Generation, scoring and training, side by side.";
        Lessons = "lessons", "Lessons", "Short lessons that drive the calculator.";
        Tune = "tune", "Tune", "The fastest way to run this job, as settings for your trainer.";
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
    /// What is open: on Compare the id of a contender, and on the Overview a rank or one of its micro-batches.
    pub timeline: Option<String>,
    #[doc(hidden)]
    pub goal: Goal,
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
#[deprecated(note = "match on `Saved::view`")]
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
pub struct LessonPlace {
    /// The lesson's.
    pub id: String,
    /// From 0.
    pub step: u32,
}

/// At its first step, on the Overview, with no figure seen.
impl From<Scenario> for Saved {
    fn from(scenario: Scenario) -> Self {
        Self {
            scenario,
            step: 0,
            step_cost: None,
            view: View::default(),
            questions: Questions::default(),
            timeline: None,
            goal: Goal::default(),
            run: None,
            rl_step: None,
            lesson: None,
            pinned: None,
            title: String::new(),
            note: String::new(),
        }
    }
}

impl Saved {
    /// `shown` is one of the scenario's own steps.
    pub fn new(scenario: Scenario, shown: &StepFigures) -> Self {
        Self { step: shown.index, step_cost: Some(shown.step_cost), ..scenario.into() }
    }

    /// Opens a link, a link's fragment, or a scenario file's contents.
    ///
    /// # Errors
    /// When it is damaged, is from a newer release, or passes a limit.
    pub fn open(link_or_file: impl AsRef<[u8]>) -> Result<Self> {
        let text = text::decode(link_or_file.as_ref());
        if text.trim_start().starts_with('{') {
            Self::from_json(&text)
        } else {
            let json = String::from_utf8(link::decode(&text)?);
            Self::from_json(&json.map_err(|_| malformed("it is not UTF-8"))?)
        }
    }

    #[doc(hidden)]
    #[deprecated(note = "match on `Saved::view`")]
    #[allow(deprecated, reason = "it returns the type that went with it")]
    pub fn subject(&self) -> Subject<'_> {
        match (self.view, &self.run, &self.rl_step) {
            (View::Compare, ..) => Subject::Comparison,
            (View::Utilization, Some(run), _) => Subject::Run(run),
            (View::RlStep, _, Some(step)) => Subject::RlStep(step),
            _ => Subject::Plan,
        }
    }

    /// About how many characters `lengths` add to a link. None if they are past a link's limit.
    #[doc(hidden)]
    pub fn link_characters(lengths: &Lengths) -> Option<usize> {
        let json = to_json(&format1::Lengths::of(lengths));
        (json.len() <= limits::SCENARIO_BYTES).then(|| link::encode(NEWEST, json.as_bytes()).len())
    }

    /// What follows the `#` of a link.
    ///
    /// # Errors
    /// When it would hold more than a link may.
    pub fn to_fragment(&self) -> Result<String> {
        let file = File::of(self, None);
        let json = to_json(&file);
        if json.len() > limits::SCENARIO_BYTES {
            return Err(too_large());
        }
        Ok(link::encode(file.flopsheet, json.as_bytes()))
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
        serde_json::to_string_pretty(&schemars::schema_for!(File)).expect("every key is a string")
    }

    /// The contents of a scenario file.
    pub fn to_file(&self) -> String {
        to_json(&File::of(self, None))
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

    /// From text, as all other JSON is: reading bytes would put a second parser in the page's download.
    fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            flopsheet: u64,
        }
        check_version(serde_json::from_str::<Versioned>(json).map_err(unreadable)?.flopsheet)?;
        serde_json::from_str::<File>(json).map_err(unreadable)?.open(None)
    }
}

fn check_version(version: u64) -> Result<()> {
    if (1..=NEWEST).contains(&version) {
        return Ok(());
    }
    Err(Error::new(
        Field::Link,
        format!(
            "This scenario is in format {version}, and this release reads formats 1 to {NEWEST}."
        ),
        "It is from a newer release: reload the page, or update the command.",
    ))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

fn unreadable(fault: serde_json::Error) -> Error {
    malformed(&fault.to_string().chars().take(160).collect::<String>())
}

fn malformed(fault: &str) -> Error {
    let advice = if fault.starts_with("unknown") {
        "It may be from a newer release: reload the page, or update the command."
    } else {
        "Ask the sender to save it again."
    };
    Error::new(Field::Link, format!("This scenario cannot be read: {fault}."), advice)
}

fn too_large() -> Error {
    Error::new(
        Field::Link,
        "The scenario is larger than the limit of 64 MB for a link.",
        "Send it as a file, or count the lengths into a histogram.",
    )
}
