//! Links, out and in.

use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Field, Lengths, Result, Saved};
use wasm_bindgen::JsCast;
use web_sys::{Blob, File};

use crate::browser::files;
use crate::form::Form;
use crate::messages::{Link, Opened, ShortLink};

pub(super) fn link(saved: &Saved, evaluator: &Evaluator) -> Link {
    let mut link = Link { fragment: fragment(saved, evaluator), short: None };
    if link.may_be_long() {
        let is_shorter = |short: &ShortLink| {
            link.fragment.as_ref().is_none_or(|whole| short.fragment.len() < whole.len())
        };
        link.short = short_link(saved.clone(), evaluator).filter(is_shorter);
    }
    link
}

fn fragment(saved: &Saved, evaluator: &Evaluator) -> Option<String> {
    // Remembered, so that millions of lengths are not compressed in vain at every edit.
    let fits = |lengths: &Lengths| {
        let characters =
            evaluator.memo.get("link characters", lengths.clone(), Saved::link_characters);
        characters.is_some_and(|characters| characters <= Link::MOST_CHARACTERS)
    };
    let both = [saved].into_iter().chain(saved.pinned.as_deref());
    let mut all_lengths = both.flat_map(|one| {
        let rollouts =
            one.rl_step.iter().flat_map(|step| step.responses.iter().chain([&step.prompts]));
        rollouts.chain([&one.scenario.lengths])
    });
    all_lengths
        .all(fits)
        .then(|| saved.to_fragment().ok())?
        .filter(|fragment| fragment.len() <= Link::MOST_CHARACTERS)
}

fn short_link(mut saved: Saved, evaluator: &Evaluator) -> Option<ShortLink> {
    let in_pinned = saved.pinned.as_deref_mut().and_then(|pinned| bin_lengths(pinned, evaluator));
    let moved_percent =
        bin_lengths(&mut saved, evaluator).into_iter().chain(in_pinned).reduce(f64::max)?;
    Some(ShortLink { fragment: fragment(&saved, evaluator)?, moved_percent })
}

/// Returns the most that a length moved, in percent.
fn bin_lengths(saved: &mut Saved, evaluator: &Evaluator) -> Option<f64> {
    let (lengths, moved_percent) =
        evaluator.memo.get("binned lengths", saved.scenario.lengths.clone(), Lengths::binned)?;
    let mut scenario = saved.scenario.clone();
    scenario.lengths = lengths;
    let shown = &evaluator.step(&scenario, saved.step).ok()?.figures;
    (saved.scenario, saved.step, saved.step_cost) = (scenario, shown.index, Some(shown.step_cost));
    Some(moved_percent)
}

pub(super) async fn open(blob: &Blob, evaluator: &Evaluator) -> Result<Opened> {
    let saved = Saved::open(files::bytes(blob, Field::Link).await?)?;
    let discrepancy = evaluator
        .step(&saved.scenario, saved.step)
        .ok()
        .and_then(|step| saved.discrepancy(&step.figures));
    let mut form = Form::of(&saved);
    // One who picks a file is at work already.
    form.is_for_reading = !form.is_in_lessons() && !blob.is_instance_of::<File>();
    Ok(Opened { form: Rc::new(form), discrepancy })
}
