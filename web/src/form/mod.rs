//! The inputs exactly as the user left them, right or wrong.

mod filling;
mod lengths;
mod numbers;
mod pinning;
mod rl;
mod run;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use flopsheet_core::{
    BalanceBy, Field, LengthsPreset, LessonPlace, ModelPreset, Packer, Questions, Settings,
    Strategy, View,
};
use serde::{Deserialize, Serialize};

pub(crate) use self::lengths::{BOX_BYTES, LengthsInput, PastedLengths};
pub(crate) use self::numbers::read_real;
use self::rl::RlForm;
pub(crate) use self::rl::{CallForm, is_of_rl_step};
pub(crate) use self::run::is_of_run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Form {
    pub(crate) model: Rc<str>,
    /// The id of the alternative that the user picked, or empty.
    pub(crate) model_key: String,
    pub(crate) lengths: PastedLengths,
    /// The text of each number field.
    pub(crate) typed: BTreeMap<Field, String>,
    /// The menus and switches. Its numbers give way to `typed`.
    pub(crate) chosen: Settings,
    pub(crate) timings: Rc<str>,
    pub(crate) step: u64,
    pub(crate) view: View,
    /// What the Compare view asks. Its lists of numbers give way to `typed`.
    pub(crate) asked: Questions,
    /// The id of the contender whose timeline is open.
    pub(crate) timeline: Option<String>,
    /// Whether the Utilization view has been opened, and so its run belongs in the link.
    pub(crate) has_run: bool,
    /// The same for the RL step.
    pub(crate) has_rl_step: bool,
    pub(crate) rl: RlForm,
    /// Scenario A, and the sender's words on how this one differs from it.
    pub(crate) pinned: Option<Rc<Form>>,
    pub(crate) title: String,
    pub(crate) note: String,
    pub(crate) lesson: Option<LessonPlace>,
    #[serde(skip)]
    pub(crate) before_lesson: Option<Rc<Form>>,
    /// Whether the capacity and the batch are still a preset's suggestion, and so may follow another.
    suggested: bool,
    /// The user's own input, from before a preset or a fetch took its place.
    #[serde(skip)]
    pub(crate) own_model: Option<Rc<str>>,
    #[serde(skip)]
    pub(crate) own_lengths: Option<LengthsInput>,
}

impl Form {
    /// This ends a lesson, and brings back whatever that had put aside.
    pub(crate) fn show(&mut self, view: View) {
        if let Some(own) = self.before_lesson.take() {
            *self = Rc::unwrap_or_clone(own);
        }
        (self.view, self.lesson) = (view, None);
        self.has_run |= view == View::Utilization;
        self.has_rl_step |= view == View::RlStep;
    }

    /// Whether the two differ only in what is being looked at.
    pub(crate) fn has_inputs_of(&self, other: &Self) -> bool {
        let Self { view, step, has_run, has_rl_step, .. } = *other;
        *other
            == Self {
                view,
                step,
                has_run,
                has_rl_step,
                timeline: other.timeline.clone(),
                ..self.clone()
            }
    }

    pub(crate) fn text(&self, field: Field) -> &str {
        self.typed.get(&field).map_or("", |text| text)
    }

    pub(crate) fn type_in(&mut self, field: Field, text: String) {
        self.suggested &= !matches!(field, Field::Capacity | Field::Batch);
        if field == Field::Batch {
            self.step = 0;
        }
        self.typed.insert(field, text);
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
        if field == Field::Lengths {
            self.step = 0;
        }
    }

    pub(crate) fn set_model(&mut self, config: Rc<str>) {
        if !starts_alike(&self.model, &config)
            || !config.contains(self.model_key.rsplit('.').next().unwrap_or_default())
        {
            self.model_key.clear();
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
            self.typed.insert(Field::Capacity, preset.capacity.to_string());
            self.typed.insert(Field::Batch, preset.batch.to_string());
        }
    }

    /// Plans with `strategy` and its own estimate, or packs first if there is none.
    pub(crate) fn adopt(&mut self, strategy: Option<Strategy>) {
        // As in the comparison that it was picked from, where each strategy takes what it needs.
        if strategy.is_some() || !self.chosen.pack_first {
            self.typed.remove(&Field::MicroBatches);
        }
        let chosen = &mut self.chosen;
        (chosen.pack_first, chosen.balance_by) = (strategy.is_none(), BalanceBy::Own);
        chosen.strategy = strategy.unwrap_or(chosen.strategy);
    }

    /// Takes a row of the fine-tuning table to the Overview.
    pub(crate) fn adopt_setup(
        &mut self,
        max_length: u32,
        capacity: u32,
        packer: Packer,
        micro_batches: u32,
    ) {
        self.adopt(None);
        (self.chosen.packer, self.view, self.step) = (packer, View::Overview, 0);
        self.type_in(
            Field::MaxLength,
            if max_length < capacity { max_length.to_string() } else { String::new() },
        );
        self.type_in(Field::Capacity, capacity.to_string());
        self.type_in(Field::MicroBatches, micro_batches.to_string());
    }
}

/// A picked reading outlasts an edit further down, but not another paste.
fn starts_alike(old: &str, new: &str) -> bool {
    old.lines().take(2).eq(new.lines().take(2))
}

fn text_or_empty(number: Option<impl Display>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}
