//! Karmarkar-Karp differencing into parts of equally many items, with the tie-breaks of verl's
//! version, which other trainers copied.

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

/// Ordered by spread, then by the heaviest set.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct State {
    spread: u128,
    sets: Vec<Set>,
}

impl State {
    fn new(mut sets: Vec<Set>) -> Self {
        order::sort(&mut sets, |one, other| other.cmp(one));
        Self { spread: sets[0].total - sets[sets.len() - 1].total, sets }
    }
}

/// The items of each part, ascending, heaviest part first. Their number must divide by `parts`.
pub(super) fn equal_size_parts(weights: &[u128], parts: usize) -> Vec<Vec<usize>> {
    let ascending = order::places(weights.len(), &|one, other| weights[one].cmp(&weights[other]));
    let alone = |&item: &usize| Set { total: weights[item], size: 1, first: item, last: item };
    let mut states: BinaryHeap<State> =
        ascending.chunks(parts).map(|run| State::new(run.iter().map(alone).collect())).collect();

    // Each set is a chain through `next`, so that joining two takes constant time.
    let mut next = vec![None; weights.len()];
    while let Some(State { mut sets, .. }) = states.pop() {
        let Some(other) = states.pop() else {
            let items = |set: &Set| {
                let mut items: Vec<_> =
                    std::iter::successors(Some(set.first), |&item| next[item]).collect();
                order::sort(&mut items, Ord::cmp);
                items
            };
            return sets.iter().map(items).collect();
        };
        for (set, light) in sets.iter_mut().zip(other.sets.iter().rev()) {
            next[set.last] = Some(light.first);
            *set = Set {
                total: set.total + light.total,
                size: set.size + light.size,
                last: light.last,
                ..*set
            };
        }
        states.push(State::new(sets));
    }
    vec![Vec::new(); parts]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_states_meet_heavy_to_light() {
        // States {2,1} {7,4} {9,8}: 7+8 and 4+9 meet first, and the 13 then takes the 2.
        assert_eq!(equal_size_parts(&[8, 7, 9, 4, 1, 2], 2), [vec![0, 1, 4], vec![2, 3, 5]]);
    }
}
