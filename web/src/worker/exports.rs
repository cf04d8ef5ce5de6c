//! Files, from the last scenario that could be evaluated.

use std::cell::RefCell;

use flopsheet_core::{Error, Field, Result, Saved};
use flopsheet_views::requests::{Request, Run};
use flopsheet_views::review;

use crate::messages::Export;

thread_local! {
    static SAVED: RefCell<Option<Saved>> = const { RefCell::new(None) };
}

pub(super) fn remember(saved: &Saved) {
    SAVED.set(Some(saved.clone()));
}

pub(super) fn contents(what: &Export) -> Result<String> {
    let nothing =
        || Error::new(Field::Link, "There is no result to export.", "Fix the marked input first.");
    SAVED.with_borrow(|saved| {
        let saved = saved.as_ref().ok_or_else(nothing)?;
        let scenario = match what {
            Export::Scenario => return Ok(saved.to_file()),
            Export::Markdown { page, .. } => return review::comment(&reopened(saved)?, page),
            Export::Report => return Run(reopened(saved)?).json(),
            Export::Plan(None) => saved.scenario.clone(),
            Export::Plan(Some(id)) => saved.scenario.contender(id).ok_or_else(nothing)?,
        };
        Ok(scenario.step(saved.step)?.plan_to_json())
    })
}

/// As its link's reader gets it, so that the command writes the same from that link.
fn reopened(saved: &Saved) -> Result<Saved> {
    Saved::open(saved.to_file())
}
