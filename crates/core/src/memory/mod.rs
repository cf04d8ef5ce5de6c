//! How full a GPU gets in a step, estimated from the model's operations. `docs/memory.md` has the method.
//!
//! For the page and the command. It is not a stable API.

mod doubts;
mod figures;
mod footprint;
mod peak;
mod published;
mod state;
mod tensors;

pub(crate) use self::figures::runtime_bytes;
pub use self::figures::{
    FRAGMENTATION, MemoryBreakdown, MemoryFit, MemoryPart, Moment, StepMemory, WORST_RESERVED,
};
pub(crate) use self::footprint::Footprint;
pub use self::published::MemoryReading;
