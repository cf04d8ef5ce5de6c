//! The hardware and the software that a job runs on, and the seconds of one operation. Knows nothing of plans.

mod devices;
mod fitted;
mod hardware;
mod kernels;
mod network;
mod own;
mod parallelism;
mod software;

pub(crate) use self::devices::ValueBytes;
pub use self::devices::{Device, Precision};
pub use self::fitted::{BANDS, Bands, FITTED, Fitted};
pub use self::hardware::Hardware;
pub(crate) use self::kernels::{AttentionRates, Gpu};
pub(crate) use self::network::{GpuGroup, Network};
pub use self::own::OwnHardware;
pub(crate) use self::parallelism::Mesh;
pub use self::parallelism::{CpExchange, CpLayout, Parallelism, PpSchedule, Sharding};
pub use self::software::{
    AttentionKernel, FrozenWeights, Fusion, Loss, MasterWeights, Optimizer, Software, Stack,
};
