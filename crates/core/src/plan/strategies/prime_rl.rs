//! prime-rl's `src/prime_rl/trainer/batch.py`.
//!
//! It evens out each rank's total, which is what counts when ranks wait once per step. It does not
//! order a rank's micro-batches, so it loses more when they wait at every one.

use flopsheet_solver::first_fit_decreasing;

use super::{Habits, Strategy};
use crate::plan::karmarkar_karp::equal_size_parts;
use crate::plan::split::split_until;
use crate::plan::swaps::swap_until_stable;
use crate::plan::{Estimate, Layout, Overlong, Problem, Refusal, Slot, SyncModel, on_counts};

pub(super) const PRIME_RL: Strategy = Strategy {
    id: "prime-rl",
    label: "prime-rl",
    meaning: "First-fit decreasing, splits, fillers, Karmarkar-Karp on its FLOPs estimate, then swaps.",
    version: "PrimeIntellect-ai/prime-rl at 559b44772e, 2026-08-21",
    own_estimate: Some(Estimate::PrimeRl),
    takes_micro_batches: false,
    habits: Habits {
        sync: Some(SyncModel::Microbatch),
        overlong: Some(Overlong::Truncate),
        software: &[("stack", "pytorch"), ("attention_kernel", "flash3"), ("fusion", "full")],
        cp_layouts: &["contiguous", "ulysses"],
        lacks: &["tensor", "pipeline"],
        note: "",
    },
    plan,
};

fn plan(problem: &Problem) -> Result<Layout, Refusal> {
    let mut bins =
        on_counts(problem.tokens, &|groups| first_fit_decreasing(groups, problem.capacity));
    let wanted = bins.len().next_multiple_of(problem.ranks);
    split_until(&mut bins, wanted, problem);

    // Any slot past the last bin is a filler: a loss-free copy of bin 0.
    let mut weights: Vec<u128> = bins.iter().map(|bin| problem.estimate(bin)).collect();
    weights.resize(wanted, weights[0]);
    let mut parts = equal_size_parts(&weights, problem.ranks);
    swap_until_stable(&mut parts, &weights);

    let slot = |number: usize| Slot {
        bin: bins.get(number).unwrap_or(&bins[0]).clone(),
        filler: number >= bins.len(),
    };
    Ok(parts.into_iter().map(|numbers| numbers.into_iter().map(slot).collect()).collect())
}
