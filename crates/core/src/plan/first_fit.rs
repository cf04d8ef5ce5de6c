//! First-fit decreasing.

use super::{Bin, descending};

/// Longest first, each sample enters the lowest-numbered bin with room.
pub(super) fn first_fit_decreasing(tokens: &[u32], capacity: u32) -> Vec<Bin> {
    // First fit leaves at most one bin half empty, which caps how many it opens.
    let total: u64 = tokens.iter().map(|&one| u64::from(one)).sum();
    let most = (2 * total / u64::from(capacity) + 1).min(tokens.len() as u64) as usize;
    let leaves = most.next_power_of_two();
    // A binary tree in which each node holds the most room of any bin below it.
    let mut room = vec![capacity; 2 * leaves];
    let mut bins: Vec<Bin> = Vec::new();
    for sample in descending(tokens) {
        let needed = tokens[sample as usize];
        let mut node = 1;
        while node < leaves {
            node = 2 * node + usize::from(room[2 * node] < needed);
        }
        match bins.get_mut(node - leaves) {
            Some(bin) => bin.push(sample),
            None => bins.push(vec![sample]),
        }
        room[node] -= needed;
        while node > 1 {
            node /= 2;
            room[node] = room[2 * node].max(room[2 * node + 1]);
        }
    }
    bins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sample_takes_the_first_bin_with_room() {
        let bins = first_fit_decreasing(&[2, 5, 4, 7, 1, 3, 8], 10);
        assert_eq!(bins, [vec![6, 0], vec![3, 5], vec![1, 2, 4]]);
    }
}
