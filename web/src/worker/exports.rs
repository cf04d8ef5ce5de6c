//! Files, from the last scenario that could be evaluated.

use std::cell::RefCell;

use flopsheet_core::{Error, Field, Result, Saved, Scenario};
use flopsheet_views::requests::{Request, Run};
use flopsheet_views::review::{self, Comment};

use crate::messages::{Export, Exported};

thread_local! {
    static SAVED: RefCell<Option<Saved>> = const { RefCell::new(None) };
}

pub(super) fn remember(saved: &Saved) {
    SAVED.set(Some(saved.clone()));
}

pub(super) fn contents(what: &Export) -> Result<Exported> {
    let nothing =
        || Error::new(Field::Link, "There is no result to export.", "Fix the marked input first.");
    SAVED.with_borrow(|saved| {
        let saved = saved.as_ref().ok_or_else(nothing)?;
        let plan = |scenario: &Scenario| scenario.step(saved.step).map(|step| step.plan_to_json());
        let text = match what {
            Export::Markdown { page, .. } => {
                let Comment { text, has_link } = review::comment(&reopened(saved)?, page)?;
                return Ok(Exported { text, has_link });
            }
            Export::Scenario => saved.to_file(),
            Export::Trace => saved.scenario.step(saved.step)?.trace()?,
            Export::Report => Run(reopened(saved)?).json()?,
            Export::Plan(None) => plan(&saved.scenario)?,
            Export::Plan(Some(id)) => plan(&saved.scenario.contender(id).ok_or_else(nothing)?)?,
        };
        Ok(Exported { text, has_link: false })
    })
}

/// As its link's reader gets it, so that the command writes the same from that link.
fn reopened(saved: &Saved) -> Result<Saved> {
    Saved::open(saved.to_file())
}
