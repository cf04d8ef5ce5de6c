//! All that the page shows, and the one reducer that changes it.

mod actions;
mod answers;
mod dataset;
mod history;
mod hooks;
mod layout;
mod opening;
mod pace;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use flopsheet_core::{Error, Formula, View};
use flopsheet_views::Document;
use flopsheet_views::document::Snippet;

pub(crate) use self::actions::Action;
pub(crate) use self::dataset::{Dataset, DatasetNews};
use self::history::History;
pub(crate) use self::hooks::{
    Dispatcher, Dispatches, Store, acting, editing, field_in_focus, use_dispatcher, use_store,
};
pub(crate) use self::layout::Layout;
pub(crate) use self::pace::{IsWorking, use_deferred, use_is_slow, use_is_working};
use crate::form::Form;
use crate::keeping::Kept;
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
    /// At most one for each box. They are read in turn.
    datasets: Vec<Dataset>,
    documents: BTreeMap<View, Rc<Document>>,
    pub(crate) lesson_step: Option<Rc<LessonStep>>,
    /// The reader's prediction, in the open step of a lesson.
    pub(crate) guess: Option<usize>,
    /// The views whose inputs are refused, and so are not in the link.
    pub(crate) left_out: Vec<View>,
    /// A file that has been asked for, and has not come yet.
    pub(crate) export: Option<Export>,
    link: Option<Rc<Link>>,
    /// The scenarios that this browser keeps, the newest first.
    shelf: Rc<[Kept]>,
    /// The id of the form that was open when those were read.
    pub(crate) shelved_beside: Option<u64>,
    /// For the next form that is edited.
    next_id: u64,
    pub(crate) notice: Option<Notice>,
    pub(crate) dialog: Option<Dialog>,
    /// The id of the card that the link points at.
    pub(crate) pointed: Option<String>,
    /// Whether the boxes of the title and the note have been asked for.
    pub(crate) wants_title: bool,
}

/// What is open over the page.
#[derive(Clone)]
pub(crate) enum Dialog {
    Formula(Formula),
    Code(Vec<Snippet>),
}

/// How far the worker has come with the form as it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    /// A link or a kept scenario is about to replace the form.
    Opening,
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
    /// The link is still to be opened.
    CrashedOpening,
    Restored,
    /// A link or a file has taken the place of the user's own scenario, which has this id.
    OwnIsKept(u64),
    NotKept,
    FileLost(String),
    Copied {
        has_link: bool,
    },
    CannotExport(Error),
    CannotImport(Error),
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
            phase: Phase::Opening,
            errors: Vec::new(),
            ever_refused: Vec::new(),
            readings,
            datasets: Vec::new(),
            documents: BTreeMap::new(),
            lesson_step: None,
            guess: None,
            left_out: Vec::new(),
            export: None,
            link: None,
            shelf: Rc::default(),
            shelved_beside: None,
            next_id: 0,
            notice: None,
            dialog: None,
            pointed: None,
            wants_title: false,
        }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
    }
}

impl State {
    /// The time makes the ids of one tab's forms differ from another's.
    pub(crate) fn new(now_ms: f64) -> Self {
        Self { next_id: now_ms as u64, ..Self::default() }
    }

    /// Whether the form is the one to show, and no other is about to take its place.
    pub(crate) fn is_open(&self) -> bool {
        self.phase != Phase::Opening
    }

    /// A refused input brings the fields back, since only they can fix it.
    pub(crate) fn is_reading(&self) -> bool {
        self.form.is_for_reading && self.errors.is_empty()
    }

    /// There is none while an input is refused, since it would not hold what the form does.
    pub(crate) fn link(&self) -> Option<&Rc<Link>> {
        self.link.as_ref().filter(|_| self.phase != Phase::Broken)
    }

    /// The kept scenarios, but for the one that is open.
    pub(crate) fn others_kept(&self) -> impl Iterator<Item = &Kept> {
        let own = self.form.own().and_then(|own| own.kept_as);
        self.shelf.iter().filter(move |kept| kept.draft.kept_as != own)
    }

    /// The form in a few words, for a list.
    pub(crate) fn describe(&self) -> String {
        let context = self
            .document()
            .filter(|_| self.is_linked())
            .map(|document| document.context.join(" · "));
        match (self.form.title.trim(), self.phase) {
            ("", Phase::Broken) => "Unfinished: an input needs a fix".into(),
            ("", _) => context.unwrap_or_default(),
            (title, _) => title.into(),
        }
    }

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

    /// Whether the worker has made the link of the form as it stands, or has refused the form.
    pub(crate) fn is_linked(&self) -> bool {
        matches!(self.phase, Phase::Planning | Phase::Ready | Phase::Broken)
    }
}
