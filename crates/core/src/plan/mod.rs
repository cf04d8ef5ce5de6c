//! Samples to bins, bins to ranks, and ranks to a timeline. Sees tokens and costs, never a model.

pub(crate) mod bounds;
mod first_fit;
mod karmarkar_karp;
mod overlong;
mod packers;
mod split;
mod strategies;
mod swaps;
mod timeline;

pub(crate) use self::overlong::Fitted;
pub use self::overlong::{Overlong, OverlongReport};
pub use self::packers::Packer;
pub use self::strategies::Strategy;
pub use self::timeline::{BySync, SyncModel};
pub(crate) use self::timeline::{Load, Timeline};

/// The samples of one micro-batch, by their place in the step.
pub(crate) type Bin = Vec<u32>;

/// One step, as a strategy sees it. Every sample fits the capacity.
pub(crate) struct Problem<'a> {
    pub(crate) tokens: &'a [u32],
    pub(crate) capacity: u32,
    pub(crate) ranks: usize,
    /// What the strategy takes a bin to cost. It need not be the sum over the bin's samples.
    pub(crate) estimate: &'a dyn Fn(&[u32]) -> u128,
}

/// What a rank runs in one micro-batch.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Slot {
    pub(crate) bin: Bin,
    /// Runs only to keep the ranks in step. Its bin is a copy, or empty, and trains nothing.
    pub(crate) filler: bool,
}

/// Rank → micro-batch. Every rank has equally many.
pub(crate) type Layout = Vec<Vec<Slot>>;

/// The places of `keys`, greatest first. Ties keep their order.
fn descending<T: Ord + Copy>(keys: &[T]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    order.sort_by_key(|&place| std::cmp::Reverse(keys[place as usize]));
    order
}
