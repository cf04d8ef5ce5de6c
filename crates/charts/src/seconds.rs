//! Where a step's seconds go, and how the estimate does on published runs.

use flopsheet_core::StepTime;
use flopsheet_core::display::{duration, percent};
use flopsheet_core::evidence::Errors;
use flopsheet_core::time::{Part, TimedRun};

use crate::backend::Ink;
use crate::bars::{Bar, accented};
use crate::plot::Units;
use crate::scatter::{Axis, Dot};
use crate::table::fact;
use crate::{BarsChart, Detail, Scatter, Value};

impl BarsChart {
    /// The parts of the step that take any time.
    pub fn of_seconds(time: &StepTime) -> Self {
        let (parts, share) = (time.breakdown.parts(), |part: &Part| part.seconds / time.seconds);
        let largest = parts[1..].iter().max_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let largest = largest.filter(|part| part.seconds > 0.0);
        let bar = |part: &Part| Bar {
            value: part.seconds,
            shown: duration(part.seconds),
            ink: accented(part == largest.unwrap_or(&parts[0])),
            is: String::new(),
            detail: Detail {
                heading: part.label.into(),
                facts: vec![
                    fact("Time", Value::seconds(part.seconds)),
                    fact("Of the step", Value::share(share(part))),
                    fact("What", part.meaning.into()),
                ],
            },
        };
        let title = match largest {
            Some(part) => {
                format!("{} is the largest loss, at {}", part.label, percent(share(part)))
            }
            None => "All of it is useful compute".into(),
        };
        Self {
            name: "seconds".into(),
            topic: "Where the seconds go".into(),
            title,
            noun: "Part".into(),
            bars: parts.iter().filter(|part| part.seconds > 0.0).map(bar).collect(),
        }
    }
}

impl Scatter {
    /// Each run with its estimated seconds.
    pub fn of_published(runs: &[(&TimedRun, f64)]) -> Self {
        let dot = |&(run, estimated): &(&TimedRun, f64)| Dot {
            at: (libm::log10(run.seconds), libm::log10(estimated)),
            ink: if run.has_experts { Ink::Fault } else { Ink::AccentMid },
            label: None,
            name: String::new(),
            detail: Detail {
                heading: run.describe(),
                facts: vec![
                    fact("Measured", Value::seconds(run.seconds)),
                    fact("Predicted", Value::seconds(estimated)),
                    fact("Error", Value::change(estimated / run.seconds - 1.0)),
                    fact("Source", run.source.name.into()),
                ],
            },
        };
        let dots: Vec<Dot> = runs.iter().map(dot).collect();
        let powers = || dots.iter().flat_map(|dot| [dot.at.0, dot.at.1]);
        let range = powers().fold(0.0, f64::min) - 0.1..powers().fold(0.0, f64::max) + 0.1;
        let dense = runs.iter().filter(|(run, _)| !run.has_experts);
        let title =
            Errors::of(dense.map(|(run, estimated)| estimated / run.seconds)).map(|errors| {
                format!(
                    "After fitting, half of the dense runs are within {}, and nine in ten within {}",
                    percent(errors.median),
                    percent(errors.ninth)
                )
            });
        Self {
            name: "published-runs".into(),
            topic: "Predicted against measured".into(),
            title: title.unwrap_or_default(),
            axes: ["measured", "predicted"].map(|name| Axis {
                name: name.into(),
                units: Units::Decades,
                range: range.clone(),
            }),
            dots,
            ideal: 1.0,
            height: 260.0,
            noun: "Run".into(),
            inks: vec![(Ink::AccentMid, "dense".into()), (Ink::Fault, "experts".into())],
        }
    }
}
