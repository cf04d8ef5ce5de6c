//! Splitting bins until they divide among the ranks.

use super::{Bin, Problem, Queue};

/// Halves the most expensive bin that has two samples or more, again and again, until there are
/// `wanted` bins or no such bin is left.
pub(super) fn split_until(bins: &mut Vec<Bin>, wanted: usize, problem: &Problem) {
    let candidate =
        |number: usize, bin: &Bin| (bin.len() > 1).then(|| (problem.estimate(bin), number));
    let mut candidates = Queue::new();
    candidates.extend(bins.iter().enumerate().filter_map(|(number, bin)| candidate(number, bin)));
    while bins.len() < wanted
        && let Some((_, number)) = candidates.pop_last()
    {
        let (mut halves, mut costs) = ([Bin::new(), Bin::new()], [0u128; 2]);
        for sample in problem.longest_first(&bins[number]) {
            let weight = problem.weights[sample as usize];
            // Samples that weigh nothing would all go one way, and the bin would never be halved.
            let weightless = weight == 0 || costs == [0; 2];
            let half = usize::from(if weightless {
                halves[1].len() < halves[0].len()
            } else {
                costs[1] < costs[0]
            });
            halves[half].push(sample);
            costs[half] += weight;
        }
        let [left, right] = halves;
        candidates.extend(candidate(number, &left));
        candidates.extend(candidate(bins.len(), &right));
        bins[number] = left;
        bins.push(right);
    }
}
