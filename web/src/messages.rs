//! What the page and its worker say to each other. No answer grows with the size of the input.

use std::rc::Rc;

use flopsheet_charts::{AttentionChart, Bins, RanksChart, StepsChart};
use flopsheet_core::review::Changes;
use flopsheet_core::rl::RlFigures;
use flopsheet_core::utilization::{Measurement, Utilization};
use flopsheet_core::{
    Comparison, Error, Extremes, Flops, Formula, LengthsReport, Measured, ModelReport, Offer,
    OverlongReport, Part, Settings, StepFigures, Summary, TimeFit,
};
use flopsheet_core::{LessonPlace, View};
use serde::{Deserialize, Serialize};
use web_sys::Blob;

use crate::form::Form;
use crate::lessons::Telling;
use crate::wire::Sealed;

/// A message, and the number of the request that it is or answers.
#[derive(Serialize, Deserialize)]
pub(crate) struct Numbered<T>(pub(crate) u32, pub(crate) T);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Request {
    Evaluate(Rc<Form>),
    /// A link or a scenario file. If it opens on the lessons, the fragment of the user's own is opened too.
    Open(#[serde(with = "crate::wire::blob")] Blob, Option<String>),
    /// A file, from the last scenario that could be evaluated. This does not stop other work.
    Save(Export),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Export {
    Scenario,
    /// Of the step on show.
    Plan,
    /// The same, by the contender with this id.
    PlanOf(String),
    Report,
    /// `page` is the address that its link opens on.
    Markdown {
        page: String,
        to_clipboard: bool,
    },
}

impl Export {
    pub(crate) fn file_name(&self) -> &'static str {
        match self {
            Self::Scenario => "scenario.flopsheet.json",
            Self::Plan | Self::PlanOf(_) => "plan.json",
            Self::Report => "report.json",
            Self::Markdown { .. } => "flopsheet.md",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Response {
    /// The worker has dropped all earlier work.
    Started,
    /// This share of the lengths has been read.
    Reading(f64),
    Evaluated(Evaluated),
    Linked(Rc<Link>),
    /// So many steps of so many are planned.
    Progress(u64, u64),
    Offered(Option<Rc<Offer>>),
    Timeline(Option<Rc<Timeline>>),
    /// A part, the share of it that is done, and its findings so far.
    Compared(Part, Result<(f64, Rc<Sealed<Comparison>>), Error>),
    /// The last of any view but the Overview.
    Finished,
    Summarised(Result<Rc<StepsView>, Error>),
    Opened(Result<Opened, Error>),
    /// A file's contents, and what was asked for.
    Saved(Result<String, Error>, Export),
    Told(Rc<Sealed<Told>>),
    Reviewed(Rc<Sealed<Result<Changes, Error>>>),
    /// Never sent: the page's own word for a worker that died.
    Crashed,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Opened {
    pub(crate) form: Rc<Form>,
    /// A note, if its sender saw another figure.
    pub(crate) discrepancy: Option<String>,
    /// What a lesson should put aside.
    pub(crate) own: Option<Rc<Form>>,
}

/// Whatever could be worked out, and why the rest could not.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Evaluated {
    pub(crate) model: Option<Rc<ModelView>>,
    pub(crate) lengths: Option<Rc<LengthsView>>,
    pub(crate) calibration: Option<Rc<CalibrationView>>,
    pub(crate) step: Option<Rc<StepView>>,
    pub(crate) run: Option<Rc<Sealed<RunView>>>,
    pub(crate) rl_step: Option<Rc<Sealed<RlView>>>,
    pub(crate) errors: Vec<Error>,
    /// The other views whose inputs are refused, and so are not in the link.
    pub(crate) left_out: Vec<View>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelView {
    pub(crate) report: ModelReport,
    pub(crate) formulas: Vec<Formula>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct LengthsView {
    pub(crate) report: LengthsReport,
    pub(crate) formulas: Vec<Formula>,
}

/// The step on show, with the inputs that it was made from, so that a stale one stays whole.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct StepView {
    pub(crate) model: Rc<ModelView>,
    pub(crate) lengths: Rc<LengthsView>,
    pub(crate) settings: Settings,
    pub(crate) overlong: OverlongReport,
    pub(crate) input_flops: Flops,
    pub(crate) input_formulas: Vec<Formula>,
    pub(crate) extremes: Option<Extremes>,
    /// A warning, if the fitted time is stretched far beyond what was measured.
    pub(crate) extrapolation: Option<String>,
    pub(crate) planned_steps: u64,
    pub(crate) figures: StepFigures,
    pub(crate) flops: Flops,
    pub(crate) formulas: Vec<Formula>,
    pub(crate) attention: Rc<AttentionChart>,
    pub(crate) bins: Rc<Bins>,
    pub(crate) ranks: Rc<RanksChart>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct StepsView {
    pub(crate) summary: Summary,
    pub(crate) formulas: Vec<Formula>,
    pub(crate) chart: StepsChart,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct CalibrationView {
    pub(crate) headline: String,
    /// With both terms, tokens alone, and n² alone.
    pub(crate) fits: [TimeFit; 3],
    pub(crate) rows: u64,
    /// Some of them, each with its place.
    pub(crate) drawn: Vec<(u64, Measured)>,
    pub(crate) read_as: String,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RunView {
    pub(crate) measurement: Measurement,
    pub(crate) figures: Utilization,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RlView {
    pub(crate) figures: RlFigures,
    /// How the prompts were read, and the responses.
    pub(crate) read_as: [String; 2],
}

/// A lesson's step. Its last page has nothing to work out.
#[derive(Serialize, Deserialize)]
pub(crate) struct Told {
    pub(crate) place: LessonPlace,
    pub(crate) telling: Option<Result<Telling, Error>>,
    /// Whether the inputs are no longer the step's own.
    pub(crate) is_edited: bool,
}

/// The step on show, as one contender plans it.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Timeline {
    pub(crate) id: String,
    pub(crate) step: Result<(Rc<RanksChart>, StepFigures), Error>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    /// None when it is too long for any browser's address bar.
    pub(crate) fragment: Option<String>,
    /// For a long link: one with binned lengths, and the most that any length moved, in percent.
    pub(crate) short: Option<(String, f64)>,
}

impl Link {
    /// Chat tools cut longer ones.
    const SAFE_CHARACTERS: usize = 8000;
    /// Firefox takes no more.
    pub(crate) const MOST_CHARACTERS: usize = 1_000_000;

    pub(crate) fn is_long(&self) -> bool {
        self.fragment.as_ref().is_none_or(|fragment| fragment.len() > Self::SAFE_CHARACTERS)
    }
}
