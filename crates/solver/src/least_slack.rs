//! Filling one bin at a time, on counts: the longest sample, then whatever leaves the least room
//! (Gupta and Ho's minimum bin slack). With no search at all, that is first-fit decreasing.

use crate::{Group, Pattern};

/// Longest first, each sample enters the lowest-numbered bin with room.
pub fn first_fit_decreasing(groups: &[Group], capacity: u32) -> Vec<Pattern> {
    least_slack(groups, capacity, 0)
}

/// Tries up to `retries` other fillings for each pattern.
pub(crate) fn least_slack(groups: &[Group], capacity: u32, retries: u64) -> Vec<Pattern> {
    let mut unpacked = Unpacked::new(groups);
    let mut patterns = Vec::new();
    while unpacked.first_left(0) < groups.len() {
        let holds = unpacked.fullest_bin(capacity, retries);
        let repeats =
            holds.iter().map(|&(group, times)| unpacked.left[group as usize] / u64::from(times));
        let bins = repeats.min().unwrap_or(1);
        for &(group, times) in &holds {
            unpacked.take(group as usize, bins * u64::from(times));
        }
        patterns.push(Pattern { holds, bins });
    }
    patterns
}

struct Unpacked<'a> {
    groups: &'a [Group],
    left: Vec<u64>,
    /// For a group that is used up, a later one. For any other, itself.
    onward: Vec<usize>,
}

impl<'a> Unpacked<'a> {
    fn new(groups: &'a [Group]) -> Self {
        let left = groups.iter().map(|group| group.count).collect();
        Self { groups, left, onward: (0..=groups.len()).collect() }
    }

    fn take(&mut self, group: usize, count: u64) {
        self.left[group] -= count;
        self.onward[group] += usize::from(self.left[group] == 0);
    }

    fn first_left(&mut self, mut group: usize) -> usize {
        while self.onward[group] != group {
            self.onward[group] = self.onward[self.onward[group]];
            group = self.onward[group];
        }
        group
    }

    /// Depth first: fill greedily, then take the last sample out and go on with shorter ones.
    fn fullest_bin(&mut self, capacity: u32, retries: u64) -> Vec<(u32, u32)> {
        let (mut holds, mut room, mut from) = (Vec::new(), capacity, 0);
        let (mut best, mut least_room) = (Vec::new(), capacity);
        for _ in 0..=retries {
            loop {
                from += self.groups[from..].partition_point(|group| group.tokens > room);
                let group = self.first_left(from);
                let Some(&Group { tokens, .. }) = self.groups.get(group) else { break };
                let times = u64::from(room / tokens).min(self.left[group]) as u32;
                holds.push((group as u32, times));
                (room, from) = (room - times * tokens, group + 1);
            }
            if room < least_room {
                best.clone_from(&holds);
                least_room = room;
            }
            let Some((group, times)) = holds.pop() else { break };
            if room == 0 || (holds.is_empty() && times == 1) {
                break;
            }
            holds.extend((times > 1).then_some((group, times - 1)));
            (room, from) = (room + self.groups[group as usize].tokens, group as usize + 1);
        }
        best
    }
}
