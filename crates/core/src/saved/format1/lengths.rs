//! Lengths in format 1: numbers, never text to be guessed at again.

use serde::{Deserialize, Serialize};

use super::SOURCE;
use crate::error::Result;
use crate::lengths::{self, Origin, distribution, ranges};
use crate::saved::malformed;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(in crate::saved) enum Lengths {
    Table(Table),
    Distribution {
        parts: Vec<Part>,
        /// Longer sequences are cut to this.
        cap: Option<u64>,
        sequences: u64,
    },
    Ranges {
        /// Ascending. Neighbours may share an end.
        spans: Vec<Span>,
        mean: Option<f64>,
    },
    /// In a pinned scenario: those of the scenario that holds it.
    Same,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(in crate::saved) struct Table {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    length: Vec<u32>,
    /// In place of `length` when that ascends: each less the one before, which compresses well.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    length_increments: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    count: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prompt: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diffusion: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    image_runs: Vec<Vec<u32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cost: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binned_within_percent: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::saved) struct Part {
    percent: f64,
    shape: Shape,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Shape {
    Fixed { length: u64 },
    Uniform { min: u64, max: u64 },
    Lognormal { median: u64, sigma: f64 },
}

/// Both ends included.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::saved) struct Span {
    from: u64,
    to: u64,
    count: u64,
}

impl Lengths {
    pub(in crate::saved) fn of(lengths: &lengths::Lengths) -> Self {
        match &lengths.origin {
            Origin::Described(distribution::Distribution { parts, cap, sequences }) => {
                Self::Distribution {
                    parts: parts.iter().map(Part::of).collect(),
                    cap: *cap,
                    sequences: *sequences,
                }
            }
            Origin::Ranged(ranges::Ranges { spans, mean }) => {
                let spans =
                    spans.iter().map(|&ranges::Span { from, to, count }| Span { from, to, count });
                Self::Ranges { spans: spans.collect(), mean: *mean }
            }
            Origin::Given => Self::Table(Table::of(&lengths.table, None)),
            Origin::Binned(percent) => Self::Table(Table::of(&lengths.table, Some(*percent))),
        }
    }

    /// `holders` are the lengths of the scenario that this one is pinned to.
    pub(in crate::saved) fn open(
        &self,
        holders: Option<&lengths::Lengths>,
    ) -> Result<lengths::Lengths> {
        match *self {
            Self::Table(ref table) => table.open(),
            Self::Distribution { ref parts, cap, sequences } => {
                let parts = parts.iter().map(Part::open).collect();
                lengths::Lengths::described(distribution::Distribution { parts, cap, sequences })
            }
            Self::Ranges { ref spans, mean } => {
                let spans =
                    spans.iter().map(|&Span { from, to, count }| ranges::Span { from, to, count });
                lengths::Lengths::ranged(ranges::Ranges { spans: spans.collect(), mean }, SOURCE)
            }
            Self::Same => holders
                .cloned()
                .ok_or_else(|| malformed("only a pinned scenario can have the same lengths")),
        }
    }
}

impl Part {
    fn of(part: &distribution::Part) -> Self {
        let shape = match part.shape {
            distribution::Shape::Fixed { length } => Shape::Fixed { length },
            distribution::Shape::Uniform { min, max } => Shape::Uniform { min, max },
            distribution::Shape::Lognormal { median, sigma } => Shape::Lognormal { median, sigma },
        };
        Self { percent: part.percent, shape }
    }

    fn open(&self) -> distribution::Part {
        let shape = match self.shape {
            Shape::Fixed { length } => distribution::Shape::Fixed { length },
            Shape::Uniform { min, max } => distribution::Shape::Uniform { min, max },
            Shape::Lognormal { median, sigma } => distribution::Shape::Lognormal { median, sigma },
        };
        distribution::Part { percent: self.percent, shape }
    }
}

impl Table {
    fn of(table: &lengths::Table, binned_within_percent: Option<f64>) -> Self {
        let (mut length, mut length_increments) = (table.length.clone(), Vec::new());
        if table.has_counts() && length.is_sorted() {
            let before = std::iter::once(&0).chain(&table.length);
            length_increments =
                length.drain(..).zip(before).map(|(one, before)| one - before).collect();
        }
        Self {
            length,
            length_increments,
            count: table.count.clone(),
            prompt: table.prompt.clone(),
            diffusion: table.diffusion.clone(),
            image_runs: table.image_runs.clone(),
            cost: table.cost.clone(),
            binned_within_percent,
        }
    }

    fn open(&self) -> Result<lengths::Lengths> {
        let sums = self.length_increments.iter().scan(0u32, |sum, &increment| {
            *sum = sum.saturating_add(increment);
            Some(*sum)
        });
        let table = lengths::Table {
            length: self.length.iter().copied().chain(sums).collect(),
            count: self.count.clone(),
            prompt: self.prompt.clone(),
            diffusion: self.diffusion.clone(),
            image_runs: self.image_runs.clone(),
            cost: self.cost.clone(),
        };
        lengths::Lengths::of_table(
            table,
            self.binned_within_percent.map_or(Origin::Given, Origin::Binned),
            SOURCE,
        )
    }
}
