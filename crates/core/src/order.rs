//! One stable sort for everything that is not hot. The standard library compiles its own anew for
//! each comparison, and each copy adds several kilobytes to the page's download.
//!
//! Public only so that the charts and the page can share it: it is no part of the stable API.

use std::cmp::Ordering;

/// Sorts `items` by `compare`. Ties keep their order.
pub fn sort<T: Clone>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    let order = places(items.len(), &|one, other| compare(&items[one], &items[other]));
    *items = order.into_iter().map(|place| items[place].clone()).collect();
}

/// The numbers below `count`, in the order that `compare` puts them in.
pub(crate) fn places(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..count).collect();
    places.sort_by(|&one, &other| compare(one, other));
    places
}
