//! Which columns of a table of timings count.

use super::{EXAMPLE, refuse};
use crate::error::{Result, quoted};

/// The words of a name that say which unit a time is in, and the milliseconds in that unit.
const UNITS: [(&[&str], &str, f64); 3] = [
    (&["ms", "msec", "millis", "milliseconds"], "milliseconds", 1.0),
    (&["us", "µs", "usec", "micros", "microseconds"], "microseconds", 1e-3),
    (&["s", "sec", "secs", "seconds"], "seconds", 1e3),
];

pub(super) struct Columns {
    pub(super) time: usize,
    pub(super) lengths: usize,
    /// How many the header has.
    pub(super) width: usize,
    pub(super) unit_ms: f64,
    pub(super) read_as: String,
}

impl Columns {
    pub(super) fn unnamed() -> Self {
        let read_as = "a time first, taken to be in milliseconds, and then lengths".into();
        Self { time: 0, lengths: 1, width: 2, unit_ms: 1.0, read_as }
    }

    pub(super) fn named(names: &[String]) -> Result<Self> {
        let has = |name: &String, any: &[&str]| {
            name.to_lowercase()
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| any.contains(&word))
        };
        let unit_of = |name: &String| {
            UNITS
                .into_iter()
                .find(|(words, ..)| has(name, words) && !name.contains('/') && !has(name, &["per"]))
        };
        let all = |is: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&column| is(&names[column])).collect()
        };
        let times = all(&|name| unit_of(name).is_some());
        let mut lengths =
            all(&|name| has(name, &["lengths", "lens", "seqlens"]) && !has(name, &["cu"]));
        if lengths.is_empty() {
            lengths = all(&|name| has(name, &["length", "len", "seqlen"]));
        }
        let header = quoted(&names.join(", "));
        match (&times[..], &lengths[..], times.first().and_then(|&time| unit_of(&names[time]))) {
            (&[time], &[lengths], Some((_, unit, unit_ms))) if time != lengths => {
                let read_as = format!(
                    "{unit} in {} and lengths in {}",
                    quoted(&names[time]),
                    quoted(&names[lengths])
                );
                Ok(Self { time, lengths, width: names.len(), unit_ms, read_as })
            }
            ([], ..) => Err(refuse(
                format!("No column of {header} is a time with its unit."),
                "Name it ms, seconds or us.",
            )),
            ([_, _, ..], ..) => Err(refuse(
                format!("Several columns of {header} are times."),
                "Keep one: forward and backward together.",
            )),
            _ => Err(refuse(
                format!("Exactly one column of {header} must be named lengths."),
                EXAMPLE,
            )),
        }
    }
}
