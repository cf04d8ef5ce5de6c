//! How much of its hardware a run uses, and how a figure for that comes to be wrong.
//!
//! For the page and the command. It is not a stable API.

mod causes;
mod estimate;
mod explain;
mod figures;
mod formulas;
mod measurement;
mod plausible;
mod published;
mod rate;
mod reported;
mod run;

pub use self::estimate::RunEstimate;
pub use self::explain::Explanation;
pub use self::figures::{ByConvention, Forecast, Gap, Utilization};
pub use self::measurement::Measurement;
pub use self::published::PublishedRun;
pub(crate) use self::rate::Rate;
pub use self::rate::RateUnit;
pub use self::reported::Reported;
