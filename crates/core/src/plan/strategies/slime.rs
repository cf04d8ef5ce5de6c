//! slime's `dp_schedule.py`, with dynamic batch sizes.

use super::{Habits, Strategy};
use crate::display::counted;
use crate::plan::first_fit::first_fit;
use crate::plan::karmarkar_karp::equal_size_parts;
use crate::plan::split::split_until;
use crate::plan::{Bin, Estimate, Layout, Problem, Refusal, SyncModel, layout, round_robin};

pub(super) const SLIME: Strategy = Strategy {
    id: "slime",
    label: "slime",
    meaning: "With --balance-data: first fit as sequences come, splits by tokens, then Karmarkar-Karp on FLOPs.",
    version: "THUDM/slime at 624b824a89, 2026-08-21",
    own_estimate: Some(Estimate::PrimeRl),
    takes_micro_batches: false,
    habits: Habits {
        sync: Some(SyncModel::Step),
        overlong: None,
        software: &[("stack", "megatron"), ("attention_kernel", "flash3"), ("fusion", "full")],
        cp_layouts: &["zigzag-document", "contiguous"],
        lacks: &[],
        note: "It runs a sequence above the capacity whole, in a bin of its own.",
    },
    plan,
};

pub(super) const SLIME_ROUND_ROBIN: Strategy = Strategy {
    id: "slime-round-robin",
    label: "slime (round robin)",
    meaning: "Without --balance-data: the same bins, dealt to the ranks in turn.",
    own_estimate: Some(Estimate::Tokens),
    plan: |problem| Ok(round_robin(bins(problem)?, problem.ranks)),
    ..SLIME
};

fn plan(problem: &Problem) -> Result<Layout, Refusal> {
    let bins = bins(problem)?;
    let weights: Vec<u128> = bins.iter().map(|bin| problem.estimate(bin)).collect();
    let rank =
        |numbers: Vec<usize>| numbers.into_iter().map(|number| bins[number].clone()).collect();
    Ok(layout(equal_size_parts(&weights, problem.ranks).into_iter().map(rank).collect()))
}

/// Equally many for each rank, and none empty.
pub(super) fn bins(problem: &Problem) -> Result<Vec<Bin>, Refusal> {
    let mut bins = first_fit(problem.tokens, problem.capacity);
    let slots = problem.micro_batches.unwrap_or(bins.len().div_ceil(problem.ranks));
    let (wanted, ranks) = (slots * problem.ranks, counted(problem.ranks as u64, "rank"));
    if bins.len() > wanted {
        let (made, slots) =
            (counted(bins.len() as u64, "bin"), counted(slots as u64, "micro-batch"));
        return Err(format!(
            "It starts from first fit, whose {made} are too many for {slots} on {ranks}."
        ));
    }
    let tokens: Vec<u128> = problem.tokens.iter().map(|&tokens| tokens.into()).collect();
    let by_tokens = Problem { weights: &tokens, rows: None, ..*problem };
    split_until(&mut bins, wanted, if problem.is_own { &by_tokens } else { problem });
    if bins.len() < wanted {
        return Err(too_few(problem, wanted));
    }
    Ok(bins)
}

pub(super) fn too_few(problem: &Problem, wanted: usize) -> Refusal {
    format!(
        "It needs {} for {} and leaves none empty, but the step has only {}.",
        counted(wanted as u64, "bin"),
        counted(problem.ranks as u64, "rank"),
        counted(problem.tokens.len() as u64, "sequence")
    )
}
