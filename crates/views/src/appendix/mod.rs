//! Evidence that is the same for every scenario.

mod memory;
mod seconds;

use flopsheet_core::evidence::{Errors, Source};
use serde::{Deserialize, Serialize};

use crate::document::{Block, Cell, Column, Row, Table, Value};

/// Content that takes no input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Appendix {
    /// How the estimate of a step's time does on them.
    PublishedRuns,
    /// How the estimate of memory does on them.
    PublishedReadings,
}

impl Appendix {
    /// What stands on its fold.
    pub fn title(self) -> &'static str {
        match self {
            Self::PublishedRuns => "How far to trust it: predicted against measured",
            Self::PublishedReadings => "How far to trust the memory, and what the margin is",
        }
    }

    /// Its contents.
    pub fn blocks(self) -> Vec<Block> {
        match self {
            Self::PublishedRuns => seconds::blocks(),
            Self::PublishedReadings => memory::blocks(),
        }
    }
}

/// `ratios` are estimated ÷ measured, each with its source.
fn sources<'a>(all: &[Source], ratios: impl Iterator<Item = (&'a Source, f64)> + Clone) -> Table {
    let row = |source: &Source| {
        let errors =
            Errors::of(ratios.clone().filter(|&(own, _)| own == source).map(|(_, ratio)| ratio))?;
        let cells = [
            Value::count(errors.runs as u64).into(),
            Value::share(errors.median).into(),
            Cell::quiet(source.reference).phrase(),
            Cell::quiet(source.inferred).phrase(),
        ];
        Some(Row::new("", source.name, cells))
    };
    let columns = [
        "Source".into(),
        "runs".into(),
        "median error".into(),
        "where".into(),
        Column::meaning("inferred", "What the source does not state."),
    ];
    Table::new("sources", columns, all.iter().filter_map(row)).named("Sources")
}
