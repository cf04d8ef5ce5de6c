//! A form that is already filled in: with the example, or from a saved scenario.

use std::rc::Rc;

use flopsheet_core::{
    Field, LengthsPreset, ModelPreset, Questions, Saved, Settings, Timings, View,
};

use super::rl::{self, RlForm};
use super::{Form, PastedLengths, run, text_or_empty};

impl Default for Form {
    /// The worked example that the page opens on.
    fn default() -> Self {
        let mut settings = Settings::new(1, 16);
        settings.gpus_per_rank = 8;
        let mut form = Self::new(&ModelPreset::all()[0].text(), "", settings);
        form.suggested = true;
        form.pick_lengths(&LengthsPreset::all()[0]);
        form
    }
}

impl Form {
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
        saved.rl_step.iter().for_each(|step| form.set_rl_step(step));
        Self {
            timings: scenario.timings.as_ref().map(Timings::to_text).unwrap_or_default().into(),
            step: saved.step,
            pinned: saved.pinned.as_ref().map(|pinned| Rc::new(Self::of(pinned))),
            title: saved.title.clone(),
            note: saved.note.clone(),
            lesson: saved.lesson.clone(),
            asked: saved.questions.clone(),
            timeline: saved.timeline.clone(),
            ..form
        }
    }

    fn new(model: &str, lengths: &str, settings: Settings) -> Self {
        let typed = [
            (Field::Capacity, settings.capacity.to_string()),
            (Field::Ranks, settings.ranks.to_string()),
            (Field::GpusPerRank, settings.gpus_per_rank.to_string()),
            (Field::Batch, text_or_empty(settings.batch)),
            (Field::Seed, settings.seed.to_string()),
            (Field::Steps, text_or_empty(settings.steps)),
            (Field::MaxLength, text_or_empty(settings.max_length)),
            (Field::PadMultiple, settings.pad_multiple.to_string()),
            (Field::MicroBatches, text_or_empty(settings.micro_batches)),
            (Field::Buffer, text_or_empty(settings.buffer)),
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
        let examples =
            run::EXAMPLE.into_iter().chain(rl::EXAMPLE).map(|(field, text)| (field, text.into()));
        Self {
            model: model.into(),
            model_key: String::new(),
            lengths: PastedLengths::of_text("Lengths from the link", lengths),
            typed: typed.into_iter().chain(examples).collect(),
            has_run: false,
            has_rl_step: false,
            rl: RlForm::example(),
            pinned: None,
            title: String::new(),
            note: String::new(),
            lesson: None,
            before_lesson: None,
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
}
