//! The example's measurements, which must never pass for the user's.

use flopsheet_core::input::Inputs;
use flopsheet_core::utilization::{PublishedRun, RateUnit};
use flopsheet_core::{Choice, Field, View};

use super::{Form, LengthsInput};
use crate::examples::EXAMPLES;

/// The ids of the inputs that were measured of the example's model and data.
pub(super) const MEASURED: [&str; 3] = ["rate", "reported", "responses"];
const OF_THE_RUN: [&str; 2] = ["rate", "reported"];

/// A dashboard that divides an H100's work by an A100's peak.
pub(super) const RUN: [(&str, &str); 4] = [
    ("gpus", "8"),
    ("seq_len", "8192"),
    ("rate", example_rate(RateUnit::JobTokens)),
    ("reported", "104"),
];

const fn example_rate(unit: RateUnit) -> &'static str {
    match unit {
        RateUnit::GpuTokens => "6302",
        RateUnit::StepSeconds => "1.3",
        RateUnit::Timers => "420 840 40",
        _ => "50419",
    }
}

impl Form {
    pub(crate) fn is_the_examples(&self, id: &str) -> bool {
        self.from_example.contains(id) && self.lesson.is_none()
    }

    /// A paper's run is one more example.
    pub(crate) fn show_run(&mut self, run: &PublishedRun) {
        self.replace_model(run.config.into());
        self.texts.extend(run.measurement().texts());
        self.from_example.extend(OF_THE_RUN.map(String::from));
    }

    /// The example's speed follows its unit. One that the user typed stays, since they may pick the unit last.
    pub(super) fn convert_example_rate(&mut self, unit: &str) {
        let in_unit = |id| RateUnit::from_id(id).map(example_rate);
        if !self.from_example.contains("rate") {
            return;
        }
        match in_unit(unit).filter(|_| in_unit(self.text("rate_unit")) == Some(self.text("rate"))) {
            Some(rate) => _ = self.texts.insert("rate".into(), rate.into()),
            None => self.drop_example_speed(),
        }
    }

    /// For when the run is no longer the example's.
    pub(super) fn drop_example_speed(&mut self) {
        if self.from_example.contains("rate") && self.view != View::Utilization {
            self.opened.remove(&View::Utilization);
        }
        for id in OF_THE_RUN {
            if self.from_example.contains(id) {
                self.type_in(id, "");
            }
        }
    }

    /// The example's dashboard is wrong about the example's run alone.
    pub(super) fn drop_example_report(&mut self) {
        if self.from_example.contains("reported") {
            self.type_in("reported", "");
        }
    }

    /// After an edit of `before`: drops what an example said of a job that this no longer is.
    pub(crate) fn leave_example(&mut self, before: &Self) {
        /// These say how the run is written down, and not what it is.
        const OF_THE_LOG: [&str; 3] = ["rate", "rate_unit", "tool"];
        let is_changed = |(id, text): (&String, &String)| {
            !OF_THE_LOG.contains(&&id[..]) && before.text(id) != text
        };
        let is_another = self.model != before.model
            || self.lengths != before.lengths
            || self.texts.iter().any(is_changed);
        let (had_report, has_report) =
            (before.is_the_examples("reported"), self.is_the_examples("reported"));
        if !is_another && had_report == has_report {
            return;
        }
        // An edit that brings another example's report in leaves it whole.
        if self.text("reported") == before.text("reported") {
            self.drop_example_report();
        }
        if EXAMPLES.iter().any(|example| (example.title, example.note) == (&self.title, &self.note))
        {
            (self.title, self.note) = Default::default();
        }
    }

    /// For when the prompts' table has responses of its own.
    pub(crate) fn drop_example_responses(&mut self) {
        self.set_lengths(Field::Responses, LengthsInput::Text("".into()));
    }
}
