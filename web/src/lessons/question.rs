//! What a step says: a question to answer first, and then what the figures show.

use flopsheet_charts::Placements;

use flopsheet_core::{Component, Count, Error, Field, Flops};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    pub(super) scene: String,
    pub(super) question: String,
    pub(super) options: Options,
    pub(super) reveal: String,
    pub(super) placements: Option<Placements>,
}

/// The answers to choose from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Options {
    pub(super) words: Vec<String>,
    /// The place of the one that the figures bear out.
    pub(super) right: usize,
}

impl Question {
    pub(super) fn new(scene: String, question: &str, options: Options, reveal: String) -> Self {
        Self { scene, question: question.into(), options, reveal, placements: None }
    }
}

/// Ranges to choose from, parted at `cuts`, and the one that holds `value`.
pub(super) fn ranges(value: f64, cuts: &[f64], unit: &str) -> Options {
    let name =
        |place: usize| match (place.checked_sub(1).map(|before| cuts[before]), cuts.get(place)) {
            (Some(from), Some(to)) => format!("{from}{unit} to {to}{unit}"),
            (Some(from), None) => format!("Over {from}{unit}"),
            (None, _) => format!("Under {}{unit}", cuts[0]),
        };
    Options {
        words: (0..=cuts.len()).map(name).collect(),
        right: cuts.partition_point(|&cut| cut <= value),
    }
}

/// Three words to choose from: for a ratio clearly below 1, near it, and clearly above.
pub(super) fn directions(ratio: f64, words: [&str; 3]) -> Options {
    Options {
        words: words.map(String::from).into(),
        right: usize::from(ratio > 0.95) + usize::from(ratio > 1.05),
    }
}

pub(super) fn scores(flops: &Flops) -> Count {
    flops.breakdown.get(&Component::AttentionScores).copied().unwrap_or_default()
}

/// For inputs that the reader has changed until the step makes no sense.
pub(super) fn needs(what: &str) -> Error {
    Error::new(Field::Link, format!("This step needs {what}."), "Reset it to go on.")
}
