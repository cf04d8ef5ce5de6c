//! The inputs exactly as the user left them, right or wrong.

mod draft;
mod example;
mod filling;
mod importing;
mod lengths;
mod pinning;
mod rl;
mod scripted;

use std::collections::BTreeSet;
use std::rc::Rc;

use flopsheet_core::input::{InputState, Inputs, Texts};
use flopsheet_core::{
    Field, Hardware, LengthsPreset, LessonPlace, ModelPreset, OwnHardware, TrainerPreset, View,
};
use serde::{Deserialize, Serialize};

pub(crate) use self::draft::Draft;
pub(crate) use self::filling::EXAMPLE_DEVICE;
use self::importing::Imported;
pub(crate) use self::importing::{Given, Offer};
pub(crate) use self::lengths::{BOX_BYTES, Held, LENGTHS_BOXES, LengthsInput, PastedLengths};
pub(crate) use self::rl::CallForm;
use self::rl::RlForm;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Form {
    pub(crate) model: Rc<str>,
    /// The id of the alternative that the user picked, or empty.
    pub(crate) model_key: String,
    pub(crate) lengths: PastedLengths,
    pub(crate) timings: Rc<str>,
    /// Every declared input, the job's and each view's own.
    pub(crate) texts: Texts,
    pub(crate) rl: RlForm,
    pub(crate) view: View,
    pub(crate) step: u64,
    /// The id of the contender, the rank or the micro-batch that is open.
    pub(crate) timeline: Option<String>,
    /// The views that have been opened, and whose own inputs so belong in the link.
    pub(crate) opened: BTreeSet<View>,
    /// Scenario A, and the sender's words on how this one differs from it.
    pub(crate) pinned: Option<Rc<Form>>,
    pub(crate) title: String,
    pub(crate) note: String,
    /// Whether it came in a link, and is shown without its fields.
    pub(crate) is_for_reading: bool,
    pub(crate) lesson: Option<LessonPlace>,
    #[serde(skip)]
    pub(crate) before_lesson: Option<Rc<Form>>,
    /// Whether the capacity and the batch are still a preset's suggestion, and so may follow another.
    suggested: bool,
    /// The ids of the measurements that are still the example's, and so hold for the example alone.
    from_example: BTreeSet<String>,
    /// Its id among the scenarios that this browser keeps. It gets one at its first edit.
    #[serde(skip)]
    pub(crate) kept_as: Option<u64>,
    /// The user's own input, from before a preset or a fetch took its place.
    #[serde(skip)]
    pub(crate) own_model: Option<Rc<str>>,
    #[serde(skip)]
    pub(crate) own_lengths: Option<LengthsInput>,
    #[serde(skip)]
    pub(crate) imported: Option<Imported>,
}

impl Form {
    /// Goes to a view. That ends a lesson, and brings back whatever the lesson had put aside.
    pub(crate) fn show(&mut self, view: View) {
        if let Some(own) = self.before_lesson.take() {
            *self = Rc::unwrap_or_clone(own);
        }
        (self.view, self.lesson) = (view, None);
        // The sender gave no inputs for these, and the example's must not pass for theirs.
        let is_new = self.opened.insert(view);
        self.is_for_reading &= !(is_new && matches!(view, View::Utilization | View::RlStep));
    }

    /// Whether it shows a lesson, or their list.
    pub(crate) fn is_in_lessons(&self) -> bool {
        self.lesson.is_some() || self.view == View::Lessons
    }

    /// The user's own form, even while a lesson has put it aside.
    pub(crate) fn own(&self) -> Option<&Self> {
        self.before_lesson.as_deref().or(self.lesson.is_none().then_some(self))
    }

    /// The scenario that is kept as `id` has gone another way. At its next edit, this one is kept apart.
    pub(crate) fn part_from(&mut self, id: u64) {
        self.kept_as.take_if(|own| *own == id);
        self.before_lesson.iter_mut().for_each(|own| Rc::make_mut(own).part_from(id));
    }

    /// Whether the two differ only in what is being looked at.
    pub(crate) fn has_inputs_of(&self, other: &Self) -> bool {
        let Self { view, step, kept_as, is_for_reading, .. } = *other;
        *other
            == Self {
                view,
                step,
                kept_as,
                is_for_reading,
                opened: other.opened.clone(),
                timeline: other.timeline.clone(),
                ..self.clone()
            }
    }

    pub(crate) fn text(&self, id: &str) -> &str {
        self.texts.get(id).map_or("", |text| text)
    }

    pub(crate) fn type_in(&mut self, id: &str, text: &str) {
        self.suggested &= !matches!(id, "capacity" | "batch");
        self.from_example.remove(id);
        match id {
            "batch" => self.step = 0,
            "rate_unit" => self.convert_example_rate(text),
            _ => {}
        }
        self.texts.insert(id.into(), text.into());
    }

