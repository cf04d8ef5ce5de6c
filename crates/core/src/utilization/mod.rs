//! How much of its hardware a run uses, and how a figure for that comes to be wrong.
//!
//! For the command. It is not a stable API.

mod causes;
mod devices;
mod explain;
mod figures;
mod measurement;
mod run;

pub use self::devices::{Device, Precision};
pub use self::explain::{Explanation, Explanations};
pub use self::figures::{ByConvention, Forecast, Utilization};
pub use self::measurement::{Measurement, Rate, Reported};
