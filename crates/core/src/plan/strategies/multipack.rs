//! `multipack_sampler.py`, on the step's sequences in the order that they come.

use std::ops::Range;

use super::{Habits, Strategy};
use crate::plan::{Bin, Estimate, Layout, Overlong, Problem, Refusal, descending, layout};

pub(super) const MULTIPACK: Strategy = Strategy {
    id: "multipack",
    label: "multipack",
    meaning: "Fills one micro-batch of all ranks at a time, and drops a remainder of fewer sequences than ranks.",
    version: "imoneoi/multipack_sampler at 71f0dd557b, 2024-08-10",
    own_estimate: Some(Estimate::Tokens),
    takes_micro_batches: false,
    habits: Habits { overlong: Some(Overlong::Drop), ..Habits::NONE },
    plan,
};

fn plan(problem: &Problem) -> Result<Layout, Refusal> {
    let (mut grid, mut start) = (vec![Vec::new(); problem.ranks], 0);
    loop {
        let mut room = i64::from(problem.capacity) * problem.ranks as i64;
        let within = problem.tokens[start..].iter().take_while(|&&tokens| {
            room -= i64::from(tokens);
            room >= 0
        });
        let (mut taken, mut too_many) = (1, 1 + within.count());
        while too_many > taken + 1 {
            let tried = taken.midpoint(too_many);
            let fits = deal(start..start + tried, problem).iter().all(|bin| problem.fits(bin));
            *(if fits { &mut taken } else { &mut too_many }) = tried;
        }
        if taken < problem.ranks || start == problem.tokens.len() {
            return Ok(layout(grid));
        }
        for (rank, bin) in grid.iter_mut().zip(deal(start..start + taken, problem)) {
            rank.push(bin);
        }
        start += taken;
    }
}

/// Heaviest first onto the lightest rank. Ties go as in the sampler's own heap, so this is that heap.
fn deal(samples: Range<usize>, problem: &Problem) -> Vec<Bin> {
    let mut bins = vec![Bin::new(); problem.ranks];
    let mut heap: Vec<(u128, usize)> = (0..problem.ranks).map(|rank| (0, rank)).collect();
    for place in descending(&problem.weights[samples.clone()]) {
        let sample = samples.start + place as usize;
        heap[0].0 += problem.weights[sample];
        bins[heap[0].1].push(sample as u32);
        let (mut node, mut child) = (0, 1);
        while child < heap.len() {
            child += usize::from(heap.get(child + 1).is_some_and(|right| right.0 < heap[child].0));
            if heap[child].0 >= heap[node].0 {
                break;
            }
            heap.swap(node, child);
            (node, child) = (child, 2 * child + 1);
        }
    }
    bins
}
