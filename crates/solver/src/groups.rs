//! Samples counted by length, and bins counted by what they hold. Work on these follows the
//! distinct lengths and not the number of samples.

use crate::{Bin, ascending};

/// Samples that take the same room. A packer takes its groups longest first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    /// The room that each takes, from 1 to the capacity.
    pub tokens: u32,
    /// How many there are.
    pub count: u64,
}

/// Bins that hold the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// A group's place, and how many of its samples one bin holds.
    pub holds: Vec<(u32, u32)>,
    /// How many such bins there are.
    pub bins: u64,
}

impl Pattern {
    /// The bins of all `patterns`.
    pub fn total(patterns: &[Self]) -> u64 {
        patterns.iter().map(|pattern| pattern.bins).sum()
    }
}

/// A list of lengths, counted into groups.
pub struct Sorted {
    /// Longest first.
    pub groups: Vec<Group>,
    /// The samples' places, longest first. Ties keep their order.
    places: Vec<u32>,
}

/// The groups of a list of lengths, longest first.
pub fn groups_of(tokens: &[u32]) -> Vec<Group> {
    counts_by_length(tokens)
        .map_or_else(|| Sorted::by_sorting(tokens).groups, |counts| groups(&counts))
}

/// None where the lengths are too sparse for counting to beat sorting.
fn counts_by_length(tokens: &[u32]) -> Option<Vec<u32>> {
    let longest = tokens.iter().copied().max().unwrap_or(0) as usize;
    (longest / 4 < tokens.len()).then(|| {
        let mut counts = vec![0; longest + 1];
        tokens.iter().for_each(|&one| counts[one as usize] += 1);
        counts
    })
}

fn groups(counts: &[u32]) -> Vec<Group> {
    let found = counts.iter().enumerate().rev().filter(|(_, count)| **count > 0);
    found.map(|(length, &count)| Group { tokens: length as u32, count: count.into() }).collect()
}

impl Sorted {
    /// Groups `tokens`.
    pub fn new(tokens: &[u32]) -> Self {
        let Some(mut next) = counts_by_length(tokens) else { return Self::by_sorting(tokens) };
        let (groups, mut start) = (groups(&next), 0);
        for next in next.iter_mut().rev() {
            start += std::mem::replace(next, start);
        }
        let mut places = vec![0; tokens.len()];
        for (&one, place) in tokens.iter().zip(0..) {
            places[next[one as usize] as usize] = place;
            next[one as usize] += 1;
        }
        Self { groups, places }
    }

    fn by_sorting(tokens: &[u32]) -> Self {
        let places = ascending(&mut tokens.iter().map(|&one| u64::from(!one)));
        let mut groups: Vec<Group> = Vec::new();
        for &place in &places {
            match groups.last_mut() {
                Some(last) if last.tokens == tokens[place as usize] => last.count += 1,
                _ => groups.push(Group { tokens: tokens[place as usize], count: 1 }),
            }
        }
        Self { groups, places }
    }

    /// Every bin of `patterns`, with the list's own samples in it.
    pub fn assign(&self, patterns: &[Pattern]) -> Vec<Bin> {
        let mut start = 0;
        let mut next: Vec<usize> = Vec::with_capacity(self.groups.len());
        for group in &self.groups {
            next.push(start);
            start += group.count as usize;
        }
        let mut bins = Vec::with_capacity(Pattern::total(patterns) as usize);
        for pattern in patterns {
            let size = pattern.holds.iter().map(|&(_, times)| times as usize).sum();
            for _ in 0..pattern.bins {
                let mut bin = Vec::with_capacity(size);
                for &(group, times) in &pattern.holds {
                    let next = &mut next[group as usize];
                    for _ in 0..times {
                        bin.push(self.places[*next]);
                        *next += 1;
                    }
                }
                bins.push(bin);
            }
        }
        bins
    }
}
