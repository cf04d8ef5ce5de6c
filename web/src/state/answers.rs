//! What the worker's answers do to the state.

use std::rc::Rc;

use flopsheet_core::View;
use flopsheet_views::Document;
use flopsheet_views::document::{Card, Progress};

use super::{Notice, Phase, State};
use crate::messages::{Evaluated, Opened, Readings, Response};

impl State {
    pub(super) fn hear(&mut self, response: Response) {
        match response {
            // These are about the form that is being replaced.
            Response::Reading(_)
            | Response::Evaluated(_)
            | Response::Linked(_)
            | Response::Progressed(_)
            | Response::Finished
                if !self.is_open() => {}
            Response::Reading(share) => self.phase = Phase::Reading(share),
            Response::Evaluated(evaluated) => self.take(evaluated),
            Response::Taught(step) => self.lesson_step = Some(step),
            Response::Linked(link) => (self.link, self.phase) = (Some(link), Phase::Planning),
            Response::Progressed(Ok(document)) => self.show(document),
            Response::Progressed(Err(error)) => {
                (self.errors, self.phase) = (vec![error], Phase::Broken)
            }
            Response::Finished => self.phase = Phase::Ready,
            Response::Opened(Ok(Opened { form, discrepancy })) => self.open_sent(form, discrepancy),
            Response::Opened(Err(error)) => {
                self.notice = Some(Notice::CannotOpen(error));
                self.refresh();
            }
            Response::Crashed => {
                let notice = if self.is_open() { Notice::Crashed } else { Notice::CrashedOpening };
                (self.notice, self.phase, self.export) = (Some(notice), Phase::Broken, None)
            }
            Response::Started | Response::Saved { .. } => {}
        }
    }

    fn take(&mut self, Evaluated { readings, document, left_out }: Evaluated) {
        if readings.has_both_columns && self.form.is_the_examples("responses") {
            Rc::make_mut(&mut self.form).drop_example_responses();
            return self.refresh();
        }
        // For the list of lessons the worker reads the example, and not the form.
        if self.form.view != View::Lessons {
            let Readings { model, lengths, .. } = std::mem::take(&mut self.readings);
            self.readings = Readings {
                model: readings.model.or(model),
                lengths: readings.lengths.or(lengths),
                ..readings
            };
        }
        match document {
            Ok(document) => {
                (self.phase, self.left_out) = (Phase::Linking, left_out);
                self.show(document);
            }
            Err(errors) => (self.phase, self.errors) = (Phase::Broken, errors),
        }
    }

    fn show(&mut self, mut document: Rc<Document>) {
        self.errors.clone_from(&document.refusals);
        if let Some(old) = self.document() {
            keep_while_waiting(Rc::make_mut(&mut document), old);
        }
        self.documents.insert(self.form.view, document);
    }
}

/// A part that has nothing to show yet keeps its old contents, which the page dims, so that the
/// cards below it do not jump.
fn keep_while_waiting(new: &mut Document, old: &Document) {
    let is_waiting = |progress| matches!(progress, Progress::Waiting(_));
    if is_waiting(new.lead.progress) {
        // It is hidden, and only holds the room.
        Rc::make_mut(&mut new.lead).finding.detail = old.lead.finding.detail.clone();
    }
    for card in
        new.cards.iter_mut().chain(&mut new.changes).filter(|card| is_waiting(card.progress))
    {
        if let Some(old) = old.cards.iter().chain(&old.changes).find(|old| old.id == card.id) {
            *card = Rc::new(Card { blocks: old.blocks.clone(), ..Card::clone(card) });
        }
    }
}
