//! Inside a rank: which shard holds which tokens, which stage holds which layers, and which layouts can run.
//!
//! For the page and the command. It is not a stable API.

mod dynamic;
mod refusals;
mod schedules;
mod shards;
mod split;

pub use self::dynamic::{DynamicGroup, dynamic_groups};
pub(crate) use self::refusals::{check, divides_heads};
pub use self::schedules::{Implementations, runs_in};
pub use self::shards::Shard;
pub(crate) use self::shards::{Sharded, Sharder};
pub(crate) use self::split::layers_per_chunk;
pub use self::split::{megatron_split, torchtitan_split};
