//! All that the page shows, and the actions that change it.

use std::rc::Rc;

use flopsheet_core::review::Changes;
use flopsheet_core::{Comparison, Error, Field, Formula, Offer, Part, View};
use yew::prelude::*;

use crate::form::Form;
use crate::history::History;
use crate::messages::{
    CalibrationView, Export, LengthsView, Link, ModelView, Response, RlView, RunView, StepView,
    StepsView, Timeline, Told,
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
    pub(crate) has_all_code: bool,
    is_code_asked_for: bool,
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
    NoCode,
    Restored,
    Copied,
    CannotExport(Error),
    NoPicture,
}

pub(crate) enum Action {
    Edit(Box<dyn FnOnce(&mut Form)>),
    /// Evaluate the form as it is.
    Refresh,
    Worker(Response),
    /// An input that never reached the form, such as a file that is too large.
    Refuse(Error),
    Explain(Option<Formula>),
    Undo,
    Redo,
    Guess(usize),
    Tell(Notice),
    /// Asks for a file, or says that it has come.
    Export(Option<Export>),
    AskForCode,
    /// Whether the rest of the code came.
    Fetched(bool),
    Dismiss,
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

    /// Whether the page shows anything that the first view's download leaves out.
    pub(crate) fn needs_later_code(&self) -> bool {
        let Form { view, pinned, lesson, .. } = &*self.form;
        *view != View::Overview || pinned.is_some() || lesson.is_some()
    }

    pub(crate) fn awaits_code(&self) -> bool {
        (self.needs_later_code() || self.is_code_asked_for) && !self.has_all_code
    }

    /// Whether the worker's scenario and link are those of the form as it stands, or will stay the last good ones.
    pub(crate) fn is_linked(&self) -> bool {
        !matches!(self.phase, Phase::Evaluating | Phase::Reading(_) | Phase::Linking)
    }

    fn refresh(&mut self) {
        self.revision += 1;
        self.phase = Phase::Evaluating;
    }

    fn start_over(&mut self) {
        self.notice = None;
        self.refresh();
    }

    fn hear(&mut self, response: Response) {
        match response {
            Response::Evaluated(evaluated) => {
                self.phase = if evaluated.step.is_some() { Phase::Linking } else { Phase::Broken };
                self.errors = evaluated.errors;
                self.model = evaluated.model.or(self.model.take());
                self.lengths = evaluated.lengths.or(self.lengths.take());
                self.run = evaluated.run.or(self.run.take());
                self.rl_step = evaluated.rl_step.or(self.rl_step.take());
                if self.error(Field::Timings).is_none() || self.form.timings.trim().is_empty() {
                    self.calibration = evaluated.calibration;
                }
                if evaluated.step.is_some() {
                    (self.step, self.offer, self.left_out) =
                        (evaluated.step, None, evaluated.left_out);
                    self.parts.iter_mut().for_each(|shown| shown.progress = None);
                }
            }
            Response::Linked(link) => (self.link, self.phase) = (Some(link), Phase::Planning(0, 1)),
            Response::Reading(share) => self.phase = Phase::Reading(share),
            Response::Progress(done, all) => self.phase = Phase::Planning(done, all),
            Response::Told(told) => self.told = Some(told),
            Response::Reviewed(changes) => self.changes = Some(changes),
            Response::Offered(offer) => self.offer = offer,
            Response::Timeline(timeline) => self.timeline = timeline,
            Response::Compared(part, Ok((progress, findings))) => {
                self.parts.retain(|shown| shown.part != part);
                self.parts.push(Shown { part, findings, progress: Some(progress) });
            }
            Response::Compared(part, Err(error)) => {
                self.parts.retain(|shown| shown.part != part);
                self.errors.push(error);
            }
            Response::Finished => self.phase = Phase::Ready,
            Response::Summarised(Ok(steps)) => {
                (self.steps, self.phase) = (Some(steps), Phase::Ready)
            }
            Response::Summarised(Err(error)) => {
                (self.errors, self.phase) = (vec![error], Phase::Broken)
            }
            Response::Opened(Ok((form, discrepancy))) => {
                let is_first = self.revision == 0;
                if !is_first {
                    self.history.record(&self.form, &form);
                }
                self.notice = discrepancy
                    .map(Notice::SenderSawOtherwise)
                    .or(self.notice.take().filter(|_| is_first));
                self.form = form;
                self.refresh();
            }
            Response::Opened(Err(error)) => {
                self.notice = Some(Notice::CannotOpen(error));
                self.refresh();
            }
            Response::Crashed => {
                (self.notice, self.phase, self.export) =
                    (Some(Notice::Crashed), Phase::Broken, None)
            }
            Response::Started | Response::Saved(..) => {}
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        let before = self.clone();
        let state = Rc::make_mut(&mut self);
        match action {
            Action::Edit(edit) => {
                edit(Rc::make_mut(&mut state.form));
                state.history.record(&before.form, &state.form);
                // A refusal that never reached the form is cleared by any edit, even an idle one.
                if state.form != before.form || !state.errors.is_empty() {
                    state.start_over();
                }
            }
            Action::Undo if state.history.can_undo() => {
                state.history.undo(&mut state.form);
                state.start_over();
            }
            Action::Redo if state.history.can_redo() => {
                state.history.redo(&mut state.form);
                state.start_over();
            }
            Action::Undo | Action::Redo => {}
            Action::Guess(option) => state.guess = state.guess.or(Some(option)),
            Action::Tell(notice) => state.notice = Some(notice),
            Action::Refresh => state.start_over(),
            Action::Worker(response) => state.hear(response),
            Action::Refuse(error) => state.errors.insert(0, error),
            Action::Explain(formula) => state.formula = formula,
            Action::Export(what) => state.export = what,
            Action::AskForCode => state.is_code_asked_for = true,
            Action::Fetched(true) => state.has_all_code = true,
            Action::Fetched(false) => state.notice = Some(Notice::NoCode),
            Action::Dismiss => state.notice = None,
        }
        if state.form.lesson != before.form.lesson {
            state.guess = None;
        }
        if state.form.pinned.is_none() {
            state.changes = None;
        }
        self
    }
}

/// A callback that edits the form with whatever it is given.
pub(crate) fn editing<T: 'static>(
    store: &Store,
    edit: impl Fn(&mut Form, T) + Clone + 'static,
) -> Callback<T> {
    let dispatcher = store.dispatcher();
    Callback::from(move |value| {
        let edit = edit.clone();
        dispatcher.dispatch(Action::Edit(Box::new(move |form| edit(form, value))));
    })
}

/// A callback that dispatches the action that `action` makes of whatever it is given.
pub(crate) fn acting<T: 'static>(
    store: &Store,
    action: impl Fn(T) -> Action + 'static,
) -> Callback<T> {
    let dispatcher = store.dispatcher();
    Callback::from(move |value| dispatcher.dispatch(action(value)))
}
