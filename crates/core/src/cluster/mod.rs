//! The hardware that a job runs on. Knows nothing of plans.

mod devices;
mod hardware;
mod own;

pub(crate) use self::devices::ValueBytes;
pub use self::devices::{Device, Precision};
pub use self::hardware::Hardware;
pub use self::own::OwnHardware;
