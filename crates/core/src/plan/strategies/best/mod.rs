//! Flopsheet's own planner. The search itself is in `flopsheet-solver`.

mod by_seconds;

use flopsheet_solver::{Effort, Grid, Sorted, Task, balance, fewest_bins, tightest};

use super::{Habits, STRATEGIES, Strategy, areal, hyper_parallel, prime_rl};
use crate::display::counted;
use crate::plan::{Bin, Estimate, Layout, Problem, Refusal, Slot, SyncModel, bounds, layout};

pub(super) const BEST: Strategy = Strategy {
    id: "best",
    label: "best (Flopsheet)",
    meaning: "Flopsheet's own: a search for the shortest step under the chosen waiting, in seconds if there is a device.",
    version: "Flopsheet's own",
    own_estimate: Some(Estimate::Scored),
    takes_micro_batches: true,
    habits: Habits::NONE,
    plan: |problem| plan(problem, 0),
};

pub(super) const BEST_PLUS_ONE: Strategy = Strategy {
    id: "best-plus-one",
    label: "best (+1 micro-batch)",
    meaning: "As best, with one more micro-batch on each rank, which leaves more room to balance.",
    plan: |problem| plan(problem, 1),
    ..BEST
};

/// Up to so many samples times bins, every trainer's plan is made, since one can be lucky. Past it,
/// that would take longer than the search.
const RIVALLED: u64 = 1 << 21;
/// A lower limit on samples times bins, for the one trainer that is much slower than the rest.
const RIVALLED_BY_WINDOW: u64 = 1 << 18;

/// The strongest trainers. They are tried at any size, unless the search ends at a bound.
const FALLBACKS: [Strategy; 2] = [prime_rl::PRIME_RL, areal::AREAL];

fn plan(problem: &Problem, extra: usize) -> Result<Layout, Refusal> {
    let (ranks, sorted) = (problem.ranks, Sorted::new(problem.tokens));
    let fewest = (fewest_bins(&sorted.groups, problem.capacity) as usize).div_ceil(ranks);
    let enough = problem.micro_batches.map_or(fewest, |told| told + extra) * ranks;
    let mut packed = sorted.assign(&tightest(&sorted.groups, problem.capacity, enough as u64));
    let size = problem.tokens.len() as u64 * packed.len().max(ranks) as u64;
    let mut rivals = plans_of(problem, &|one| match one == hyper_parallel::HYPER_PARALLEL_WINDOW {
        true => size <= RIVALLED_BY_WINDOW,
        false => size <= RIVALLED && !one.is_ours(),
    });
    if let Some(tighter) = rivals
        .iter()
        .min_by_key(|grid| grid[0].len())
        .filter(|grid| grid[0].len() * ranks < packed.len())
    {
        packed = tighter.concat();
    }
    let needed = packed.len().div_ceil(ranks);
    let slots = problem.micro_batches.unwrap_or(needed) + extra;
    if slots < needed {
        let (told, needed) =
            (counted(slots as u64, "micro-batch"), counted(needed as u64, "micro-batch"));
        return Err(format!(
            "The sequences do not fit {told} per rank. The tightest packing found needs {needed}."
        ));
    }
    let slots = problem.seconds.map_or(slots, |seconds| (seconds.runnable)(slots));
    let Searched { grid: searched, floor } = search(problem, slots, &packed);
    // No trainer lines its micro-batches up, so none comes near a bound on waiting at each.
    let near = if problem.sync == SyncModel::Step { 1.0001 } else { 1.0025 };
    let may_be_beaten = problem.seconds.is_some()
        || problem.step_cost(&searched, problem.sync).to_f64() > floor * near;
    if size > RIVALLED && may_be_beaten {
        rivals = plans_of(problem, &|one| FALLBACKS.contains(&one));
    }
    if let Some(seconds) = problem.seconds {
        let search = |slots| search(problem, slots, &packed).grid;
        return Ok(layout(by_seconds::fastest(problem, seconds, searched, rivals, &search)));
    }
    let padded = rivals.into_iter().filter(|grid| grid[0].len() <= slots).map(|mut grid| {
        grid.iter_mut().for_each(|rank| rank.resize(slots, Bin::new()));
        grid
    });
    let plans = [searched].into_iter().chain(padded);
    let costs = |grid: &Grid| {
        [problem.sync, problem.sync.other()].map(|sync| problem.step_cost(grid, sync))
    };
    Ok(layout(plans.min_by_key(costs).unwrap_or_default()))
}

struct Searched {
    grid: Grid,
    /// No plan costs less.
    floor: f64,
}

fn search(problem: &Problem, slots: usize, packed: &[Bin]) -> Searched {
    let Problem { tokens, capacity, ranks, sync, weights, unit, .. } = *problem;
    let samples = bounds::Samples::new(tokens, weights, unit, capacity, ranks);
    let floor = samples.floors(sync).and(&samples.floors_at(slots, sync)).bound().amount().to_f64();
    let costs: Vec<f64> =
        problem.all().into_iter().map(|sample| problem.added_by(sample) as f64).collect();
    let shared = problem.rows.map(|rows| move |tokens| (rows.by_tokens)(tokens) as f64);
    let task = Task {
        tokens,
        costs: &costs,
        shared: shared.as_ref().map(|shared| shared as _),
        capacity,
        ranks,
        slots,
        waits: sync.waits(),
        floor,
        effort: problem.effort,
    };
    Searched { grid: balance(&task, packed), floor }
}

/// The trainers' plans that keep every sample within capacity, with their fillers emptied. A quick search has no time for any.
fn plans_of(problem: &Problem, is_wanted: &dyn Fn(Strategy) -> bool) -> Vec<Grid> {
    let wanted = STRATEGIES.iter().filter(|&&one| problem.effort == Effort::Full && is_wanted(one));
    let plans = wanted.filter_map(|&one| (problem.plan_of)(one));
    let grids = plans.map(|plan| {
        plan.into_iter().map(|rank| rank.into_iter().map(Slot::trained).collect()).collect()
    });
    let keeps_the_rules = |grid: &Grid| {
        let bins = grid.iter().flatten();
        bins.clone().all(|bin| problem.fits(bin))
            && bins.map(Vec::len).sum::<usize>() == problem.tokens.len()
    };
    grids.filter(keeps_the_rules).collect()
}
