//! What the command and the packages can ask. Each shell only turns its own arguments into
//! one of these, so all give the same answer.

mod data;
mod scenario;
mod tune;

use flopsheet_core::{Error, Field, Result, Saved};
use serde::Serialize;

pub(crate) use self::data::breakdown;
pub use self::data::{
    Calibrate, CountByConvention, CountFlops, CountedFlops, DescribeLengths, DescribeModel, Pack,
};
pub use self::scenario::{Compare, Mfu, Plan, Run, SavedReport, at_first_step};
pub use self::tune::Tune;
use crate::Document;

/// A question, with its answer for programs and for people.
pub trait Request {
    /// What `--json` prints, and what JavaScript gets.
    type Figures: Serialize;

    /// The answer for programs.
    ///
    /// # Errors
    /// When an input is refused.
    fn figures(&self) -> Result<Self::Figures>;

    /// The answer for programs, as JSON.
    ///
    /// # Errors
    /// When an input is refused.
    fn json(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.figures()?).expect("every key is a string"))
    }

    /// The answer for people.
    ///
    /// # Errors
    /// When an input is refused.
    fn document(&self) -> Result<Document>;

    /// The question, as a link holds it.
    ///
    /// # Errors
    /// When an input is refused, or the question is not about a whole job.
    fn saved(&self) -> Result<Saved> {
        let advice = "Take the link of a plan, which has a model, lengths, a capacity and ranks.";
        Err(Error::new(Field::Link, "Only a whole job opens on the page.", advice))
    }
}
