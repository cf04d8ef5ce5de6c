//! How the estimate of memory does on published readings.

use flopsheet_core::Count;
use flopsheet_core::display::percent;
use flopsheet_core::evidence::Errors;
use flopsheet_core::memory::MemoryReading;

use crate::backend::Ink;
use crate::plot::Units;
use crate::scatter::{Axis, Dot};
use crate::table::fact;
use crate::{Detail, Scatter, Value};

impl Scatter {
    /// Each reading with its estimated bytes.
    pub fn of_readings(readings: &[(&MemoryReading, f64)]) -> Self {
        let bytes = |bytes: f64| Value::memory(Count::from(bytes as u64));
        let dot = |&(reading, estimated): &(&MemoryReading, f64)| Dot {
            at: (reading.bytes, estimated),
            ink: if reading.is_reserved { Ink::AccentMid } else { Ink::Fault },
            label: None,
            name: String::new(),
            detail: Detail {
                heading: reading.describe(),
                facts: vec![
                    fact("Measured", bytes(reading.bytes)),
                    fact("Predicted", bytes(estimated)),
                    fact("Error", Value::change(estimated / reading.bytes - 1.0)),
                    fact("Source", reading.source.name.into()),
                ],
            },
        };
        let dots: Vec<Dot> = readings.iter().map(dot).collect();
        let end = 1.03 * dots.iter().flat_map(|dot| [dot.at.0, dot.at.1]).fold(0.0, f64::max);
        let errors =
            Errors::of(readings.iter().map(|(reading, estimated)| estimated / reading.bytes));
        let title = errors.map(|Errors { median, ninth, .. }| {
            format!(
                "Half of the readings are within {}, and nine in ten within {}",
                percent(median),
                percent(ninth)
            )
        });
        Self {
            name: "published-readings".into(),
            topic: "Predicted against measured".into(),
            title: title.unwrap_or_default(),
            axes: ["measured", "predicted"].map(|name| Axis {
                name: name.into(),
                units: Units::Memory,
                range: 0.0..end,
            }),
            dots,
            ideal: 1.0,
            height: 260.0,
            noun: "Run".into(),
            inks: vec![(Ink::AccentMid, "reserved".into()), (Ink::Fault, "live tensors".into())],
        }
    }
}
