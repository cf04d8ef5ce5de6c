//! A figure for people, together with its exact value for a spreadsheet.

use flopsheet_core::{Count, ScoreBy, display};

/// Words, or a number with its unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// As people read it.
    pub shown: String,
    /// Every digit, if it is a number.
    pub exact: Option<String>,
    /// That of `exact`, or empty.
    pub unit: &'static str,
}

impl Value {
    /// Any number, in any wording.
    pub fn number(exact: f64, unit: &'static str, shown: String) -> Self {
        Self { shown, exact: Some(exact.to_string()), unit }
    }

    /// A whole number of things.
    pub fn count(count: impl Into<Count>) -> Self {
        let count = count.into();
        Self { shown: display::grouped(count), exact: Some(count.to_string()), unit: "" }
    }

    /// A number with no unit.
    pub fn amount(amount: f64) -> Self {
        Self::number(amount, "", display::amount(amount))
    }

    /// From 0 to 1.
    pub fn share(share: f64) -> Self {
        Self::points(100.0 * share)
    }

    /// A share that is already in percent.
    pub fn points(points: f64) -> Self {
        Self::number(points, "%", display::points(points))
    }

    /// A share with its sign.
    pub fn change(share: f64) -> Self {
        Self::number(100.0 * share, "%", display::signed_percent(share))
    }

    /// Floating-point operations.
    pub fn flops(flops: Count) -> Self {
        Self { shown: display::flops(flops.to_f64()), unit: "FLOP", ..Self::count(flops) }
    }

    /// Memory traffic.
    pub fn bytes(bytes: Count) -> Self {
        Self { shown: display::bytes(bytes.to_f64()), unit: "bytes", ..Self::count(bytes) }
    }

    /// A time.
    pub fn seconds(seconds: f64) -> Self {
        Self::number(seconds, "s", display::duration(seconds))
    }

    /// What a plan is scored by: FLOPs, or femtoseconds.
    pub fn cost(scored_by: ScoreBy, cost: f64) -> Self {
        Self::number(
            cost,
            if scored_by == ScoreBy::Time { "fs" } else { "FLOP" },
            scored_by.show(cost),
        )
    }

    /// The same number in other words.
    #[must_use]
    pub fn shown_as(self, shown: impl Into<String>) -> Self {
        Self { shown: shown.into(), ..self }
    }
}

impl From<String> for Value {
    fn from(shown: String) -> Self {
        Self { shown, exact: None, unit: "" }
    }
}

impl From<&str> for Value {
    fn from(shown: &str) -> Self {
        String::from(shown).into()
    }
}
