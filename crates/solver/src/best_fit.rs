//! Best-fit decreasing, on counts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Group, Pattern, ascending};

/// Neighbouring bins that hold the same: what `before` holds, and some samples of one more group.
#[derive(Clone, Copy)]
struct Run {
    first: u64,
    bins: u64,
    before: Option<u32>,
    added: (u32, u32),
}

/// Longest first, each sample enters the bin with the least room that holds it. Of several, it takes
/// the one that has had that room longest. The patterns are in the order that their bins opened.
pub fn best_fit_decreasing(groups: &[Group], capacity: u32) -> Vec<Pattern> {
    let mut runs: Vec<Run> = Vec::new();
    // Each is a run's room above its number. Samples only get shorter, so a run that is too full
    // for now waits until they fit.
    let mut waiting = BinaryHeap::<u64>::new();
    let mut open = BinaryHeap::<Reverse<u64>>::new();
    let mut opened = 0;
    for (&Group { tokens, count: mut left }, group) in groups.iter().zip(0..) {
        while left > 0 {
            while let Some(&key) = waiting.peek().filter(|&&key| (key >> 32) as u32 >= tokens) {
                waiting.pop();
                open.push(Reverse(key));
            }
            let tightest = open.peek().map(|&Reverse(key)| ((key >> 32) as u32, key as u32));
            let room = tightest.map_or(capacity, |(room, _)| room);
            // A bin that takes one is tighter still, so it takes all that it can.
            let times = u64::from(room / tokens).min(left);
            let (mut bins, mut first) = (left / times, opened);
            if let Some((_, number)) = tightest {
                let run = &mut runs[number as usize];
                (bins, first) = (bins.min(run.bins), run.first);
                (run.first, run.bins) = (first + bins, run.bins - bins);
                if run.bins == 0 {
                    open.pop();
                }
            } else {
                opened += bins;
            }
            left -= bins * times;
            waiting.push(u64::from(room - times as u32 * tokens) << 32 | runs.len() as u64);
            let before = tightest.map(|(_, number)| number);
            runs.push(Run { first, bins, before, added: (group, times as u32) });
        }
    }
    let last: Vec<&Run> = runs.iter().filter(|run| run.bins > 0).collect();
    let pattern = |place: u32| {
        let last = last[place as usize];
        let history = std::iter::successors(Some(last), |run| Some(&runs[run.before? as usize]));
        let mut holds: Vec<_> = history.map(|run| run.added).collect();
        holds.reverse();
        Pattern { holds, bins: last.bins }
    };
    ascending(&mut last.iter().map(|run| run.first)).into_iter().map(pattern).collect()
}
