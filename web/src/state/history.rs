//! Earlier forms, for undo and redo.

use std::rc::Rc;

use crate::form::Form;

const DEPTH: usize = 200;
/// Keys that follow each other sooner than this, in milliseconds and in one field, are one change.
const PAUSE: f64 = 700.0;

/// A key that was pressed in a text field.
#[derive(Clone)]
pub(crate) struct Typing {
    pub(super) field: String,
    pub(super) at_ms: f64,
}

#[derive(Clone, Default)]
pub(crate) struct History {
    past: Vec<Rc<Form>>,
    future: Vec<Rc<Form>>,
    /// The last change, if it was typed.
    typing: Option<Typing>,
}

impl History {
    /// Looking at another view or step changes no input, and so is nothing to undo.
    pub(crate) fn record(&mut self, before: &Rc<Form>, after: &Form, typing: Option<Typing>) {
        if before.has_inputs_of(after) {
            return;
        }

        let goes_on =
            self.typing.as_ref().zip(typing.as_ref()).is_some_and(|(last, now)| {
                last.field == now.field && now.at_ms - last.at_ms < PAUSE
            });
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

    pub(super) fn forms(&mut self) -> impl Iterator<Item = &mut Rc<Form>> {
        self.past.iter_mut().chain(&mut self.future)
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}
