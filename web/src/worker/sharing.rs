//! Links, out and in.

use std::rc::Rc;

use flopsheet_core::{Field, Result, Saved, View};
use web_sys::Blob;

use crate::browser::files;
use crate::form::Form;
use crate::messages::{Link, Opened};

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
    let in_pinned = saved.pinned.as_deref_mut().and_then(bin_lengths);
    let moved_percent = bin_lengths(&mut saved).into_iter().chain(in_pinned).reduce(f64::max)?;
    Some((saved.to_fragment().ok()?, moved_percent))
}

/// Returns the most that a length moved, in percent.
fn bin_lengths(saved: &mut Saved) -> Option<f64> {
    let (lengths, moved_percent) = saved.scenario.lengths.binned()?;
    let mut scenario = saved.scenario.clone();
    scenario.lengths = lengths;
    let shown = scenario.step(saved.step).ok()?.figures;
    (saved.scenario, saved.step, saved.step_cost) = (scenario, shown.index, Some(shown.step_cost));
    Some(moved_percent)
}

pub(super) async fn open(blob: &Blob, own: Option<String>) -> Result<Opened> {
    let saved = Saved::open(files::bytes(blob, Field::Link).await?)?;
    let discrepancy =
        saved.scenario.step(saved.step).ok().and_then(|step| saved.discrepancy(&step.figures));
    let own = own
        .filter(|_| saved.lesson.is_some() || saved.view == View::Lessons)
        .and_then(|own| Saved::open(own).ok());
    Ok(Opened {
        form: Rc::new(Form::of(&saved)),
        discrepancy,
        own: own.map(|own| Rc::new(Form::of(&own))),
    })
}
