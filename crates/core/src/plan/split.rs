//! Splitting bins until they divide among the ranks.

use std::collections::BinaryHeap;

use super::{Bin, Problem};

/// Halves the costliest bin that has two samples or more, again and again, or until there is none.
///
/// Each bin must hold its samples longest first.
pub(super) fn split_to_divide(bins: &mut Vec<Bin>, problem: &Problem) {
    let candidate =
        |number: usize, bin: &Bin| (bin.len() > 1).then(|| ((problem.estimate)(bin), number));
    let mut candidates: BinaryHeap<_> =
        bins.iter().enumerate().filter_map(|(number, bin)| candidate(number, bin)).collect();
    while !bins.len().is_multiple_of(problem.ranks)
        && let Some((_, number)) = candidates.pop()
    {
        let (mut halves, mut costs) = ([Bin::new(), Bin::new()], [0u128; 2]);
        for &sample in &bins[number] {
            let cheaper = usize::from(costs[1] < costs[0]);
            halves[cheaper].push(sample);
            costs[cheaper] += (problem.estimate)(&[sample]);
        }
        let [left, right] = halves;
        candidates.extend(candidate(number, &left));
        candidates.extend(candidate(bins.len(), &right));
        bins[number] = left;
        bins.push(right);
    }
}
