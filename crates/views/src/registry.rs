//! The list of views, and the way from a scenario to its document.

use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::input::Inputs;
use flopsheet_core::{Result, Saved, View};

use crate::document::Document;
use crate::form::Section;
use crate::{compare, overview, review, rl, tune, utilization};

/// The first stands in for a view that has no document, or lacks its own inputs.
const VIEWS: &[ViewUnit] =
    &[overview::VIEW, tune::VIEW, compare::VIEW, utilization::VIEW, rl::VIEW];

/// Finds a struct of inputs in a scenario that may lack it.
pub(crate) type OwnInputs = fn(&Saved) -> Option<&dyn Inputs>;

/// A view: the inputs that it uses, and the document that it returns.
pub struct ViewUnit {
    pub(crate) view: View,
    /// Its column of inputs, from the top.
    pub sections: fn(&Saved) -> Vec<Section>,
    /// Those that no other view has.
    pub(crate) own_inputs: Option<OwnInputs>,
    /// The ids of inputs in its sections that it does not use.
    pub unused: &'static [&'static str],
    /// The ids of inputs that its cards hold, and so its column does not.
    pub in_cards: &'static [&'static str],
    pub(crate) document: fn(&Saved, &Evaluator) -> Result<Document>,
}

impl ViewUnit {
    /// The one that `saved` opens on.
    pub fn of(saved: &Saved) -> &'static Self {
        let fits = |unit: &&Self| {
            unit.view == saved.view && unit.own_inputs.is_none_or(|own| own(saved).is_some())
        };
        VIEWS.iter().find(fits).unwrap_or(&VIEWS[0])
    }
}

/// The document of the view that `saved` opens on, as far as it is known. The long work that it
/// lacks is left in the evaluator's queue.
///
/// # Errors
/// When that view's inputs are refused.
pub fn document(saved: &Saved, evaluator: &Evaluator) -> Result<Document> {
    evaluator.keep_first(0);
    let pinned = review::pinned_in_view(saved).map(|pinned| {
        let document = pinned
            .and_then(|pinned| Ok(((ViewUnit::of(&pinned).document)(&pinned, evaluator)?, pinned)));
        // Of A only the finding and the key figures are wanted, and each view queues those first.
        let is_pending = document.as_ref().is_ok_and(|(document, _)| !document.is_answered());
        evaluator.keep_first(is_pending.into());
        document.and_then(|(document, pinned)| review::Digest::new(&pinned, &document, evaluator))
    });
    let mut document = (ViewUnit::of(saved).document)(saved, evaluator)?;
    document.inputs = review::notable_inputs(saved, evaluator)?;
    if let Some(pinned) = pinned {
        document.changes =
            Some(Rc::new(review::card(&pinned, &review::Digest::new(saved, &document, evaluator))));
    }
    Ok(document)
}

/// What `make` returns once all the work that it asks for is done.
///
/// # Errors
/// When `make` fails.
pub fn finished<T>(evaluator: &Evaluator, make: impl Fn() -> Result<T>) -> Result<T> {
    loop {
        let made = make()?;
        if !evaluator.has_work() {
            return Ok(made);
        }
        while evaluator.has_work() {
            evaluator.advance();
        }
    }
}

/// The document of `saved` alone, with only as much work done as its finding and its key figures take.
pub(crate) fn answered(saved: &Saved, evaluator: &Evaluator) -> Result<Document> {
    finished(evaluator, || {
        evaluator.keep_first(0);
        let document = (ViewUnit::of(saved).document)(saved, evaluator)?;
        evaluator.keep_first((!document.is_answered()).into());
        Ok(document)
    })
}
