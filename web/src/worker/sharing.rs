//! Links and files, out and in.

use std::cell::RefCell;
use std::rc::Rc;

use flopsheet_core::{Field, Result, Saved};
use web_sys::Blob;

use crate::browser::files;
use crate::form::Form;
use crate::messages::{Export, Link};

thread_local! {
    static SAVED: RefCell<Option<Saved>> = const { RefCell::new(None) };
}

/// Keeps the last scenario that could be evaluated, for [`file`].
pub(super) fn remember(saved: &Saved) {
    SAVED.set(Some(saved.clone()));
}

/// A file's name and contents.
pub(super) fn file(what: &Export) -> Option<(&'static str, String)> {
    SAVED.with_borrow(|saved| {
        let saved = saved.as_ref()?;
        let scenario = match what {
            Export::Scenario => return Some(("scenario.flopsheet.json", saved.to_file())),
            Export::Plan => saved.scenario.clone(),
            Export::PlanOf(id) => saved.scenario.contender(id)?,
        };
        Some(("plan.json", scenario.step(saved.step).ok()?.plan_to_json()))
    })
}

pub(super) fn link(saved: &Saved) -> Link {
    let fragment =
        saved.to_fragment().ok().filter(|fragment| fragment.len() <= Link::MOST_CHARACTERS);
    let mut link = Link { fragment, short: None };
    if link.is_long() {
        link.short = short_link(saved.clone());
    }
    link
}

fn short_link(mut saved: Saved) -> Option<(String, f64)> {
    let (lengths, moved_percent) = saved.scenario.lengths.binned()?;
    saved.scenario.lengths = lengths;
    let shown = saved.scenario.step(saved.step).ok()?.figures;
    (saved.step, saved.step_cost) = (shown.index, Some(shown.step_cost));
    Some((saved.to_fragment().ok()?, moved_percent))
}

pub(super) async fn open(blob: &Blob) -> Result<(Rc<Form>, Option<String>)> {
    let saved = Saved::open(files::bytes(blob, Field::Link).await?)?;
    let discrepancy =
        saved.scenario.step(saved.step).ok().and_then(|step| saved.discrepancy(&step.figures));
    Ok((Rc::new(Form::of(&saved)), discrepancy))
}
