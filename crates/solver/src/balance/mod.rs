//! Flopsheet's own planner: a few starts, each improved by exchanges between two bins.

mod bin_cost;
mod by_rank;
mod by_slot;
mod search;
mod start;
mod ties;

use self::search::{Plan, Search};
use crate::Bin;
use crate::load::Load;
use crate::squeeze::relieve;

/// Rank → micro-batch.
pub type Grid = Vec<Vec<Bin>>;

/// When ranks wait for each other.
#[derive(Clone, Copy, PartialEq)]
pub enum Waits {
    /// The step costs the sum of each slot's most expensive bin.
    EachSlot,
    /// It costs the largest sum of any rank.
    Once,
}

/// How long a search goes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Until more would gain next to nothing.
    Full,
    /// In proportion to the samples, for a trainer that plans every step.
    Quick,
}

/// One step to plan.
pub struct Task<'a> {
    /// The room that each sample takes.
    pub tokens: &'a [u32],
    /// What each adds to its bin's cost.
    pub costs: &'a [f64],
    /// What a bin that is not empty costs on top of that, by its tokens.
    pub shared: Option<&'a dyn Fn(u32) -> f64>,
    /// Tokens in a bin.
    pub capacity: u32,
    /// How many ranks there are.
    pub ranks: usize,
    /// Micro-batches per rank.
    pub slots: usize,
    /// What to make small.
    pub waits: Waits,
    /// No plan costs less, so the search can stop near it.
    pub floor: f64,
    /// How long to search.
    pub effort: Effort,
}

impl Task<'_> {
    /// Whether a bin pays for the room that it leaves unused.
    fn is_padded(&self) -> bool {
        self.shared.is_some_and(|shared| shared(1) > shared(self.capacity))
    }
}

/// Steps of fewer samples have deep local optima, so they get many short searches and not one long.
const FEW_SAMPLES: u64 = 100;
/// See [`by_slot::improve`].
const HEAT: f64 = 0.03;

/// A plan of low cost. `packed` is any packing into no more bins than the plan has.
pub fn balance(task: &Task, packed: &[Bin]) -> Grid {
    let mut search = Search::new(task);
    let samples = task.tokens.len() as u64;
    let budget = match task.effort {
        Effort::Full => (samples * 8000).clamp(3_000_000, 16_000_000).max(samples * 300),
        Effort::Quick => samples * 600,
    };
    // It has more starts to try.
    let budget = if task.is_padded() { 3 * budget } else { budget };
    let starts =
        bin_counts(task, packed.len()).into_iter().map(|bins| start::levelled(&search, bins));
    let mut starts: Vec<_> = starts.collect();
    let mut packed: Vec<Load> = packed.iter().map(|bin| Load::of(bin, &search.items)).collect();
    packed.resize(task.ranks * task.slots, Load::default());
    starts.push(packed);

    let trial = (budget / 8).min(samples * 3000);
    let mut best = Plan { loads: Vec::new(), cost: f64::INFINITY };
    for mut loads in starts {
        let deadline = search.exchanger.work + trial;
        if !search.is_done(best.cost)
            && relieve(&mut loads, search.capacity, &mut search.exchanger, deadline)
        {
            let loads = search.arranged(loads).loads;
            keep_cheaper(&mut best, improve(&mut search, loads, trial, HEAT));
        }
    }

    let mut current = best.loads.clone();
    // When ranks wait once the floor is nearly always within reach, so a gap is worth more effort.
    let is_hard = |best: &Plan| {
        task.waits == Waits::Once && task.shared.is_none() && best.cost > task.floor * 1.002
    };
    let allowed =
        |best: &Plan| if is_hard(best) && samples >= FEW_SAMPLES { 4 * budget } else { budget };
    while search.exchanger.work < allowed(&best) && !search.is_done(best.cost) && current.len() > 1
    {
        let (mut work, mut heat) = (budget - search.exchanger.work % budget, HEAT);
        if samples < FEW_SAMPLES {
            search.shake(&mut current);
            (work, heat) = (samples * 1500, HEAT * [0.1, 1.0, 10.0][search.exchanger.below(3)]);
        }
        let plan = improve(&mut search, current, work, heat);
        current = if plan.cost < best.cost * 1.02 { &plan.loads } else { &best.loads }.clone();
        keep_cheaper(&mut best, plan);
    }

    match task.waits {
        _ if task.shared.is_some() => {}
        Waits::Once => by_rank::even_out(&mut search, &mut best.loads),
        Waits::EachSlot => ties::ease_busiest_rank(&mut search, &mut best.loads, budget / 16),
    }
    let rank = |loads: &[Load]| {
        search.by_cost(loads).into_iter().map(|slot| loads[slot as usize].bin()).collect()
    };
    best.loads.chunks(task.slots).map(rank).collect()
}

/// How many bins the levelled starts use. A padded bin is expensive, and the search seldom opens or empties
/// one, so then some counts near the `fewest` are tried too.
fn bin_counts(task: &Task, fewest: usize) -> Vec<usize> {
    let all = task.ranks * task.slots;
    let between = [0, 1, 2, 4]
        .map(|more| fewest + more)
        .into_iter()
        .filter(|&bins| task.is_padded() && bins < all);
    [all].into_iter().chain(between).collect()
}

fn improve(search: &mut Search, loads: Vec<Load>, work: u64, heat: f64) -> Plan {
    let deadline = search.exchanger.work + work;
    match search.task.waits {
        Waits::EachSlot => by_slot::improve(search, loads, deadline, heat),
        Waits::Once => by_rank::improve(search, loads, deadline),
    }
}

fn keep_cheaper(best: &mut Plan, other: Plan) {
    if other.cost < best.cost {
        *best = other;
    }
}
