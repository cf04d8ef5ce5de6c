//! Version 1 of the JSON inside links and scenario files. `docs/links.md` describes it.
//!
//! A later release may add a key whose absence means what it meant before. Any other change needs
//! a new version, and a migration from this one.

mod lengths;
mod rl;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use self::lengths::StoredLengths;
use super::{LessonPlace, Saved, View};
use crate::count::Count;
use crate::error::{Error, Field, Result};
use crate::evaluation::compare::Questions;
use crate::job::{Scenario, Settings};
use crate::lengths::Lengths;
use crate::model::Model;
use crate::timings::{Timing, Timings};
use crate::utilization::Measurement;

pub(super) const VERSION: u64 = 1;
const SOURCE: &str = "from a saved scenario";

/// A Flopsheet scenario: all that affects a number, and what its sender was looking at.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Scenario"))]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    /// The version of the format.
    #[cfg_attr(feature = "schema", schemars(extend("const" = VERSION)))]
    flopsheet: u64,
    /// The Hugging Face keys that count, or `linear` and `pair`.
    // Unparsed, so that its size is checked before it takes up memory.
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    model: Box<RawValue>,
    lengths: StoredLengths,
    settings: Settings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    timings: Option<Vec<Timing>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<Measurement>,
    // Unparsed, so that the code to read it can stay out of the page's first download.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<rl::StoredStep>"))]
    rl_step: Option<Box<RawValue>>,
    #[serde(default)]
    view: StoredView,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    headline: Option<Headline>,
    /// Scenario A, where this one is B. It has none of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pinned: Option<Box<Stored>>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    note: String,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct StoredView {
    step: u64,
    name: View,
    compare: Questions,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lesson: Option<LessonPlace>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Headline {
    /// Digits in a string, since many JSON readers would round a number this large.
    step_cost: String,
}

impl Stored {
    /// `holders` are the lengths of the scenario that this one is pinned to.
    pub(super) fn of(saved: &Saved, holders: Option<&Lengths>) -> Self {
        let Scenario { model, lengths, settings, timings } = &saved.scenario;
        Self {
            flopsheet: VERSION,
            model: raw(&model.to_object()),
            lengths: if holders == Some(lengths) {
                StoredLengths::Same
            } else {
                StoredLengths::of(lengths)
            },
            settings: settings.clone(),
            timings: timings.as_ref().map(|timings| timings.rows.to_vec()),
            run: saved.run.clone(),
            rl_step: saved.rl_step.as_ref().map(rl::store),
            view: StoredView {
                step: saved.step,
                name: saved.view,
                compare: saved.questions.clone(),
                timeline: saved.timeline.clone(),
                lesson: saved.lesson.clone(),
            },
            headline: saved.step_cost.map(|cost| Headline { step_cost: cost.to_string() }),
            pinned: saved.pinned.as_ref().map(|pinned| Box::new(Self::of(pinned, Some(lengths)))),
            title: saved.title.clone(),
            note: saved.note.clone(),
        }
    }

    pub(super) fn open(self, holders: Option<&Lengths>) -> Result<Saved> {
        if holders.is_some() && self.pinned.is_some() {
            return Err(malformed("a pinned scenario cannot pin another"));
        }
        super::check_version(self.flopsheet)?;
        let lengths = self.lengths.open(holders)?;
        self.settings.check()?;
        let step_cost = self.headline.and_then(|headline| headline.step_cost.parse::<u128>().ok());
        let timings = self
            .timings
            .map(|rows| Timings::of_rows(rows, format!("timings {SOURCE}")))
            .transpose()?;
        Ok(Saved {
            pinned: self
                .pinned
                .map(|pinned| pinned.open(Some(&lengths)))
                .transpose()?
                .map(Box::new),
            scenario: Scenario {
                model: Model::from_stored(self.model.get())?,
                lengths,
                settings: self.settings,
                timings,
            },
            run: self.run,
            rl_step: self.rl_step.as_deref().map(rl::open).transpose()?,
            view: self.view.name,
            questions: self.view.compare,
            timeline: self.view.timeline,
            lesson: self.view.lesson,
            step: self.view.step,
            step_cost: step_cost.map(Count::from),
            title: self.title,
            note: self.note,
        })
    }
}

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("every key is a string")
}

pub(super) fn unreadable(fault: serde_json::Error) -> Error {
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
