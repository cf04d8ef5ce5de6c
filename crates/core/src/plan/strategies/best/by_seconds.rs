//! Picks among plans by their estimated time, which also counts shards and the pipeline's bubble.

use std::collections::BTreeSet;

use flopsheet_solver::{Grid, reshuffle};

use crate::order;
use crate::plan::{Bin, Problem, Seconds};

/// A pipeline's micro-batches are doubled until so many doublings in a row have gained nothing.
const PATIENCE: usize = 2;
/// More micro-batches are taken only if the step then takes less than this share.
const WORTH_MORE: f64 = 0.998;

/// Bins that are so tight are left to the search.
const BINS_TRIED: usize = 256;

struct Timed {
    grid: Grid,
    seconds: f64,
}

/// `searched` has the fewest micro-batches, or as many as were asked for. `search` gives a plan of any more.
pub(super) fn fastest(
    problem: &Problem,
    seconds: Seconds,
    searched: Grid,
    rivals: Vec<Grid>,
    search: &dyn Fn(usize) -> Grid,
) -> Grid {
    let timed = |grid: Grid| Timed { seconds: (seconds.of_plan)(&grid), grid };
    let (fewest, is_free) = (searched[0].len(), problem.micro_batches.is_none());
    let mut best = timed(searched);
    if seconds.has_stages {
        let (mut slots, mut failures) = (fewest, 0);
        best = even_deal(problem, slots).map(timed).into_iter().fold(best, Timed::or_faster);
        while is_free && failures < PATIENCE && slots * problem.ranks < problem.tokens.len() {
            slots = (seconds.runnable)(2 * slots);
            match even_deal(problem, slots)
                .map(timed)
                .filter(|more| more.seconds < best.seconds * WORTH_MORE)
            {
                Some(more) => (best, failures) = (more, 0),
                None => failures += 1,
            }
        }
        let slots = best.grid[0].len();
        best =
            (slots > fewest).then(|| timed(search(slots))).into_iter().fold(best, Timed::or_faster);
    }
    let admitted = rivals.into_iter().filter(|grid| is_free || grid[0].len() <= fewest);
    let rivals = admitted.map(|mut grid| {
        grid.iter_mut().for_each(|rank| rank.resize(rank.len().max(fewest), Bin::new()));
        timed(grid)
    });
    if let Some(rival) = rivals.reduce(Timed::or_faster).filter(|one| one.seconds < best.seconds) {
        let slots = rival.grid[0].len();
        let own = (slots != best.grid[0].len()).then(|| timed(search((seconds.runnable)(slots))));
        best = own.into_iter().fold(rival, Timed::or_faster);
    }
    let Problem { tokens, capacity, sync, .. } = *problem;
    let shuffled = |cost| timed(reshuffle(&best.grid, tokens, capacity, sync.waits(), cost));
    seconds.of_bin.map(shuffled).into_iter().fold(best, Timed::or_faster).grid
}

/// Makes all micro-batches alike, which a pipeline wants and a sum of costs cannot tell. None if some sample finds no room.
fn even_deal(problem: &Problem, slots: usize) -> Option<Grid> {
    let (count, weights) = (slots * problem.ranks, problem.weights);
    let mut bins = vec![(0, Bin::new()); count];
    // Cost, tokens and place, the cheapest first.
    let mut open: BTreeSet<(u128, u32, usize)> = (0..count).map(|place| (0, 0, place)).collect();
    for sample in order::places(weights.len(), &|one, other| weights[other].cmp(&weights[one])) {
        let room = problem.capacity - problem.tokens[sample];
        let (cost, tokens, place) =
            *open.iter().take(BINS_TRIED).find(|&&(_, tokens, _)| tokens <= room)?;
        open.remove(&(cost, tokens, place));
        bins[place].0 += weights[sample];
        bins[place].1.push(sample as u32);
        open.insert((bins[place].0, tokens + problem.tokens[sample], place));
    }
    order::sort(&mut bins, |one, other| other.0.cmp(&one.0));
    let mut ranks = vec![(0, Vec::new()); problem.ranks];
    for round in bins.chunks_mut(problem.ranks) {
        order::sort(&mut ranks, |one, other| one.0.cmp(&other.0));
        for ((total, rank), (cost, bin)) in ranks.iter_mut().zip(round) {
            *total += *cost;
            rank.push(std::mem::take(bin));
        }
    }
    Some(ranks.into_iter().map(|(_, rank)| rank).collect())
}

impl Timed {
    fn or_faster(self, other: Self) -> Self {
        if other.seconds < self.seconds { other } else { self }
    }
}
