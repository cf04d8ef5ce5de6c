//! What a reader can do from a document. Only the page can carry it out.

use flopsheet_core::{Formula, View};
use serde::{Deserialize, Serialize};

/// One change to the form, or one thing to open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Types into a field.
    Set {
        /// The input's id.
        input: String,
        /// What to type.
        text: String,
    },
    /// Goes to a step, counted from 0.
    ShowStep(u64),
    /// Keeps the form as it stands for scenario A.
    Pin,
    /// Goes to a view.
    ShowView(View),
    /// Opens the contender, the rank or the micro-batch with this id, or closes the one that is open.
    OpenTimeline(Option<String>),
    /// Opens a formula.
    Explain(Formula),
    /// Opens code that runs the plan, in each of several ways.
    ShowCode(Vec<Snippet>),
    /// Saves the step on show as the contender with this id plans it, or else as the scenario does.
    ExportPlan(Option<String>),
    /// Saves the step on show as a trace.
    ExportTrace,
}

/// Code to copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snippet {
    /// Whom it is for.
    pub name: String,
    /// What to know before running it.
    pub note: String,
    /// It holds no user's text.
    pub code: String,
}

/// Some actions under one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button {
    /// What it shows.
    pub label: String,
    /// Its accessible name, where the label says too little alone.
    pub name: Option<String>,
    /// How much it stands out.
    pub style: ButtonStyle,
    /// In turn, as one edit. With none, the button is disabled.
    pub actions: Vec<Action>,
}

/// How much a button stands out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "from least to most")]
pub enum ButtonStyle {
    Link,
    Plain,
    Primary,
}

impl Action {
    pub(crate) fn set(input: &str, text: impl ToString) -> Self {
        Self::Set { input: input.into(), text: text.to_string() }
    }
}

impl Button {
    pub(crate) fn new(style: ButtonStyle, label: &str, actions: Vec<Action>) -> Self {
        Self { label: label.into(), name: None, style, actions }
    }
}
