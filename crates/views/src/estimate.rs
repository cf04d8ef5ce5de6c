//! How every view shows an estimated time: as approximate, with its band, and with its doubts.

use flopsheet_core::Estimated;
use flopsheet_core::markup::text;

use crate::context::caveat;
use crate::document::{Caveat, Text, Value};

/// As in `8.10 to 11.9 s`. A unit that is a word of its own is said once, if both ends have it.
pub(crate) fn range([low, high]: &[Value; 2]) -> String {
    let ((digits, unit), (_, high_unit)) = (low.digits_and_unit(), high.digits_and_unit());
    format!("{} to {high}", if unit == high_unit && unit != "%" { digits } else { &low.shown })
}

pub(crate) fn band(time: Estimated) -> String {
    range(&[time.low, time.high].map(Value::seconds))
}

pub(crate) fn value(seconds: f64) -> Value {
    Value::seconds(seconds).approximate(true)
}

/// As in `≈ 9.81 s (8.10 to 11.9 s)`.
pub(crate) fn with_band(time: Estimated, key: &str) -> Text {
    text!("{} ({})", value(time.seconds).named(key), band(time))
}

/// None if there are no `reasons`.
pub(crate) fn rough(reasons: &[String]) -> Option<Caveat> {
    caveat(
        !reasons.is_empty(),
        "Rough time",
        &format!("The time is rough, since {}.", reasons.join(", and ")),
    )
}
