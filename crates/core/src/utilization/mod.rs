//! How much of its hardware a run uses, and how a figure for that comes to be wrong.
//!
//! For the page and the command. It is not a stable API.

mod accelerator;
mod causes;
mod devices;
mod explain;
mod figures;
mod measurement;
mod published;
mod rate;
mod run;
mod wording;

pub use self::accelerator::Accelerator;
pub use self::devices::{Device, Precision};
pub use self::explain::Explanation;
pub use self::figures::{ByConvention, Forecast, Gap, Utilization};
pub(crate) use self::measurement::{MOST_GPUS, check_share};
pub use self::measurement::{Measurement, Reported};
pub use self::published::PublishedRun;
pub use self::rate::{Rate, RateUnit};
