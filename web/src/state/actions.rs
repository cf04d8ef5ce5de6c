//! All that changes the state: the user's actions, and the worker's answers.

use std::rc::Rc;

use flopsheet_core::{Error, Field, Formula, View};
use yew::prelude::*;

use super::{Notice, Phase, Shown, State, Store};
use crate::form::Form;
use crate::messages::{Export, Opened, Response};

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
    Dismiss,
}

impl State {
    fn refresh(&mut self) {
        self.revision += 1;
        self.phase = Phase::Evaluating;
    }

    fn start_over(&mut self) {
        self.notice = None;
        self.refresh();
    }

    fn open(&mut self, Opened { mut form, discrepancy, own }: Opened) {
        let is_first = self.revision == 0;
        if form.lesson.is_some() || (form.view == View::Lessons && (own.is_some() || !is_first)) {
            let own = if is_first { own } else { self.form.before_lesson.clone() };
            Rc::make_mut(&mut form).before_lesson = own.or(Some(self.form.clone()));
        }
        if !is_first {
            self.history.record(&self.form, &form);
        }
        self.notice =
            discrepancy.map(Notice::SenderSawOtherwise).or(self.notice.take().filter(|_| is_first));
        self.form = form;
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
            Response::Opened(Ok(opened)) => self.open(opened),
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
