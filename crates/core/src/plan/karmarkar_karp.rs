//! Karmarkar-Karp differencing, with the tie-breaks of verl's version, which other trainers copied.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use crate::order;

/// Ordered by total, then size, then first item: no two sets share an item, so that settles it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Set {
    total: u128,
    size: usize,
    first: usize,
    last: usize,
}

/// As many sets as there are parts. Those that are empty are left out, so that a merge takes time
/// by the smaller state and not by the number of parts.
struct State {
    spread: u128,
    heaviest: Set,
    sets: BinaryHeap<Reverse<Set>>,
}

/// The items of each part, ascending, heaviest part first. Their number must divide by `parts`.
pub(super) fn equal_size_parts(weights: &[u128], parts: usize) -> Vec<Vec<usize>> {
    difference(weights, parts, parts)
}

/// Parts of nearly equal weight, with any number of items in each.
pub(super) fn free_parts(weights: &[u128], parts: usize) -> Vec<Vec<usize>> {
    difference(weights, parts, 1)
}

fn difference(weights: &[u128], parts: usize, items_per_state: usize) -> Vec<Vec<usize>> {
    let ascending = order::places(weights.len(), &|one, other| weights[one].cmp(&weights[other]));
    let alone = |&item: &usize| Set { total: weights[item], size: 1, first: item, last: item };
    let mut states = BinaryHeap::new();
    for run in ascending.chunks(items_per_state) {
        let mut state = State { spread: 0, heaviest: alone(&run[0]), sets: BinaryHeap::new() };
        state.take(run.iter().map(alone).collect(), parts);
        states.push(state);
    }

    // Each set is a chain through `next`, so that joining two takes constant time.
    let mut next = vec![None; weights.len()];
    let mut found = Vec::new();
    while let Some(mut one) = states.pop() {
        let Some(mut other) = states.pop() else {
            found = one.lightest(parts);
            break;
        };
        // The heaviest sets of each meet the empty ones of the other, and so stay as they are.
        let overlap = (one.sets.len() + other.sets.len()).saturating_sub(parts);
        let mut joined = one.lightest(overlap);
        for (set, partner) in joined.iter_mut().zip(other.lightest(overlap).iter().rev()) {
            next[set.last] = Some(partner.first);
            (set.total, set.size) = (set.total + partner.total, set.size + partner.size);
            set.last = partner.last;
        }
        let (mut large, small) =
            if one.sets.len() < other.sets.len() { (other, one) } else { (one, other) };
        joined.extend(small.sets.iter().map(|set| set.0));
        large.take(joined, parts);
        states.push(large);
    }
    let items = |set: &Set| {
        let mut items: Vec<_> =
            std::iter::successors(Some(set.first), |&item| next[item]).collect();
        order::sort(&mut items, Ord::cmp);
        items
    };
    let mut found: Vec<_> = found.iter().rev().map(items).collect();
    found.resize(parts, Vec::new());
    found
}

impl State {
    /// Removes up to `count` sets, lightest first.
    fn lightest(&mut self, count: usize) -> Vec<Set> {
        (0..count).map_while(|_| Some(self.sets.pop()?.0)).collect()
    }

    fn take(&mut self, sets: Vec<Set>, parts: usize) {
        for set in sets {
            self.heaviest = self.heaviest.max(set);
            self.sets.push(Reverse(set));
        }
        let lightest = self.sets.peek().filter(|_| self.sets.len() == parts);
        self.spread = self.heaviest.total - lightest.map_or(0, |set| set.0.total);
    }
}

impl Ord for State {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.spread, self.heaviest).cmp(&(other.spread, other.heaviest))
    }
}

impl PartialOrd for State {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for State {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_states_meet_heavy_to_light() {
        // States {2,1} {7,4} {9,8}: 7+8 and 4+9 meet first, and the 13 then takes the 2.
        assert_eq!(equal_size_parts(&[8, 7, 9, 4, 1, 2], 2), [vec![0, 1, 4], vec![2, 3, 5]]);
    }

    #[test]
    fn free_parts_leave_the_textbook_difference_of_two() {
        assert_eq!(free_parts(&[8, 7, 6, 5, 4], 2), [vec![1, 3, 4], vec![0, 2]]);
    }
}