    /// Types into a field as a user does, with what that means for the inputs around it.
    pub(crate) fn enter(&mut self, input: &InputState, text: &str) {
        let scoped = |id: &str| format!("{}{id}", input.scope);
        if !text.is_empty() {
            if matches!(&input.id[..], "cp" | "pp") {
                self.keep_tensor_parallel();
            }
            self.texts.extend(input.declared.resets.iter().map(|id| (scoped(id), String::new())));
        }
        if input.declared.id == OwnHardware::SWITCH {
            // It starts as the job's, unless it has been filled in before.
            for id in Hardware::default().texts().into_keys() {
                let shared = self.text(&id).into();
                self.texts.entry(scoped(&id)).or_insert(shared);
            }
        }
        if matches!(&input.id[..], "rate" | "gpus") && self.lesson.is_none() {
            self.drop_example_speed();
        }
        self.type_in(&input.id, text);
    }

    /// GPUs per rank alone stood for tensor parallelism, which stays when a rank is split further.
    fn keep_tensor_parallel(&mut self) {
        let gpus = self.text("gpus_per_rank").to_owned();
        let is_unsplit = ["cp", "pp"].iter().all(|id| matches!(self.text(id).trim(), "" | "1"));
        if is_unsplit && self.text("tp").is_empty() {
            self.type_in("tp", &gpus);
        }
    }

    /// Sets what the trainer with this id really does.
    pub(crate) fn choose_trainer(&mut self, id: &str) {
        let before = flopsheet_views::form::read(self.view, &self.texts).saved.scenario.settings;
        if let Some(trainer) = TrainerPreset::all().find(|trainer| trainer.id == id) {
            self.type_texts(&trainer.texts(&before));
        }
    }

    pub(crate) fn type_texts(&mut self, texts: &Texts) {
        texts.iter().for_each(|(id, text)| self.type_in(id, text));
    }

    pub(crate) fn replace_model(&mut self, config: String) {
        let before = self.model.clone();
        self.set_model(config.into());
        if !before.trim().is_empty()
            && ModelPreset::all().iter().all(|preset| preset.text() != *before)
        {
            self.own_model = Some(before);
        }
    }

    pub(crate) fn lengths_at(&self, field: Field) -> &PastedLengths {
        match field {
            Field::Prompts => &self.rl.prompts,
            Field::Responses => &self.rl.responses,
            _ => &self.lengths,
        }
    }

    fn lengths_mut(&mut self, field: Field) -> &mut PastedLengths {
        match field {
            Field::Prompts => &mut self.rl.prompts,
            Field::Responses => &mut self.rl.responses,
            _ => &mut self.lengths,
        }
    }

    pub(crate) fn set_lengths(&mut self, field: Field, lengths: LengthsInput) {
        self.lengths_mut(field).set(lengths);
        self.from_example.remove(&field.id());
        if field == Field::Lengths {
            self.step = 0;
        }
    }

    /// For lengths that are no edit of those before, however alike they start.
    pub(crate) fn replace_lengths(&mut self, field: Field, lengths: LengthsInput) {
        self.set_lengths(field, lengths);
        self.lengths_mut(field).read_as.clear();
    }

    pub(crate) fn set_model(&mut self, config: Rc<str>) {
        if !starts_alike(&self.model, &config)
            || !config.contains(self.model_key.rsplit('.').next().unwrap_or_default())
        {
            self.model_key.clear();
        }
        if config != self.model {
            self.drop_example_speed();
        }
        self.model = config;
    }

    /// Takes one of the alternatives that a refusal of `field` offered.
    pub(crate) fn settle(&mut self, field: Field, id: String) {
        *(if field == Field::Model {
            &mut self.model_key
        } else {
            &mut self.lengths_mut(field).read_as
        }) = id;
    }

    pub(crate) fn pick_lengths(&mut self, preset: &LengthsPreset) {
        let is_own = |text: &str| {
            !text.trim().is_empty() && LengthsPreset::all().iter().all(|one| one.text != text)
        };
        if !matches!(&self.lengths.input, LengthsInput::Text(text) if !is_own(text)) {
            self.own_lengths = Some(self.lengths.input.clone());
        }
        self.set_lengths(Field::Lengths, LengthsInput::Text(preset.text.into()));
        if self.suggested {
            self.texts.insert("capacity".into(), preset.capacity.to_string());
            self.texts.insert("batch".into(), preset.batch.to_string());
        }
    }
}

/// A picked reading outlasts an edit further down, but not another paste.
fn starts_alike(old: &str, new: &str) -> bool {
    old.lines().take(2).eq(new.lines().take(2))
}
