//! prime-rl's swap phase: exchange two bins between ranks for as long as that lowers the score,
//! which is the heaviest load and then its gap to the lightest.
//!
//! prime-rl tries every pair of bins and keeps the first that scores lowest. This finds the same
//! swap without that scan. Only a swap with the one heaviest or the one lightest rank can win, and
//! for two given ranks the score only grows with the gap that is left between them.

use super::Queue;

type Score = (u128, u128);

/// The best that two ranks can do. Ordered as prime-rl would prefer them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    score: Score,
    ranks: (usize, usize),
}

struct Ranks {
    /// Each rank's bin costs, ascending.
    costs: Vec<Vec<u128>>,
    loads: Vec<u128>,
    by_load: Queue,
}

/// `parts` holds each rank's bins, as places in `weights`.
pub(super) fn swap_until_stable(parts: &mut [Vec<usize>], weights: &[u128]) {
    let mut ranks = Ranks::new(parts, weights);
    while let Some(Offer { score, ranks: (a, b) }) = ranks.best_offer() {
        let rest = ranks.others(a, b);
        let reaches = |given, taken| ranks.score(rest, a, b, given, taken) == score;
        let reachable =
            |given| ranks.nearest(a, b, given).iter().any(|&taken| reaches(given, taken));
        let swap = parts[a].iter().position(|&bin| reachable(weights[bin])).and_then(|i| {
            Some((i, parts[b].iter().position(|&bin| reaches(weights[parts[a][i]], weights[bin]))?))
        });
        let Some((i, j)) = swap else { return };
        let (given, taken) = (parts[a][i], parts[b][j]);
        (parts[a][i], parts[b][j]) = (taken, given);
        ranks.replace(a, weights[given], weights[taken]);
        ranks.replace(b, weights[taken], weights[given]);
    }
}

#[derive(Clone, Copy)]
struct LoadRange {
    least: u128,
    most: u128,
}

impl Ranks {
    fn new(parts: &[Vec<usize>], weights: &[u128]) -> Self {
        let mut costs: Vec<Vec<u128>> =
            parts.iter().map(|bins| bins.iter().map(|&bin| weights[bin]).collect()).collect();
        costs.iter_mut().for_each(|rank| crate::order::sort(rank, Ord::cmp));
        let loads: Vec<u128> = costs.iter().map(|rank| rank.iter().sum()).collect();
        let mut by_load = Queue::new();
        by_load.extend(loads.iter().copied().zip(0..));
        Self { by_load, costs, loads }
    }

    fn best_offer(&self) -> Option<Offer> {
        let (&(least, lightest), &(most, heaviest)) = (self.by_load.first()?, self.by_load.last()?);
        if least == most {
            return None;
        }
        let present = (most, most - least);
        let best = [self.offer(heaviest, lightest), self.best_with(heaviest, lightest)];
        let best = best.into_iter().flatten().min();
        // A swap that leaves the heaviest rank alone cannot beat one that lightens it.
        let lifted = best
            .is_none_or(|best| best.score.0 >= most)
            .then(|| self.best_with(lightest, heaviest));
        best.into_iter().chain(lifted.flatten()).min().filter(|best| best.score < present)
    }

    /// The best offer of `pivot` with any rank but `opposite`, which is at the other extreme.
    fn best_with(&self, pivot: usize, opposite: usize) -> Option<Offer> {
        // No such swap does better than to hide the pivot among the rest.
        let LoadRange { least, most } = self.others(pivot, pivot)?;
        if (least..=most).contains(&self.loads[pivot]) {
            return None;
        }
        let mut best: Option<Offer> = None;
        for partner in (0..self.loads.len()).filter(|&rank| rank != pivot && rank != opposite) {
            best = best.into_iter().chain(self.offer(pivot, partner)).min();
            if best.is_some_and(|best| best.score == (most, most - least)) {
                break;
            }
        }
        best
    }

