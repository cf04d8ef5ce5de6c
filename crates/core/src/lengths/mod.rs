//! Text to sequence lengths: a list in its order, a histogram, or a described distribution.
//! Knows nothing of models.

mod binning;
mod distribution;
mod draw;
mod formats;
mod presets;
mod report;
mod table;

use std::io::Read;
use std::sync::Arc;

pub(crate) use self::distribution::Distribution;
pub(crate) use self::draw::Draw;
pub use self::presets::LengthsPreset;
pub use self::report::{Bucket, LengthsReport};
pub(crate) use self::table::{Sample, Table};
use crate::error::Result;

/// The lengths of a dataset's sequences, in tokens. Clones share the data.
///
/// ```
/// # use flopsheet_core::Lengths;
/// let lengths = Lengths::read("length,count\n512,3\n2048,1\n".as_bytes())?;
/// assert_eq!(lengths.report().tokens.get(), 3584);
/// # Ok::<(), flopsheet_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lengths {
    pub(crate) table: Arc<Table>,
    pub(crate) origin: Origin,
    read_as: String,
}

/// Where a table's numbers come from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    Given,
    /// Given, then each moved by at most this many percent to shorten a link.
    Binned(f64),
    Described(Distribution),
}

impl Lengths {
    /// Reads lengths in any accepted format. Line formats are read as a stream.
    ///
    /// # Errors
    /// When the text fits no format, could be read in two ways, or passes a limit.
    pub fn read(mut input: impl Read) -> Result<Self> {
        formats::read(&mut input)
    }

    /// Text that [`Self::read`] turns into these lengths again.
    pub fn to_text(&self) -> String {
        match &self.origin {
            Origin::Given => formats::delimited::write(&self.table, None),
            Origin::Binned(percent) => formats::delimited::write(&self.table, Some(*percent)),
            Origin::Described(distribution) => formats::described::write(distribution),
        }
    }

    /// `format` says what the table was read from.
    pub(crate) fn of_table(table: Table, origin: Origin, format: &str) -> Result<Self> {
        let table = table.checked()?;
        let kind = match &origin {
            Origin::Described(_) => "a described distribution".into(),
            Origin::Binned(percent) => {
                format!("a histogram of lengths binned to within {percent}%")
            }
            Origin::Given if table.has_counts() => "a histogram".into(),
            Origin::Given => "a list".into(),
        };
        Ok(Self { table: Arc::new(table), origin, read_as: format!("{kind}, {format}") })
    }

    pub(crate) fn described(distribution: Distribution) -> Result<Self> {
        let table = distribution.to_table()?;
        Self::of_table(table, Origin::Described(distribution), "at evenly spaced quantiles")
    }
}

impl PartialEq for Lengths {
    fn eq(&self, other: &Self) -> bool {
        self.origin == other.origin && self.table == other.table
    }
}
