//! Measured micro-batches in format 1.

use serde::{Deserialize, Serialize};

use super::SOURCE;
use crate::error::Result;
use crate::timings::{self, Timings};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::saved) struct Timing {
    ms: f64,
    lengths: Vec<u32>,
}

impl Timing {
    pub(in crate::saved) fn of(timings: &Timings) -> Vec<Self> {
        timings.rows.iter().map(|row| Self { ms: row.ms, lengths: row.lengths.clone() }).collect()
    }

    pub(in crate::saved) fn open(rows: Vec<Self>) -> Result<Timings> {
        let rows = rows.into_iter().map(|Self { ms, lengths }| timings::Timing { ms, lengths });
        Timings::of_rows(rows.collect(), format!("timings {SOURCE}"))
    }
}
