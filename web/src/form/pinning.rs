//! Scenario A, kept beside the form that goes on changing.

use std::rc::Rc;

use super::Form;

impl Form {
    pub(crate) fn pin(&mut self) {
        self.pinned = Some(Rc::new(self.bare()));
    }

    pub(crate) fn unpin(&mut self) {
        self.pinned = None;
    }

    /// Makes A the one that is edited, and B the one that is pinned.
    pub(crate) fn swap(&mut self) {
        if let Some(other) = self.pinned_in_view() {
            *self = Self {
                pinned: Some(Rc::new(self.bare())),
                title: self.title.clone(),
                note: self.note.clone(),
                kept_as: self.kept_as,
                ..other
            };
        }
    }

    /// A, at the view and the step that B is at.
    pub(crate) fn pinned_in_view(&self) -> Option<Self> {
        let mut pinned = Self { step: self.step, ..Self::clone(self.pinned.as_ref()?) };
        pinned.opened.extend(&self.opened);
        pinned.show(self.view);
        Some(pinned)
    }

    fn bare(&self) -> Self {
        Self {
            pinned: None,
            title: String::new(),
            note: String::new(),
            is_for_reading: false,
            lesson: None,
            before_lesson: None,
            ..self.clone()
        }
    }
}
