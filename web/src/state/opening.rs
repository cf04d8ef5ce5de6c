//! Another form takes the place of the one on show.

use std::rc::Rc;

use super::{Notice, State};
use crate::form::Form;

impl State {
    /// Before anything is shown: the form of the last visit takes the example's place.
    pub(super) fn resume(&mut self, form: Rc<Form>, lost: Option<Notice>) {
        let is_own = !form.has_inputs_of(&Form::default());
        (self.form, self.notice) = (form, lost.or(is_own.then_some(Notice::Restored)));
    }

    /// From the history or the shelf.
    pub(super) fn open(&mut self, mut form: Rc<Form>, notice: Option<Notice>) {
        let is_first = self.revision == 0;
        let own = self.form.own().filter(|own| !is_first || own.kept_as.is_some());
        // The form of a lesson's entry in the history may be older than the user's own.
        if let Some(own) = own.filter(|_| form.is_in_lessons()) {
            Rc::make_mut(&mut form).before_lesson = Some(Rc::new(own.clone()));
        } else if form.lesson.is_some() && form.before_lesson.is_none() {
            Rc::make_mut(&mut form).before_lesson = Some(Rc::default());
        }
        if !is_first {
            self.history.record(&self.form, &form, None);
        }
        // Those are of another scenario, and would pass for the last good result of this one.
        self.documents.clear();
        (self.form, self.notice) = (form, notice);
        self.refresh();
    }

    /// From a link or a file, which leaves the user's own scenario on the shelf.
    pub(super) fn open_sent(&mut self, form: Rc<Form>, discrepancy: Option<String>) {
        let own = self
            .form
            .own()
            .filter(|own| !own.has_inputs_of(&Form::default()))
            .and_then(|own| own.kept_as);
        let kept = own.filter(|_| !form.is_in_lessons()).map(Notice::OwnIsKept);
        self.open(form, discrepancy.map(Notice::SenderSawOtherwise).or(kept));
    }
}
