//! The numbers that were typed, read into settings.

use flopsheet_core::display::grouped;
use flopsheet_core::{
    BalanceBy, CustomCost, Error, Field, Mode, Questions, ScoreBy, Settings, View, read_number,
};

use super::Form;

impl Form {
    /// The settings, and a refusal for each field that cannot be read. Such a field keeps its old value.
    pub(crate) fn settings(&self) -> (Settings, Vec<Error>) {
        let mut settings = self.chosen.clone();
        let (slots, cost) = (self.whole_or_all(Field::MicroBatches), self.text(Field::CustomCost));
        (settings.micro_batches, settings.custom_cost) = (None, None);
        let outcomes = [
            self.whole(Field::Capacity).map(|value| settings.capacity = value),
            self.whole(Field::Ranks).map(|value| settings.ranks = value),
            self.whole(Field::GpusPerRank).map(|value| settings.gpus_per_rank = value),
            self.whole_or_all(Field::Batch).map(|value| settings.batch = value),
            self.whole(Field::Seed).map(|value| settings.seed = value),
            self.whole_or_all(Field::Steps).map(|value| settings.steps = value),
            self.whole_or_all(Field::MaxLength).map(|value| settings.max_length = value),
            self.whole(Field::PadMultiple).map(|value| settings.pad_multiple = value),
            self.whole_or_all(Field::Buffer).map(|value| settings.buffer = value),
            slots.map(|value| {
                settings.micro_batches = value.filter(|_| self.is_shown(Field::MicroBatches))
            }),
            (!cost.trim().is_empty())
                .then(|| CustomCost::read(cost))
                .transpose()
                .map(|value| settings.custom_cost = value),
            self.whole(Field::LoraRank).map(|value| settings.training.lora_rank = value),
            self.real(Field::PeakTflops).map(|value| settings.hardware.peak_tflops = value),
            self.real(Field::PercentOfPeak).map(|value| settings.hardware.percent_of_peak = value),
        ];
        let refusals = outcomes.into_iter().filter_map(Result::err);
        (settings, refusals.filter(|refusal| self.is_shown(refusal.field)).collect())
    }

    /// The same for the Compare view's questions.
    pub(crate) fn questions(&self) -> (Questions, Vec<Error>) {
        let (mut questions, mut refusals) = (self.asked.clone(), Vec::new());
        for (field, list) in [
            (Field::MaxLengths, &mut questions.max_lengths),
            (Field::Capacities, &mut questions.capacities),
        ] {
            // A comma between digits may group them, so only words are parted at one.
            let words = self.text(field).split_whitespace().flat_map(|word| {
                word.split(|c| c == ',' && read_number::<u32>(word, field).is_err())
            });
            match words
                .filter(|word| !word.is_empty())
                .map(|word| read_number(word, field))
                .collect()
            {
                Ok(numbers) => *list = numbers,
                Err(refusal) => refusals.push(refusal),
            }
        }
        (questions, refusals)
    }

    /// A message beside a field that is hidden could not be seen.
    pub(crate) fn is_shown(&self, field: Field) -> bool {
        match field {
            Field::LoraRank => self.chosen.training.mode == Mode::Lora,
            Field::MicroBatches => self.chosen.takes_micro_batches(),
            Field::Packer | Field::Buffer => self.chosen.pack_first || self.view == View::Compare,
            Field::CustomCost => self.needs(field) || self.view == View::Compare,
            _ => true,
        }
    }

    /// Whether there can be no plan without `field`.
    pub(crate) fn needs(&self, field: Field) -> bool {
        let balances_by = |cost| self.chosen.uses_cost_model() && self.chosen.balance_by == cost;
        match field {
            Field::CustomCost => balances_by(BalanceBy::Custom),
            Field::Timings => balances_by(BalanceBy::Time) || self.chosen.score_by == ScoreBy::Time,
            _ => true,
        }
    }

    /// `= 131,072`, when a whole number was typed in some other way than by its digits.
    pub(crate) fn understood(&self, field: Field) -> Option<String> {
        let number: u64 = self.whole(field).ok().filter(|_| field != Field::CustomCost)?;
        self.text(field).contains(char::is_alphabetic).then(|| format!("= {}", grouped(number)))
    }

    pub(crate) fn whole<T: TryFrom<u64>>(&self, field: Field) -> Result<T, Error> {
        read_number(self.text(field), field)
    }

    pub(crate) fn whole_or_all<T: TryFrom<u64>>(&self, field: Field) -> Result<Option<T>, Error> {
        let text = self.text(field).trim();
        if text.is_empty() || text.eq_ignore_ascii_case("all") {
            Ok(None)
        } else {
            self.whole(field).map(Some)
        }
    }

    pub(crate) fn real(&self, field: Field) -> Result<f64, Error> {
        read_real(self.text(field), field)
    }

    pub(crate) fn real_or_none(&self, field: Field) -> Result<Option<f64>, Error> {
        (!self.text(field).trim().is_empty()).then(|| self.real(field)).transpose()
    }
}

pub(crate) fn read_real(text: &str, field: Field) -> Result<f64, Error> {
    let number =
        text.trim().trim_end_matches('%').parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| Error::new(field, "This is not a number.", "Type one such as 40 or 37.5."))
}
