//! Lengths as numbers, never as text to be guessed at again.

use serde::{Deserialize, Serialize};

use super::{SOURCE, malformed};
use crate::error::Result;
use crate::lengths::{Distribution, Lengths, Origin, Ranges, Table};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredLengths {
    Table(StoredTable),
    Distribution(Distribution),
    Ranges(Ranges),
    /// In a pinned scenario: those of the scenario that holds it.
    Same,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(super) struct StoredTable {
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

impl StoredLengths {
    pub(super) fn of(lengths: &Lengths) -> Self {
        match &lengths.origin {
            Origin::Described(distribution) => Self::Distribution(distribution.clone()),
            Origin::Ranged(ranges) => Self::Ranges(ranges.clone()),
            Origin::Given => Self::Table(StoredTable::of(&lengths.table, None)),
            Origin::Binned(percent) => Self::Table(StoredTable::of(&lengths.table, Some(*percent))),
        }
    }

    pub(super) fn open(self, holders: Option<&Lengths>) -> Result<Lengths> {
        match self {
            Self::Ranges(ranges) => Lengths::ranged(ranges, SOURCE),
            Self::Table(table) => table.open(),
            Self::Distribution(distribution) => Lengths::described(distribution),
            Self::Same => holders
                .cloned()
                .ok_or_else(|| malformed("only a pinned scenario can have the same lengths")),
        }
    }
}

impl StoredTable {
    fn of(table: &Table, binned_within_percent: Option<f64>) -> Self {
        let Table { mut length, count, prompt, diffusion, image_runs, cost } = table.clone();
        let mut length_increments = Vec::new();
        if table.has_counts() && length.is_sorted() {
            let before = std::iter::once(&0).chain(&table.length);
            length_increments =
                length.drain(..).zip(before).map(|(one, before)| one - before).collect();
        }
        Self {
            length,
            length_increments,
            count,
            prompt,
            diffusion,
            image_runs,
            cost,
            binned_within_percent,
        }
    }

    fn open(self) -> Result<Lengths> {
        let Self {
            mut length, length_increments, count, prompt, diffusion, image_runs, cost, ..
        } = self;
        length.extend(length_increments.into_iter().scan(0u32, |sum, increment| {
            *sum = sum.saturating_add(increment);
            Some(*sum)
        }));
        let origin = self.binned_within_percent.map_or(Origin::Given, Origin::Binned);
        Lengths::of_table(
            Table { length, count, prompt, diffusion, image_runs, cost },
            origin,
            SOURCE,
        )
    }
}
