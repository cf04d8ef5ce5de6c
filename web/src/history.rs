//! Earlier forms, for undo and redo.

use std::rc::Rc;

use web_sys::Element;

use crate::browser::document;
use crate::form::Form;

const DEPTH: usize = 200;
/// Keys that follow each other sooner than this, in milliseconds and in one field, are one change.
const PAUSE: f64 = 700.0;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct History {
    past: Vec<Rc<Form>>,
    future: Vec<Rc<Form>>,
    /// The field that was last typed in, and when.
    typing: Option<(Element, f64)>,
}

impl History {
    /// Looking at another view or step changes no input, and so is nothing to undo.
    pub(crate) fn record(&mut self, before: &Rc<Form>, after: &Form) {
        if before.has_inputs_of(after) {
            return;
        }
        let typing = field_in_focus().map(|field| (field, js_sys::Date::now()));
        let goes_on = self
            .typing
            .as_ref()
            .zip(typing.as_ref())
            .is_some_and(|(last, now)| last.0 == now.0 && now.1 - last.1 < PAUSE);
        if !goes_on {
            self.past.drain(..self.past.len().saturating_sub(DEPTH - 1));
            self.past.push(before.clone());
        }
        self.future.clear();
        self.typing = typing;
    }

    pub(crate) fn undo(&mut self, form: &mut Rc<Form>) {
        self.future.extend(self.past.pop().map(|earlier| std::mem::replace(form, earlier)));
        self.typing = None;
    }

    pub(crate) fn redo(&mut self, form: &mut Rc<Form>) {
        self.past.extend(self.future.pop().map(|later| std::mem::replace(form, later)));
        self.typing = None;
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}

/// A text field, where the browser has its own undo.
pub(crate) fn field_in_focus() -> Option<Element> {
    document()
        .active_element()
        .filter(|active| active.matches("textarea, input:not([type])").unwrap_or(false))
}
