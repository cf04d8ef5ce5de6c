//! The fewest bins that any packing needs.

use crate::Group;

/// The larger of Martello and Toth's L2 and a count of long samples.
pub fn fewest_bins(groups: &[Group], capacity: u32) -> u64 {
    let tokens = |group: &Group| u128::from(group.tokens) * u128::from(group.count);
    let (loners, rest) = groups.split_at(groups.partition_point(|one| 2 * one.tokens > capacity));
    let apart: u64 = loners.iter().map(|group| group.count).sum();

    // For each length, the samples at least that long can use only the loners' bins that have that
    // much room. What is left of them needs bins of its own.
    let mut roomiest = loners.iter().rev().peekable();
    let (mut room, mut needed, mut beyond) = (0, 0, 0);
    for group in rest {
        while let Some(loner) = roomiest.next_if(|loner| capacity - loner.tokens >= group.tokens) {
            room += u128::from(capacity) * u128::from(loner.count) - tokens(loner);
        }
        needed += tokens(group);
        beyond = needed.saturating_sub(room).max(beyond);
    }

    // A bin holds only so many samples of at least some length.
    let (mut samples, mut crowded) = (0, 0);
    for group in groups {
        samples += group.count;
        crowded = samples.div_ceil((capacity / group.tokens).into()).max(crowded);
    }
    (apart + beyond.div_ceil(capacity.into()) as u64).max(crowded)
}
