//! The packing and balancing that has to be fast. Internal to Flopsheet: nothing here is a stable API.
//!
//! It is a crate of its own so that the page can build it for speed, and all the rest for size. It
//! sees only numbers, and counts its effort in steps of work, never in time, so that every platform
//! gets the same answer.

mod balance;
mod best_fit;
mod bound;
mod exchange;
mod exhaustive;
mod groups;
mod least_slack;
mod load;
pub mod pipeline;
mod reshuffle;
mod squeeze;
mod tightest;

pub use balance::{Effort, Grid, Task, Waits, balance};
pub use best_fit::best_fit_decreasing;
pub use bound::fewest_bins;
pub use exhaustive::{SmallStep, least_cost};
pub use groups::{Group, Pattern, Sorted, groups_of};
pub use least_slack::first_fit_decreasing;
pub use reshuffle::reshuffle;
pub use tightest::tightest;

/// The samples of one micro-batch, by their place in the input.
pub type Bin = Vec<u32>;

/// The places of `keys`, least first. Ties keep their order. The crate's one sort.
#[inline(never)]
fn ascending(keys: &mut dyn Iterator<Item = u64>) -> Vec<u32> {
    let mut keyed: Vec<u128> =
        keys.zip(0u32..).map(|(key, place)| u128::from(key) << 32 | u128::from(place)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|key| key as u32).collect()
}

/// A key that orders floats as they are, if none is negative.
fn key_of(cost: f64) -> u64 {
    cost.max(0.0).to_bits()
}
