//! The inputs exactly as the user left them, right or wrong.

use std::collections::BTreeMap;
use std::rc::Rc;

use flopsheet_core::display::grouped;
use flopsheet_core::{Error, Field, LengthsPreset, ModelPreset, Saved, Settings, read_number};
use serde::{Deserialize, Serialize};
use web_sys::Blob;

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
    pub(crate) step: u64,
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
    #[serde(with = "serde_wasm_bindgen::preserve")]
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
        let form = Self::new(
            &scenario.model.to_text(),
            &scenario.lengths.to_text(),
            scenario.settings.clone(),
        );
        Self { step: saved.step, ..form }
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
            typed: typed.into(),
            chosen: settings,
            step: 0,
            suggested: false,
            own_model: None,
            own_lengths: None,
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

    /// The settings, and a refusal for each field that cannot be read. Such a field keeps its old value.
    pub(crate) fn settings(&self) -> (Settings, Vec<Error>) {
        let mut settings = self.chosen.clone();
        let lora = settings.training.mode == flopsheet_core::Mode::Lora;
        let outcomes = [
            self.whole(Field::Capacity).map(|value| settings.capacity = value),
            self.whole(Field::Ranks).map(|value| settings.ranks = value),
            self.whole(Field::GpusPerRank).map(|value| settings.gpus_per_rank = value),
            self.whole_or_all(Field::Batch).map(|value| settings.batch = value),
            self.whole(Field::Seed).map(|value| settings.seed = value),
            self.whole_or_all(Field::Steps).map(|value| settings.steps = value),
            self.whole(Field::LoraRank).map(|value| settings.training.lora_rank = value),
            self.real(Field::PeakTflops).map(|value| settings.hardware.peak_tflops = value),
            self.real(Field::PercentOfPeak).map(|value| settings.hardware.percent_of_peak = value),
        ];
        // The LoRA rank is hidden in other modes, where a message beside it could not be seen.
        let refusals = outcomes.into_iter().filter_map(Result::err);
        (settings, refusals.filter(|refusal| lora || refusal.field != Field::LoraRank).collect())
    }

    /// `= 131,072`, when a whole number was typed in some other way than by its digits.
    pub(crate) fn understood(&self, field: Field) -> Option<String> {
        let number: u64 = self.whole(field).ok()?;
        self.text(field).contains(char::is_alphabetic).then(|| format!("= {}", grouped(number)))
    }

    fn whole<T: TryFrom<u64>>(&self, field: Field) -> Result<T, Error> {
        read_number(self.text(field), field)
    }

    fn whole_or_all(&self, field: Field) -> Result<Option<u64>, Error> {
        let text = self.text(field).trim();
        if text.is_empty() || text.eq_ignore_ascii_case("all") {
            Ok(None)
        } else {
            self.whole(field).map(Some)
        }
    }

    fn real(&self, field: Field) -> Result<f64, Error> {
        let number = self.text(field).trim().trim_end_matches('%').parse().ok();
        let number = number.filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| {
            Error::new(field, "This is not a number.", "Type one such as 40 or 37.5.")
        })
    }
}

/// A picked reading outlasts an edit further down, but not another paste.
fn starts_alike(old: &str, new: &str) -> bool {
    old.lines().take(2).eq(new.lines().take(2))
}
