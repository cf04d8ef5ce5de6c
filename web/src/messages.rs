//! What the page and its worker say to each other. No answer grows with the size of the input.

use std::rc::Rc;

use flopsheet_core::evaluator::Explained;
use flopsheet_core::{Error, LengthsReport, LessonPlace, ModelReport, View};
use flopsheet_views::Document;
use serde::{Deserialize, Serialize};
use web_sys::Blob;

use crate::form::Form;
use crate::lessons::Question;

/// A message, and the number of the request that it is or answers.
#[derive(Serialize, Deserialize)]
pub(crate) struct Numbered<T> {
    pub(crate) number: u32,
    pub(crate) message: T,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Request {
    Evaluate(Rc<Form>),
    /// A link or a scenario file.
    Open(#[serde(with = "crate::wire::blob")] Blob),
    /// A file, from the last scenario that could be evaluated. This does not stop other work.
    Save(Export),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Export {
    Scenario,
    /// The step on show, as the contender with this id plans it, or else as the scenario does.
    Plan(Option<String>),
    /// The step on show, for Perfetto.
    Trace,
    Report,
    Markdown {
        /// The address that its link opens on.
        page: String,
        to_clipboard: bool,
    },
}

impl Export {
    pub(crate) fn file_name(&self) -> &'static str {
        match self {
            Self::Scenario => "scenario.flopsheet.json",
            Self::Plan(_) => "plan.json",
            Self::Trace => "trace.json",
            Self::Report => "report.json",
            Self::Markdown { .. } => "flopsheet.md",
        }
    }
}

/// Those to one request for an evaluation come in this order.
#[derive(Serialize, Deserialize)]
pub(crate) enum Response {
    /// The worker has dropped all earlier work.
    Started,
    /// This share of the lengths has been read.
    Reading(f64),
    Evaluated(Evaluated),
    Taught(Rc<LessonStep>),
    Linked(Rc<Link>),
    /// The document again, with more of its long work done.
    Progressed(Result<Rc<Document>, Error>),
    Finished,
    Opened(Result<Opened, Error>),
    Saved {
        what: Export,
        contents: Result<Exported, Error>,
    },
    /// Never sent: the page's own word for a worker that died.
    Crashed,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Opened {
    pub(crate) form: Rc<Form>,
    /// A note, if its sender saw another figure.
    pub(crate) discrepancy: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Exported {
    pub(crate) text: String,
    pub(crate) has_link: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Evaluated {
    pub(crate) readings: Readings,
    /// The open view, as far as it is known at once, or else at least one refusal.
    pub(crate) document: Result<Rc<Document>, Vec<Error>>,
    /// The other views whose own inputs are refused, and so are not in the link.
    pub(crate) left_out: Vec<View>,
}

/// What the boxes were read as. One that is refused has none.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Readings {
    pub(crate) model: Option<Rc<Explained<ModelReport>>>,
    pub(crate) lengths: Option<Rc<Explained<LengthsReport>>>,
    pub(crate) prompts: Option<String>,
    pub(crate) responses: Option<String>,
    /// Whether the prompts' table has a column of responses.
    pub(crate) has_both_columns: bool,
}

/// A lesson's step, for the scenario as it stands.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct LessonStep {
    pub(crate) place: LessonPlace,
    /// A lesson's last page has none.
    pub(crate) question: Option<Result<Question, Error>>,
    /// Whether the inputs are no longer the step's own.
    pub(crate) is_edited: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    /// None when it is too long for any browser's address bar.
    pub(crate) fragment: Option<String>,
    /// Offered in place of a long one.
    pub(crate) short: Option<ShortLink>,
}

/// A link with binned lengths.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct ShortLink {
    pub(crate) fragment: String,
    /// The most that any length moved.
    pub(crate) moved_percent: f64,
}

impl Link {
    /// From here on, the page's own address could take a link past the first of the chat tools' limits.
    const SAFE_CHARACTERS: usize = 1800;
    /// Firefox takes no more.
    pub(crate) const MOST_CHARACTERS: usize = 1_000_000;

    pub(crate) fn may_be_long(&self) -> bool {
        self.fragment.as_ref().is_none_or(|fragment| fragment.len() > Self::SAFE_CHARACTERS)
    }
}
