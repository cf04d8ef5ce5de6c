//! The window mode, which aims at ranks that wait at every micro-batch. Its objective is the sum
//! of every R-th bin's cost, most expensive first.

use flopsheet_solver::Grid;

use super::repair::repair;
use super::{PartialBin, lightest_rank_first};
use crate::plan::{Problem, descending};

pub(super) fn plan(problem: &Problem, slots: usize) -> Option<Grid> {
    let mut bins = match slots {
        1 => lightest_rank_first(problem, 1)?.concat(),
        _ => place(problem, slots * problem.ranks)?.into_iter().map(|filled| filled.bin).collect(),
    };
    repair(&mut bins, problem);
    let costs: Vec<u128> = bins.iter().map(|bin| problem.estimate(bin)).collect();
    let order = descending(&costs);
    let rank = |rank| {
        order
            .iter()
            .skip(rank)
            .step_by(problem.ranks)
            .map(|&bin| bins[bin as usize].clone())
            .collect()
    };
    Some((0..problem.ranks).map(rank).collect())
}

fn place(problem: &Problem, count: usize) -> Option<Vec<PartialBin>> {
    let mut bins = vec![PartialBin::empty(problem); count];
    let mut ranking = Ranking::new(vec![bins[0].cost; count], problem.ranks);
    for (placed, sample) in descending(problem.weights).into_iter().enumerate() {
        let mut best = None;
        for (number, bin) in bins.iter().enumerate() {
            let Some(cost) = bin.cost_with(sample, placed < count, problem) else { continue };
            let choice =
                (ranking.objective_after(bin.cost, cost), problem.capacity - bin.tokens, number);
            best = Some(best.map_or(choice, |best| choice.min(best)));
        }
        let bin = &mut bins[best?.2];
        let before = bin.cost;
        bin.add(sample, problem);
        ranking.replace(before, bin.cost);
    }
    Some(bins)
}

/// The bins' costs in order, from which the objective after any one change follows at once.
pub(super) struct Ranking {
    costs: Vec<u128>,
    ranks: usize,
}

impl Ranking {
    pub(super) fn new(descending: Vec<u128>, ranks: usize) -> Self {
        Self { costs: descending, ranks }
    }

    pub(super) fn objective(&self) -> u128 {
        self.costs.iter().step_by(self.ranks).sum()
    }

    pub(super) fn replace(&mut self, old: u128, new: u128) {
        self.costs.remove(self.costs.partition_point(|&cost| cost > old));
        self.costs.insert(self.costs.partition_point(|&cost| cost > new), new);
    }

    /// By how much the objective would move, if one bin's cost did.
    fn objective_after(&self, old: u128, new: u128) -> i128 {
        // A slot's most expensive bin changes only if it lies between the two, or next to them.
        let (costs, mut change) = (&self.costs, 0);
        let first = costs.partition_point(|&cost| cost > old.max(new));
        for place in (first.next_multiple_of(self.ranks)..costs.len()).step_by(self.ranks) {
            let head = costs[place];
            let after = match new > old {
                true if head < old => break,
                true => new.min(place.checked_sub(1).map_or(new, |before| costs[before])).max(head),
                false if head <= new => break,
                false => new.max(costs.get(place + 1).copied().unwrap_or(new)),
            };
            change += after as i128 - head as i128;
            if new > old && head == old {
                break;
            }
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_equals_sorting_again() {
        let costs = vec![9, 7, 7, 7, 4, 4, 2, 0, 0];
        for (ranks, &old, new) in (1..5).flat_map(|ranks| {
            costs.iter().flat_map(move |old| (0..11).map(move |new| (ranks, old, new)))
        }) {
            let mut ranking = Ranking::new(costs.clone(), ranks);
            let (before, change) = (ranking.objective(), ranking.objective_after(old, new));
            ranking.replace(old, new);
            assert_eq!(
                before as i128 + change,
                ranking.objective() as i128,
                "{old} to {new} on {ranks}"
            );
        }
    }
}
