//! All that figures for a whole input need of a table, with equal rows counted together.

use std::collections::BTreeMap;

use super::{Sample, SampleCount, Table};
use crate::count::Count;

#[derive(Debug)]
pub(crate) struct TableSummary {
    /// Each length above 0, ascending.
    pub(crate) lengths: Vec<LengthCount>,
    /// Each distinct sample of a multimodal table. Empty for text, where `lengths` says it all.
    multimodal: Vec<SampleCount>,
    /// Those with at least one token.
    pub(crate) sequences: u64,
    pub(super) empty_rows: u64,
    /// None if there is no such column.
    pub(super) prompt_tokens: Option<Count>,
    /// The largest value in the `length` column, even if its count is 0.
    pub(crate) longest_row: u32,
    /// The largest value in the `cost` column, if there is one.
    pub(crate) highest_cost: Option<f64>,
}

/// So many sequences of one length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LengthCount {
    pub(crate) tokens: u32,
    pub(crate) count: u64,
}

impl TableSummary {
    pub(super) fn of(table: &Table) -> Self {
        let longest_row = table.length.iter().copied().max().unwrap_or(0);
        let mut lengths = distinct_lengths(table, longest_row);
        let empty_rows = lengths.first().filter(|one| one.tokens == 0).map_or(0, |one| one.count);
        lengths.retain(|one| one.tokens > 0 && one.count > 0);
        let prompts = table.prompt.iter().enumerate();
        let prompts = prompts.map(|(row, &prompt)| Count::from(prompt) * table.times(row));
        Self {
            sequences: lengths.iter().map(|one| one.count).sum(),
            lengths,
            multimodal: if table.is_multimodal() { distinct_samples(table) } else { Vec::new() },
            empty_rows,
            prompt_tokens: (!table.prompt.is_empty()).then(|| prompts.sum()),
            longest_row,
            highest_cost: table.cost.iter().copied().reduce(f64::max),
        }
    }

    /// Each distinct sample, without the user's own cost, in which equal samples can differ.
    pub(crate) fn samples(&self) -> impl Iterator<Item = SampleCount> + Clone {
        let text = if self.multimodal.is_empty() { &self.lengths[..] } else { &[] };
        let text = text
            .iter()
            .map(|one| SampleCount { sample: Sample::text(one.tokens), count: one.count });
        text.chain(self.multimodal.iter().copied())
    }
}

/// Ascending. It may hold the length 0, and counts of 0.
fn distinct_lengths(table: &Table, longest: u32) -> Vec<LengthCount> {
    // A counter for every length is much faster than a sort, where it takes no more room.
    if (longest as usize) < table.length.len() {
        let mut counts = vec![0; longest as usize + 1];
        for (row, &tokens) in table.length.iter().enumerate() {
            counts[tokens as usize] += table.times(row);
        }
        let counts = counts.into_iter().zip(0..).filter(|&(count, _)| count > 0);
        return counts.map(|(count, tokens)| LengthCount { tokens, count }).collect();
    }
    let mut sorted = table.length.clone();
    sorted.sort_unstable();
    let runs = sorted.chunk_by(|one, other| one == other);
    let mut lengths: Vec<_> =
        runs.map(|run| LengthCount { tokens: run[0], count: run.len() as u64 }).collect();
    if table.has_counts() {
        lengths.iter_mut().for_each(|one| one.count = 0);
        for (&tokens, &count) in table.length.iter().zip(&table.count) {
            let place = lengths.partition_point(|one| one.tokens < tokens);
            lengths[place].count += count;
        }
    }
    lengths
}

fn distinct_samples(table: &Table) -> Vec<SampleCount> {
    let mut counts = BTreeMap::new();
    for SampleCount { sample, count } in table.samples() {
        *counts.entry((sample.tokens, sample.diffusion, sample.image_pairs)).or_default() += count;
    }
    let one = |((tokens, diffusion, image_pairs), count)| SampleCount {
        sample: Sample { diffusion, image_pairs, ..Sample::text(tokens) },
        count,
    };
    counts.into_iter().map(one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(length: &[u32], count: &[u64]) -> (Vec<(u32, u64)>, u64) {
        let summary = TableSummary::of(&Table {
            length: length.into(),
            count: count.into(),
            ..Table::default()
        });
        (summary.lengths.iter().map(|one| (one.tokens, one.count)).collect(), summary.empty_rows)
    }

    #[test]
    fn equal_lengths_are_counted_together_whether_short_or_long() {
        for long in [3, 9000] {
            let rows = [long, 0, 1, long, 2, 0];
            assert_eq!(lengths(&rows, &[]), (vec![(1, 1), (2, 1), (long, 2)], 2));
            assert_eq!(lengths(&rows, &[5, 4, 0, 6, 7, 9]), (vec![(2, 7), (long, 11)], 13));
        }
    }

    #[test]
    fn samples_of_one_length_stay_apart_if_their_diffusion_tokens_differ() {
        let table = Table { length: vec![8, 8, 8], diffusion: vec![4, 0, 4], ..Table::default() };
        let samples: Vec<_> = TableSummary::of(&table)
            .samples()
            .map(|one| (one.sample.diffusion, one.count))
            .collect();
        assert_eq!(samples, [(0, 1), (4, 2)]);
    }
}
