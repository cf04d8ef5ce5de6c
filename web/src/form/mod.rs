//! The inputs exactly as the user left them, right or wrong.

mod numbers;
mod run;

use std::collections::BTreeMap;
use std::rc::Rc;

use flopsheet_core::{
    BalanceBy, Field, LengthsPreset, ModelPreset, Packer, Questions, Saved, Settings, Strategy,
    Timings, View,
};
use serde::{Deserialize, Serialize};
use web_sys::Blob;

pub(crate) use self::run::is_of_run;
use crate::browser::files;

/// A text box with more than this in it makes typing lag, so larger input is held outside the box.
pub(crate) const BOX_BYTES: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Form {
    pub(crate) model: Rc<str>,
    pub(crate) lengths: LengthsInput,
    /// The ids of the alternatives that the user picked, or empty.
    pub(crate) model_key: String,
    pub(crate) read_as: String,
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
    /// Whether the capacity and the batch are still a preset's suggestion, and so may follow another.
    suggested: bool,
    /// The user's own input, from before a preset or a fetch took its place.
    #[serde(skip)]
    pub(crate) own_model: Option<Rc<str>>,
    #[serde(skip)]
    pub(crate) own_lengths: Option<LengthsInput>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LengthsInput {
    Text(Rc<str>),
    Held(Held),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held {
    pub(crate) name: String,
    /// Tells blobs apart in the worker, where each arrives as a new object.
    pub(crate) id: f64,
    #[serde(with = "crate::wire::blob")]
    pub(crate) blob: Blob,
}

impl LengthsInput {
    pub(crate) fn held(name: &str, blob: Blob) -> Self {
        Self::Held(Held { name: name.into(), id: js_sys::Math::random(), blob })
    }

    /// `name` is what to call it if it is too large for the box.
    pub(crate) fn of_text(name: &str, text: &str) -> Self {
        match (text.len() > BOX_BYTES).then(|| files::blob(text)).flatten() {
            Some(blob) => Self::held(name, blob),
            None => Self::Text(text.into()),
        }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Held(one), Self::Held(other)) => one.id == other.id,
            _ => self == other,
        }
    }
}

impl Form {
    /// The worked example that the page opens on.
    pub(crate) fn example() -> Self {
        let mut settings = Settings::new(1, 16);
        settings.gpus_per_rank = 8;
        let mut form = Self::new(&ModelPreset::all()[0].text(), "", settings);
        form.suggested = true;
        form.pick_lengths(&LengthsPreset::all()[0]);
        form
    }

    pub(crate) fn of(saved: &Saved) -> Self {
        let scenario = &saved.scenario;
        let mut form = Self::new(
            &scenario.model.to_text(),
            &scenario.lengths.to_text(),
            scenario.settings.clone(),
        );
        for (field, list) in [
            (Field::MaxLengths, &saved.questions.max_lengths),
            (Field::Capacities, &saved.questions.capacities),
        ] {
            form.typed.insert(field, list.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
        }
        form.show(saved.view);
        saved.run.iter().for_each(|run| form.set_measurement(run));
        Self {
            timings: scenario.timings.as_ref().map(Timings::to_text).unwrap_or_default().into(),
            step: saved.step,

            asked: saved.questions.clone(),
            timeline: saved.timeline.clone(),
            ..form
        }
    }

    fn new(model: &str, lengths: &str, settings: Settings) -> Self {
        let or_all =
            |number: Option<u64>| number.map_or(String::new(), |number| number.to_string());
        let typed = [
            (Field::Capacity, settings.capacity.to_string()),
            (Field::Ranks, settings.ranks.to_string()),
            (Field::GpusPerRank, settings.gpus_per_rank.to_string()),
            (Field::Batch, or_all(settings.batch)),
            (Field::Seed, settings.seed.to_string()),
            (Field::Steps, or_all(settings.steps)),
            (Field::MaxLength, or_all(settings.max_length.map(u64::from))),
            (Field::PadMultiple, settings.pad_multiple.to_string()),
            (Field::MicroBatches, or_all(settings.micro_batches.map(u64::from))),
            (Field::Buffer, or_all(settings.buffer.map(u64::from))),
            (
                Field::CustomCost,
                settings
                    .custom_cost
                    .map(|cost| format!("{}, {}", cost.linear, cost.quadratic))
                    .unwrap_or_default(),
            ),
            (Field::LoraRank, settings.training.lora_rank.to_string()),
            (Field::PeakTflops, settings.hardware.peak_tflops.to_string()),
            (Field::PercentOfPeak, settings.hardware.percent_of_peak.to_string()),
        ];
        let lengths = LengthsInput::of_text("Lengths from the link", lengths);
        Self {
            model: model.into(),
            lengths,
            model_key: String::new(),
            read_as: String::new(),
            typed: typed
                .into_iter()
                .chain(run::EXAMPLE.map(|(field, text)| (field, text.into())))
                .collect(),
            has_run: false,
            chosen: settings,
            timings: Rc::default(),
            step: 0,
            view: View::default(),
            asked: Questions::default(),
            timeline: None,
            suggested: false,
            own_model: None,
            own_lengths: None,
        }
    }

    pub(crate) fn show(&mut self, view: View) {
        self.view = view;
        self.has_run |= view == View::Utilization;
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

    pub(crate) fn set_lengths(&mut self, lengths: LengthsInput) {
        let is_an_edit = matches!((&self.lengths, &lengths), (LengthsInput::Text(old), LengthsInput::Text(new)) if starts_alike(old, new));
        if !is_an_edit {
            self.read_as.clear();
        }
        (self.lengths, self.step) = (lengths, 0);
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
        *(if field == Field::Model { &mut self.model_key } else { &mut self.read_as }) = id;
    }

    pub(crate) fn pick_lengths(&mut self, preset: &LengthsPreset) {
        let is_own = |text: &str| {
            !text.trim().is_empty() && LengthsPreset::all().iter().all(|one| one.text != text)
        };
        if !matches!(&self.lengths, LengthsInput::Text(text) if !is_own(text)) {
            self.own_lengths = Some(self.lengths.clone());
        }
        self.set_lengths(LengthsInput::Text(preset.text.into()));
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
