//! AReaL's `seqpack.py` and `train_controller.py`. It balances tokens, and a trajectory is one sequence.

use super::{Habits, Strategy};
use crate::order;
use crate::plan::karmarkar_karp::free_parts;
use crate::plan::{Bin, Estimate, Layout, Problem, Queue, Refusal, descending, layout};

pub(super) const AREAL: Strategy = Strategy {
    id: "areal",
    label: "AReaL",
    meaning: "Longest first to the rank with the fewest tokens, then to the bin with the fewest sequences.",
    version: "inclusionAI/AReaL at 4aef98d8d8, 2026-05-21",
    own_estimate: Some(Estimate::Tokens),
    takes_micro_batches: false,
    habits: Habits::FSDP_OR_MEGATRON,
    plan: |problem| plan(problem, by_fewest_sequences),
};

pub(super) const AREAL_KK: Strategy = Strategy {
    id: "areal-kk",
    label: "AReaL (kk)",
    meaning: "As AReaL, with Karmarkar-Karp within a rank wherever that overflows no bin.",
    plan: |problem| plan(problem, by_differencing),
    ..AREAL
};

/// Makes at least so many bins of one rank's samples.
type Allocate = fn(&[u32], usize, &Problem) -> Vec<Bin>;

fn plan(problem: &Problem, allocate: Allocate) -> Result<Layout, Refusal> {
    problem.require_equal_counts()?;
    let mut shares = vec![Bin::new(); problem.ranks];
    let mut hungry = Queue::new();
    hungry.extend((0..problem.ranks).map(|rank| (0, rank)));
    for sample in descending(problem.weights) {
        let Some((load, rank)) = hungry.pop_first() else { break };
        shares[rank].push(sample);
        if shares[rank].len() < problem.tokens.len() / problem.ranks {
            hungry.insert((load + problem.weights[sample as usize], rank));
        }
    }
    let mut least = 1;
    loop {
        let grid: Vec<_> = shares.iter().map(|share| allocate(share, least, problem)).collect();
        least = grid.iter().map(Vec::len).max().unwrap_or(0);
        if grid.iter().all(|bins| bins.len() == least) {
            return Ok(layout(grid));
        }
    }
}

/// AReaL calls this `ffd_allocate`, though it is not first fit.
fn by_fewest_sequences(share: &[u32], least: usize, problem: &Problem) -> Vec<Bin> {
    let (mut bins, mut weights) = (Vec::<Bin>::new(), Vec::<(u32, u128)>::new());
    // Samples only get shorter, so a bin that is too full for now waits until they fit.
    let (mut waiting, mut open) = (Queue::new(), Queue::new());
    for sample in problem.longest_first(share) {
        let tokens = problem.tokens[sample as usize];
        while let Some(&(_, bin)) =
            waiting.first().filter(|(held, _)| *held as u32 + tokens <= problem.capacity)
        {
            waiting.pop_first();
            // All the weights together are below 2^100.
            open.insert(((bins[bin].len() as u128) << 100 | weights[bin].1, bin));
        }
        let joined = if bins.len() < least { None } else { open.pop_first() };
        let bin = joined.map_or(bins.len(), |(_, bin)| bin);
        if joined.is_none() {
            bins.push(Bin::new());
            weights.push((0, 0));
        }
        bins[bin].push(sample);
        weights[bin] = (weights[bin].0 + tokens, weights[bin].1 + problem.weights[sample as usize]);
        waiting.insert((weights[bin].0.into(), bin));
    }
    bins
}

fn by_differencing(share: &[u32], least: usize, problem: &Problem) -> Vec<Bin> {
    let weights: Vec<u128> = share.iter().map(|&sample| problem.weights[sample as usize]).collect();
    let needed = problem.tokens_in(share).div_ceil(problem.capacity.into()) as usize;
    let parts = free_parts(&weights, needed.max(least));
    let opened =
        order::places(parts.len(), &|one, other| parts[one].first().cmp(&parts[other].first()));
    let bins: Vec<Bin> = opened
        .into_iter()
        .map(|part| parts[part].iter().map(|&local| share[local]).collect())
        .collect();
    if bins.iter().all(|bin| problem.fits(bin)) {
        bins
    } else {
        by_fewest_sequences(share, least, problem)
    }
}
