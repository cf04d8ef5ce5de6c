//! Which columns of a table of timings count.

use super::{EXAMPLE, refuse};
use crate::error::{Result, quoted};

#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub(super) name: &'static str,
    /// The other words for it.
    short: &'static [&'static str],
    pub(super) ms: f64,
}

const UNITS: [Unit; 3] = [
    Unit { name: "milliseconds", short: &["ms", "msec", "millis"], ms: 1.0 },
    Unit { name: "microseconds", short: &["us", "µs", "usec", "micros"], ms: 1e-3 },
    Unit { name: "seconds", short: &["s", "sec", "secs"], ms: 1e3 },
];

/// The unit of time that `name` has a word for, unless it names a rate.
pub(super) fn unit_in(name: &str) -> Option<Unit> {
    let unit = UNITS.into_iter().find(|unit| has(name, unit.short) || has(name, &[unit.name]));
    unit.filter(|_| !name.contains('/') && !has(name, &["per"]))
}

fn has(name: &str, any: &[&str]) -> bool {
    let parts_words = |c: char| !c.is_alphanumeric() && !"'’".contains(c);
    name.to_lowercase().split(parts_words).any(|word| any.contains(&word))
}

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
        let all = |is: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&column| is(&names[column])).collect()
        };
        let times = all(&|name| unit_in(name).is_some());
        let mut lengths =
            all(&|name| has(name, &["lengths", "lens", "seqlens"]) && !has(name, &["cu"]));
        if lengths.is_empty() {
            lengths = all(&|name| has(name, &["length", "len", "seqlen"]));
        }
        let header = quoted(&names.join(", "));
        match (&times[..], &lengths[..], times.first().and_then(|&time| unit_in(&names[time]))) {
            (&[time], &[lengths], Some(Unit { name: unit, ms: unit_ms, .. }))
                if time != lengths =>
            {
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
