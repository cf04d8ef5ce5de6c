//! prime-rl's `src/prime_rl/trainer/batch.py` at 559b44772e (2026-08-21).
//!
//! It evens out each rank's total, which is what counts when ranks wait once a step. It does not
//! order a rank's micro-batches, so it loses more when they wait at every one.

use super::Strategy;
use crate::cost::Estimate;
use crate::plan::first_fit::first_fit_decreasing;
use crate::plan::karmarkar_karp::equal_size_parts;
use crate::plan::split::split_to_divide;
use crate::plan::swaps::swap_until_stable;
use crate::plan::{Layout, Problem, Slot};

pub(super) const PRIME_RL: Strategy = Strategy {
    id: "prime-rl",
    label: "prime-rl",
    meaning: "As at 559b44772e: first-fit decreasing, splits, fillers, Karmarkar-Karp, then swaps.",
    own_estimate: Estimate::PrimeRl,
    plan,
};

fn plan(problem: &Problem) -> Layout {
    let mut bins = first_fit_decreasing(problem.tokens, problem.capacity);
    split_to_divide(&mut bins, problem);

    // Any slot past the last bin is a filler: a loss-free copy of bin 0.
    let mut weights: Vec<u128> = bins.iter().map(|bin| (problem.estimate)(bin)).collect();
    if let Some(&first) = weights.first() {
        weights.resize(bins.len().next_multiple_of(problem.ranks), first);
    }
    let mut parts = equal_size_parts(&weights, problem.ranks);
    swap_until_stable(&mut parts, &weights);

    let slot = |number: usize| Slot {
        bin: bins.get(number).unwrap_or(&bins[0]).clone(),
        filler: number >= bins.len(),
    };
    parts.into_iter().map(|numbers| numbers.into_iter().map(slot).collect()).collect()
}
