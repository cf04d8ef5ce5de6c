//! All that the page shows, and the one reducer that changes it.

mod actions;
mod answers;
mod history;
mod hooks;
mod layout;
mod pace;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use flopsheet_core::{Error, Formula, View};
use flopsheet_views::Document;

pub(crate) use self::actions::Action;
use self::history::History;
pub(crate) use self::hooks::{
    Dispatcher, Dispatches, Store, acting, editing, field_in_focus, use_dispatcher, use_store,
};
pub(crate) use self::layout::Layout;
pub(crate) use self::pace::{IsWorking, use_deferred, use_is_slow, use_is_working};
use crate::form::Form;
use crate::messages::{Export, LessonStep, Link, Readings};

/// Each result is the last good one, and outlives an input that breaks.
#[derive(Clone)]
pub(crate) struct State {
    /// Goes up at every change, so that telling two states apart is cheap.
    version: u64,
    pub(crate) form: Rc<Form>,
    pub(crate) layout: Rc<Layout>,
    pub(crate) history: History,
    /// Goes up whenever the form should be evaluated.
    pub(crate) revision: u32,
    pub(crate) phase: Phase,
    pub(crate) errors: Vec<Error>,
    /// The inputs that have been refused since this view was opened. They stay in sight, even
    /// where the view has no place for them, so that none vanishes while it is being fixed.
    pub(crate) ever_refused: Vec<String>,
    pub(crate) readings: Readings,
    documents: BTreeMap<View, Rc<Document>>,
    pub(crate) lesson_step: Option<Rc<LessonStep>>,
    /// The reader's prediction, in the open step of a lesson.
    pub(crate) guess: Option<usize>,
    /// The views whose inputs are refused, and so are not in the link.
    pub(crate) left_out: Vec<View>,
    /// A file that has been asked for, and has not come yet.
    pub(crate) export: Option<Export>,
    pub(crate) link: Option<Rc<Link>>,
    pub(crate) notice: Option<Notice>,
    pub(crate) formula: Option<Formula>,
}

/// How far the worker has come with the form as it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Evaluating,
    /// This share of a large input has been read.
    Reading(f64),
    Linking,
    /// The long work, such as the other steps.
    Planning,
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

impl Default for State {
    fn default() -> Self {
        let (form, readings) = (Rc::new(Form::default()), Readings::default());
        Self {
            version: 0,
            layout: Rc::new(Layout::new(&form, &readings)),
            form,
            history: History::default(),
            revision: 0,
            phase: Phase::Evaluating,
            errors: Vec::new(),
            ever_refused: Vec::new(),
            readings,
            documents: BTreeMap::new(),
            lesson_step: None,
            guess: None,
            left_out: Vec::new(),
            export: None,
            link: None,
            notice: None,
            formula: None,
        }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
    }
}

impl State {
    /// That of the open view.
    pub(crate) fn document(&self) -> Option<&Rc<Document>> {
        self.documents.get(&self.form.view)
    }

    /// The refusal of the input with this id, outside any call.
    pub(crate) fn error(&self, id: &str) -> Option<&Error> {
        self.errors.iter().find(|error| error.input == id && error.call.is_none())
    }

    /// Whether what was last read from the box `id` no longer matches what it holds.
    pub(crate) fn is_stale(&self, id: &str) -> bool {
        self.phase == Phase::Broken && self.error(id).is_some()
    }

    pub(crate) fn is_working(&self) -> bool {
        !matches!(self.phase, Phase::Ready | Phase::Broken)
    }

    /// Whether the worker's scenario and link are those of the form as it stands, or will stay the last good ones.
    pub(crate) fn is_linked(&self) -> bool {
        !matches!(self.phase, Phase::Evaluating | Phase::Reading(_) | Phase::Linking)
    }
}
