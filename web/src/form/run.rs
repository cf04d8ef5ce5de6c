//! The example of a measured run: a dashboard that divides an H100's work by an A100's peak.

use flopsheet_core::Choice;
use flopsheet_core::utilization::RateUnit;

use super::Form;

pub(super) const EXAMPLE: [(&str, &str); 4] = [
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
    /// The example's speed follows its unit. One that the user typed stays, since they may pick the unit last.
    pub(super) fn convert_example_rate(&mut self, unit: &str) {
        let [from, to] =
            [self.text("rate_unit"), unit].map(|id| RateUnit::from_id(id).map(example_rate));
        if let Some(to) = to.filter(|_| from == Some(self.text("rate"))) {
            self.type_in("rate", to);
        }
    }
}
