//! What it takes to generate responses, in FLOPs and in bytes. Knows nothing of devices or time.
//!
//! Prefill runs once for each prompt and yields each response's first token. All the sequences of an
//! engine then advance together, so it reads its weights once for each token of its longest response.

mod cache;
mod queue;
mod rollouts;
mod serving;

pub(crate) use self::cache::EngineMemory;
pub(crate) use self::rollouts::{Rollout, Rollouts};
pub use self::serving::Load;
pub(crate) use self::serving::Serving;
