//! All that the page shows.

mod actions;

use std::rc::Rc;

use flopsheet_core::review::Changes;
use flopsheet_core::{Comparison, Error, Field, Formula, Offer, Part, View};
use yew::prelude::*;

pub(crate) use self::actions::{Action, acting, editing};
use crate::form::Form;
use crate::history::History;
use crate::messages::{
    CalibrationView, Export, LengthsView, Link, ModelView, RlView, RunView, StepView, StepsView,
    Timeline, Told,
};
use crate::wire::Sealed;

pub(crate) type Store = UseReducerHandle<State>;

#[hook]
pub(crate) fn use_store() -> Store {
    use_context().expect("the app provides it")
}

/// Each result is the last good one, and outlives an input that breaks.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct State {
    pub(crate) form: Rc<Form>,
    pub(crate) history: History,
    /// Goes up whenever the form should be evaluated.
    pub(crate) revision: u32,
    pub(crate) phase: Phase,
    pub(crate) errors: Vec<Error>,
    pub(crate) model: Option<Rc<ModelView>>,
    pub(crate) lengths: Option<Rc<LengthsView>>,
    pub(crate) step: Option<Rc<StepView>>,
    pub(crate) steps: Option<Rc<StepsView>>,
    pub(crate) offer: Option<Rc<Offer>>,
    pub(crate) calibration: Option<Rc<CalibrationView>>,
    pub(crate) run: Option<Rc<Sealed<RunView>>>,
    pub(crate) rl_step: Option<Rc<Sealed<RlView>>>,
    pub(crate) changes: Option<Rc<Sealed<Result<Changes, Error>>>>,
    pub(crate) told: Option<Rc<Sealed<Told>>>,
    /// The reader's prediction, in the open step of a lesson.
    pub(crate) guess: Option<usize>,
    /// The views whose inputs are refused, and so are not in the link.
    pub(crate) left_out: Vec<View>,
    pub(crate) parts: Vec<Shown>,
    pub(crate) timeline: Option<Rc<Timeline>>,
    /// A file that has been asked for, and has not come yet.
    pub(crate) export: Option<Export>,
    pub(crate) link: Option<Rc<Link>>,
    pub(crate) notice: Option<Notice>,
    pub(crate) formula: Option<Formula>,
}

/// A part of the comparison.
#[derive(Clone, PartialEq)]
pub(crate) struct Shown {
    part: Part,
    pub(crate) findings: Rc<Sealed<Comparison>>,
    /// The share of it that is done. None while it is that of an earlier form.
    progress: Option<f64>,
}

/// How far the worker has come with the form as it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    Evaluating,
    /// This share of a large input has been read.
    Reading(f64),
    Linking,
    /// So many steps of so many.
    Planning(u64, u64),
    Ready,
    Broken,
}

/// News about the page as a whole. It lasts until the next edit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Notice {
    CannotOpen(Error),
    SenderSawOtherwise(String),
    Crashed,
    Restored,
    Copied,
    CannotExport(Error),
    NoPicture,
}

impl State {
    pub(crate) fn error(&self, field: Field) -> Option<&Error> {
        self.errors.iter().find(|error| error.field == field)
    }

    /// Whether what was last read from `field` no longer matches what it holds.
    pub(crate) fn is_stale(&self, field: Field) -> bool {
        self.phase == Phase::Broken && self.error(field).is_some()
    }

    pub(crate) fn is_working(&self) -> bool {
        !matches!(self.phase, Phase::Ready | Phase::Broken)
    }

    pub(crate) fn shown(&self, part: Part) -> Option<&Shown> {
        self.parts.iter().find(|shown| shown.part == part)
    }

    pub(crate) fn progress(&self, part: Part) -> Option<f64> {
        self.shown(part)?.progress
    }

    /// Whether the worker's scenario and link are those of the form as it stands, or will stay the last good ones.
    pub(crate) fn is_linked(&self) -> bool {
        !matches!(self.phase, Phase::Evaluating | Phase::Reading(_) | Phase::Linking)
    }
}