    fn offer(&self, one: usize, other: usize) -> Option<Offer> {
        let (a, b) = (one.min(other), one.max(other));
        let swaps = self.costs[a]
            .iter()
            .flat_map(|&given| self.nearest(a, b, given).iter().map(move |&taken| (given, taken)));
        let gap = |&(given, taken): &_| {
            let (one, other) = self.loads_after(a, b, given, taken);
            one.abs_diff(other)
        };
        let (given, taken) = swaps.min_by_key(gap)?;
        Some(Offer { score: self.score(self.others(a, b), a, b, given, taken), ranks: (a, b) })
    }

    /// The one or two costs of `b` that, swapped for `given`, leave the two ranks closest.
    fn nearest(&self, a: usize, b: usize, given: u128) -> &[u128] {
        let costs = &self.costs[b];
        let level = costs.partition_point(|&taken| {
            let (one, other) = self.loads_after(a, b, given, taken);
            one < other
        });
        &costs[level.saturating_sub(1)..costs.len().min(level + 1)]
    }

    fn loads_after(&self, a: usize, b: usize, given: u128, taken: u128) -> (u128, u128) {
        (self.loads[a] - given + taken, self.loads[b] - taken + given)
    }

    fn score(
        &self,
        rest: Option<LoadRange>,
        a: usize,
        b: usize,
        given: u128,
        taken: u128,
    ) -> Score {
        let (one, other) = self.loads_after(a, b, given, taken);
        let LoadRange { least, most } = rest.unwrap_or(LoadRange { least: one, most: one });
        let (least, most) = (least.min(one).min(other), most.max(one).max(other));
        (most, most - least)
    }

    /// The least and the most load among all ranks but `a` and `b`.
    fn others(&self, a: usize, b: usize) -> Option<LoadRange> {
        let rest = self.by_load.iter().filter(|&&(_, rank)| rank != a && rank != b);
        Some(LoadRange { least: rest.clone().next()?.0, most: rest.clone().next_back()?.0 })
    }

    fn replace(&mut self, rank: usize, old: u128, new: u128) {
        let costs = &mut self.costs[rank];
        costs.remove(costs.partition_point(|&cost| cost < old));
        costs.insert(costs.partition_point(|&cost| cost < new), new);
        self.by_load.remove(&(self.loads[rank], rank));
        self.loads[rank] = self.loads[rank] - old + new;
        self.by_load.insert((self.loads[rank], rank));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The rule as prime-rl states it: try every swap, keep the first of the lowest score.
    fn by_full_scan(parts: &mut [Vec<usize>], weights: &[u128]) {
        let score = |parts: &[Vec<usize>]| {
            let loads = parts.iter().map(|bins| bins.iter().map(|&bin| weights[bin]).sum::<u128>());
            let (least, most) = (loads.clone().min().unwrap(), loads.max().unwrap());
            (most, most - least)
        };
        let exchange = |parts: &mut [Vec<usize>], [a, b, i, j]: [usize; 4]| {
            (parts[a][i], parts[b][j]) = (parts[b][j], parts[a][i]);
        };
        let (ranks, slots) = (parts.len(), parts[0].len());
        loop {
            let mut best = (score(parts), None);
            for (a, b) in (0..ranks).flat_map(|a| (a + 1..ranks).map(move |b| (a, b))) {
                for cell in 0..slots * slots {
                    let swap = [a, b, cell / slots, cell % slots];
                    exchange(parts, swap);
                    if score(parts) < best.0 {
                        best = (score(parts), Some(swap));
                    }
                    exchange(parts, swap);
                }
            }
            let Some(swap) = best.1 else { return };
            exchange(parts, swap);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_makes_the_swaps_of_the_full_scan(
            ranks in 1..8usize,
            slots in 1..6usize,
            // Few distinct costs make the ties that the order of the scan decides.
            distinct in prop::sample::select(vec![3u128, 12, 100, 100_000]),
            costs in prop::collection::vec(0..1_000_000u128, 35),
        ) {
            let weights: Vec<u128> = costs.iter().map(|cost| cost % distinct + 1).collect();
            let mut parts: Vec<Vec<usize>> =
                (0..ranks).map(|rank| (rank * slots..(rank + 1) * slots).collect()).collect();
            let mut expected = parts.clone();
            by_full_scan(&mut expected, &weights);
            swap_until_stable(&mut parts, &weights);
            prop_assert_eq!(parts, expected);
        }
    }
}
