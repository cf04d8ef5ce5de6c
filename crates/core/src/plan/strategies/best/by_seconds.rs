//! Picks among plans by their estimated time, which also counts shards and the pipeline's bubble.

use flopsheet_solver::{Grid, reshuffle};

use crate::plan::{Bin, Problem, Seconds};

/// A pipeline is tried with up to eight times the fewest micro-batches.
const DOUBLINGS: usize = 3;
/// More micro-batches are taken only if the step then takes less than this share.
const WORTH_MORE: f64 = 0.998;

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
    for _ in 0..if is_free && seconds.has_stages { DOUBLINGS } else { 0 } {
        let slots = best.grid[0].len();
        let has_samples = slots * problem.ranks < problem.tokens.len();
        let more = has_samples.then(|| timed(search((seconds.runnable)(2 * slots))));
        let Some(more) = more.filter(|more| more.seconds < best.seconds * WORTH_MORE) else {
            break;
        };
        best = more;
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

impl Timed {
    fn or_faster(self, other: Self) -> Self {
        if other.seconds < self.seconds { other } else { self }
    }
}
