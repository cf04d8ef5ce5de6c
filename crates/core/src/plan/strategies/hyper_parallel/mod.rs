//! hyper-parallel's `balancing_algorithm.py`. It rearranges a layout that already exists, and keeps
//! that unless it finds a strictly better one. Here the old layout is slime's round robin.

mod repair;
mod window;

use flopsheet_solver::Grid;

use super::{Habits, Strategy, beyond_reach, slime};
use crate::plan::{
    Bin, Estimate, Layout, Overlong, Problem, Refusal, SyncModel, descending, layout,
};

pub(super) const HYPER_PARALLEL: Strategy = Strategy {
    id: "hyper-parallel",
    label: "hyper-parallel",
    meaning: "Most expensive first, each sequence goes to the lightest rank with room (LPT).",
    version: "mindspore-ai/hyper-parallel at 610d9e753b, 2026",
    own_estimate: Some(Estimate::HyperParallel),
    takes_micro_batches: true,
    habits: Habits { overlong: Some(Overlong::Refuse), ..Habits::NONE },
    plan: |problem| rearrange(problem, SyncModel::Step, lightest_rank_first),
};

pub(super) const HYPER_PARALLEL_WINDOW: Strategy = Strategy {
    id: "hyper-parallel-window",
    label: "hyper-parallel (window)",
    meaning: "Its window mode: each sequence goes where it lengthens the micro-batches least, then repairs.",
    plan: |problem| rearrange(problem, SyncModel::Microbatch, window::plan),
    ..HYPER_PARALLEL
};

/// Its search weighs every bin for every sample. This is the most such pairs that are followed.
const REACH: u64 = 1 << 28;

fn rearrange(
    problem: &Problem,
    aim: SyncModel,
    search: fn(&Problem, usize) -> Option<Grid>,
) -> Result<Layout, Refusal> {
    let bins = slime::bins(&Problem { is_own: true, ..*problem })?;
    if problem.tokens.len() as u64 * bins.len() as u64 > REACH {
        return Err(beyond_reach());
    }
    let rank = |rank: usize| bins.iter().skip(rank).step_by(problem.ranks).cloned().collect();
    let old: Grid = (0..problem.ranks).map(rank).collect();
    let new = search(problem, bins.len() / problem.ranks);
    Ok(layout(
        new.filter(|new| problem.step_cost(new, aim) < problem.step_cost(&old, aim)).unwrap_or(old),
    ))
}

/// A bin on its way to being filled.
#[derive(Clone, Default)]
struct PartialBin {
    bin: Bin,
    tokens: u32,
    weight: u128,
    cost: u128,
}

impl PartialBin {
    fn empty(problem: &Problem) -> Self {
        Self { cost: problem.rows.map_or(0, |rows| (rows.by_tokens)(0)), ..Self::default() }
    }

    /// What it would cost with `sample`, if that may enter. The first samples must each open a bin.
    #[inline(always)]
    fn cost_with(&self, sample: u32, must_open: bool, problem: &Problem) -> Option<u128> {
        let tokens = self.tokens + problem.tokens[sample as usize];
        if tokens > problem.capacity || (must_open && self.tokens > 0) {
            return None;
        }
        Some(
            self.weight
                + problem.added_by(sample)
                + problem.rows.map_or(0, |rows| (rows.by_tokens)(tokens)),
        )
    }

    fn add(&mut self, sample: u32, problem: &Problem) {
        self.cost = self.cost_with(sample, false, problem).unwrap_or(u128::MAX);
        self.bin.push(sample);
        self.tokens += problem.tokens[sample as usize];
        self.weight += problem.added_by(sample);
    }
}

/// None if some sample finds no room.
fn lightest_rank_first(problem: &Problem, slots: usize) -> Option<Grid> {
    let empty = PartialBin::empty(problem);
    let prices_padding =
        problem.rows.is_some_and(|rows| empty.cost > (rows.by_tokens)(problem.capacity));
    let mut loads = vec![RankLoad { cost: empty.cost * slots as u128, tokens: 0 }; problem.ranks];
    let mut grid = vec![vec![empty; slots]; problem.ranks];
    for (placed, sample) in descending(problem.weights).into_iter().enumerate() {
        // With a padding cost a sample can lighten a rank, so the key is the heaviest load after.
        let heaviest = prices_padding.then(|| two_heaviest(&loads));
        let mut best: Option<(u128, u32, u64, usize, usize)> = None;
        for (rank, &RankLoad { cost: load, tokens: rank_tokens }) in loads.iter().enumerate() {
            if heaviest.is_none() && best.is_some_and(|(least, ..)| load > least) {
                continue;
            }
            for (slot, bin) in grid[rank].iter().enumerate() {
                let Some(cost) = bin.cost_with(sample, placed < slots * problem.ranks, problem)
                else {
                    continue;
                };
                let key = heaviest.map_or(load, |Heaviest { most, next }| {
                    (load - bin.cost + cost).max(if load == most { next } else { most })
                });
                let choice = (key, problem.capacity - bin.tokens, rank_tokens, rank, slot);
                best = Some(best.map_or(choice, |best| choice.min(best)));
            }
        }
        let (.., rank, slot) = best?;
        let bin = &mut grid[rank][slot];
        let (cost, tokens) = (bin.cost, bin.tokens);
        bin.add(sample, problem);
        loads[rank].cost = loads[rank].cost - cost + bin.cost;
        loads[rank].tokens += u64::from(bin.tokens - tokens);
    }
    Some(grid.into_iter().map(|rank| rank.into_iter().map(|filled| filled.bin).collect()).collect())
}

#[derive(Clone, Copy)]
struct RankLoad {
    cost: u128,
    tokens: u64,
}

/// The costs of the two heaviest ranks.
#[derive(Clone, Copy, Default)]
struct Heaviest {
    most: u128,
    next: u128,
}

fn two_heaviest(loads: &[RankLoad]) -> Heaviest {
    loads.iter().fold(Heaviest::default(), |Heaviest { most, next }, load| Heaviest {
        most: most.max(load.cost),
        next: next.max(most.min(load.cost)),
    })
}
