//! A form that is already filled in: with the example, or from a saved scenario.

use std::collections::BTreeSet;
use std::rc::Rc;

use flopsheet_core::input::{Inputs, Texts};
use flopsheet_core::{LengthsPreset, Model, ModelPreset, Saved, Timings, View};
use flopsheet_views::form;

use super::rl::RlForm;
use super::{Form, PastedLengths, example};

/// The example's job, beside what its presets suggest. Its long rows fit only with recomputation.
const JOB: [(&str, &str); 4] =
    [("ranks", "16"), ("gpus_per_rank", "8"), ("device", EXAMPLE_DEVICE), ("recompute", "full")];
pub(crate) const EXAMPLE_DEVICE: &str = "h100-sxm";

impl Default for Form {
    /// The worked example that the page opens on.
    fn default() -> Self {
        let mut form = Self {
            model: ModelPreset::all()[0].text().into(),
            model_key: String::new(),
            lengths: PastedLengths::of_text("", ""),
            timings: Rc::default(),
            texts: texts_of(&form::read(View::Overview, &Texts::new()).saved),
            rl: RlForm::example(),
            view: View::Overview,
            step: 0,
            timeline: None,
            opened: BTreeSet::new(),
            pinned: None,
            title: String::new(),
            note: String::new(),
            is_for_reading: false,
            lesson: None,
            before_lesson: None,
            suggested: true,
            from_example: example::MEASURED.map(String::from).into(),
            kept_as: None,
            own_model: None,
            own_lengths: None,
            imported: None,
        };
        form.texts
            .extend(JOB.into_iter().chain(example::RUN).map(|(id, text)| (id.into(), text.into())));
        form.pick_lengths(&LengthsPreset::all()[0]);
        form
    }
}

impl Form {
    /// A view whose own inputs `saved` lacks has the example's, as far as those hold for any model.
    pub(crate) fn of(saved: &Saved) -> Self {
        let (scenario, example) = (&saved.scenario, Self::default());
        let opened = [
            Some(saved.view),
            saved.run.as_ref().map(|_| View::Utilization),
            saved.rl_step.as_ref().map(|_| View::RlStep),
        ];
        let mut form = Self {
            model: scenario.model.to_text().into(),
            lengths: PastedLengths::of_text("Lengths from the link", &scenario.lengths.to_text()),
            timings: scenario.timings.as_ref().map(Timings::to_text).unwrap_or_default().into(),
            rl: saved.rl_step.as_ref().map_or_else(RlForm::example, RlForm::of),
            view: saved.view,
            step: saved.step,
            timeline: saved.timeline.clone(),
            opened: opened.into_iter().flatten().collect(),
            pinned: saved.pinned.as_ref().map(|pinned| Rc::new(Self::pinned_to(saved, pinned))),
            title: saved.title.clone(),
            note: saved.note.clone(),
            lesson: saved.lesson.clone(),
            suggested: false,
            ..example.clone()
        };
        form.texts.extend(texts_of(saved));
        // Generation needs a bandwidth, which a job that gives only its peak lacks.
        if saved.rl_step.is_none() && scenario.settings.hardware.bandwidth().is_err() {
            form.type_in("rl_own_hardware", "true");
            form.type_in("rl_device", EXAMPLE_DEVICE);
        }
        let is_its_model = Model::read(&*example.model).as_ref() == Ok(&scenario.model);
        let is_the_examples = |id: &String| match &id[..] {
            "responses" => saved.rl_step.is_none(),
            id => form.text(id) == example.text(id) && (is_its_model || saved.run.is_none()),
        };
        form.from_example =
            example.from_example.iter().filter(|id| is_the_examples(id)).cloned().collect();
        if !is_its_model {
            form.drop_example_speed();
        }
        if saved.run.is_none() {
            form.drop_example_report();
        }
        form
    }

    /// A view that B has and A lacks was refused in A, so the example must not stand in for it.
    fn pinned_to(b: &Saved, a: &Saved) -> Self {
        let mut form = Self::of(a);
        if b.run.is_some() && a.run.is_none() {
            form.drop_example_speed();
        }
        if b.rl_step.is_some() && a.rl_step.is_none() {
            form.drop_example_responses();
        }
        form
    }
}

fn texts_of(saved: &Saved) -> Texts {
    let own = saved.run.iter().map(Inputs::texts).chain(saved.rl_step.iter().map(Inputs::texts));
    [saved.scenario.settings.texts(), saved.questions.texts(), saved.goal.texts()]
        .into_iter()
        .chain(own)
        .flatten()
        .collect()
}
