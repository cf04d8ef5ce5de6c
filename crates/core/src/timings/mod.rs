//! Measured micro-batch times, and the cost that is fitted to them.

mod columns;
mod fit;
mod header;
mod numbers;
mod reading;

use std::fmt::Write;
use std::sync::Arc;

pub use self::fit::{Calibration, Measured, TimeFit};
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::limits;

const EXAMPLE: &str =
    "Under the header ms,lengths give a time and then lengths, as in 66.7,830 1260 219.";

/// Micro-batches whose time was measured. Clones share the data.
///
/// ```
/// # use flopsheet_core::Timings;
/// let timings = Timings::read("ms,lengths\n7,1000\n13,1000 1000\n19,2000\n37,3000\n")?;
/// assert!((timings.calibration().fit.ms_per_token_squared - 3e-6).abs() < 1e-15);
/// # Ok::<(), flopsheet_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Timings {
    pub(crate) rows: Arc<Vec<Timing>>,
    pub(crate) read_as: String,
    fit: TimeFit,
    /// The tokens of the longest sequence in any row.
    pub(crate) longest: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Timing {
    pub(crate) ms: f64,
    pub(crate) lengths: Vec<u32>,
}

impl Timings {
    /// Reads a row for each micro-batch: its time, and the lengths of its sequences.
    ///
    /// # Errors
    /// When a row cannot be read, or there are too few to fit.
    pub fn read(text: impl AsRef<[u8]>) -> Result<Self> {
        if text.as_ref().len() > limits::TIMINGS_BYTES {
            return Err(refuse(
                "The timings are larger than the limit of 8 MB.",
                "A few hundred rows are plenty.",
            ));
        }
        let reading::ReadTimings { rows, read_as } =
            reading::read(&crate::text::decode(text.as_ref()))?;
        Self::of_rows(rows, read_as)
    }

    /// Text that [`Self::read`] turns into these timings again.
    pub fn to_text(&self) -> String {
        let mut text = String::from("ms,lengths\n");
        for Timing { ms, lengths } in self.rows.iter() {
            let lengths: Vec<String> = lengths.iter().map(u32::to_string).collect();
            let _ = writeln!(text, "{ms},{}", lengths.join(" "));
        }
        text
    }

    pub(crate) fn fit(&self) -> &TimeFit {
        &self.fit
    }

    pub(crate) fn of_rows(rows: Vec<Timing>, read_as: String) -> Result<Self> {
        for (row, number) in rows.iter().zip(1u64..) {
            row.check(&format!("Row {}", grouped(number)))?;
        }
        if rows.len() < fit::FEWEST_ROWS {
            let problem =
                format!("{} cannot settle three coefficients.", counted(rows.len() as u64, "row"));
            return Err(refuse(
                problem,
                "Give at least 4 micro-batches, and better dozens, of unlike sizes.",
            ));
        }
        if rows.iter().all(|row| row.ms == rows[0].ms) {
            return Err(refuse(
                "Every micro-batch has the same time, so there is nothing to fit.",
                "Check the column of times.",
            ));
        }
        let longest = rows.iter().flat_map(|row| &row.lengths).copied().max().unwrap_or(0);
        Ok(Self { fit: fit::both_terms(&rows), longest, rows: Arc::new(rows), read_as })
    }
}

impl Timing {
    fn check(&self, place: &str) -> Result<()> {
        if !(1e-6..=1e9).contains(&self.ms) {
            let problem = format!("{place}: the time is not between 1 ns and 1e9 ms.");
            return Err(refuse(problem, "Remove the rows of micro-batches that were not timed."));
        }
        if self.lengths.iter().all(|&tokens| tokens == 0)
            || self.lengths.iter().any(|&tokens| tokens > limits::TOKENS)
        {
            let problem =
                format!("{place}: the micro-batch needs some tokens, and no length above 2^27.");
            return Err(refuse(problem, EXAMPLE));
        }
        Ok(())
    }
}

impl PartialEq for Timings {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows) || self.rows == other.rows
    }
}

fn refuse(problem: impl Into<String>, advice: &str) -> Error {
    Error::new(Field::Timings, problem, advice)
}
