//! How a micro-batch's tokens are dealt to its context-parallel shards, and the attention that each then has.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dynamic_groups;
use crate::cluster::{CpLayout, Mesh};
use crate::cost::{Document, RowRule, WorkUnit};
use crate::count::Count;
use crate::lengths::Sample;
use crate::model::Mask;

/// What one context-parallel shard holds of a micro-batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shard {
    /// With its padding.
    pub tokens: u64,
    /// Those of its tokens that are in no sequence.
    pub padding: u64,
    /// The query-key pairs that it computes in one layer. Under Ulysses that is all of them, for its
    /// share of the heads. Where layers differ, it is for the kind that has the most.
    pub pairs: Count,
    /// With dynamic groups, the place of its group. Otherwise 0.
    pub group: u32,
}

/// Cuts one job's micro-batches into shards.
#[derive(Clone, Debug)]
pub(crate) struct Sharder {
    layout: CpLayout,
    degree: u32,
    capacity: u32,
    rule: RowRule,
}

/// Some sequences, dealt to the shards that share them.
pub(crate) struct Sharded {
    pub(crate) samples: Vec<Sample>,
    pub(crate) degree: u64,
    /// On each shard, padding included.
    pub(crate) tokens: u64,
    /// The tokens of each shard that are no padding.
    real: Vec<u64>,
    pieces: Vec<Piece>,
    splits_heads: bool,
    rule: RowRule,
}

/// Tokens of one document that one shard holds.
struct Piece {
    shard: usize,
    positions: Range<u64>,
}

impl Sharder {
    pub(crate) fn new(mesh: &Mesh, capacity: u32, rule: RowRule) -> Self {
        Self { layout: mesh.cp_layout, degree: mesh.cp, capacity, rule }
    }

    /// Whether the order of a bin's samples can change its busiest shard.
    pub(crate) fn depends_on_order(&self) -> bool {
        self.degree > 1 && matches!(self.layout, CpLayout::Contiguous | CpLayout::ZigzagRow)
    }

    /// The groups of shards that run `row`. Only dynamic groups make more than one.
    pub(crate) fn groups(&self, row: &[Sample]) -> Vec<Sharded> {
        if self.layout != CpLayout::Dynamic || self.degree == 1 || row.is_empty() {
            return vec![self.deal(row.to_vec(), self.degree)];
        }
        // The scheduler made this row, and makes the same groups of it again.
        let rooms: Vec<u32> = row.iter().map(|sample| sample.room()).collect();
        let groups = dynamic_groups(&rooms, self.degree, self.capacity / self.degree);
        let groups = groups.into_iter().flatten().flatten().map(|group| {
            self.deal(
                group.sequences.iter().map(|&place| row[place as usize]).collect(),
                group.degree,
            )
        });
        groups.collect()
    }

    /// The tokens of the fullest shard of `row`, with its padding.
    pub(crate) fn most_tokens(&self, row: &[Sample]) -> u64 {
        self.groups(row).iter().map(|group| group.tokens).max().unwrap_or(0)
    }

    /// Every shard of `row`, under whichever of `masks` has the most pairs.
    pub(crate) fn shards(&self, row: &[Sample], masks: &[Mask]) -> Vec<Shard> {
        let mask = self.widest(row, masks);
        let of_group = |(group, sharded): (u32, Sharded)| {
            let tokens = sharded.tokens;
            let pairs = mask.map_or(vec![0; sharded.real.len()], |mask| sharded.pairs(mask));
            let shards = pairs.into_iter().zip(sharded.real);
            shards.map(move |(pairs, real)| Shard {
                tokens,
                padding: tokens - real,
                pairs: pairs.into(),
                group,
            })
        };
        (0..).zip(self.groups(row)).flat_map(of_group).collect()
    }

    /// What a ring makes the slowest group of `row` wait for, in the pairs of [`Self::shards`].
    pub(crate) fn ring_pairs(&self, row: &[Sample], masks: &[Mask]) -> Option<u64> {
        let mask = self.widest(row, masks).filter(|_| self.layout != CpLayout::Ulysses)?;
        self.groups(row).iter().map(|group| group.ring_pairs(mask)).max()
    }

    fn widest(&self, row: &[Sample], masks: &[Mask]) -> Option<Mask> {
        masks.iter().copied().max_by_key(|&mask| self.rule.amount(WorkUnit::Pair(mask), row))
    }

    fn deal(&self, samples: Vec<Sample>, degree: u32) -> Sharded {
        // An empty filler does not run, so it is not padded.
        let documents = if samples.is_empty() { Vec::new() } else { self.rule.documents(&samples) };
        let mut sharded = Sharded {
            samples,
            degree: degree.into(),
            tokens: 0,
            real: vec![0; degree as usize],
            pieces: Vec::with_capacity(documents.len() + 2 * degree as usize),
            splits_heads: self.layout == CpLayout::Ulysses,
            rule: self.rule,
        };
        match self.layout {
            _ if degree == 1 => sharded.cut(&documents, 1),
            CpLayout::Contiguous | CpLayout::Ulysses => sharded.cut(&documents, 1),
            CpLayout::ZigzagRow => sharded.cut(&documents, 2),
            CpLayout::ZigzagDocument | CpLayout::Dynamic => {
                documents.chunks(1).for_each(|document| sharded.cut(document, 2));
            }
        }
        sharded
    }
}

impl Sharded {
    /// Pads `documents` as one run, and gives each shard so many equal parts of it: the second from the far end.
    fn cut(&mut self, documents: &[Document], parts_each: u64) {
        let tokens: u64 = documents.iter().map(|document| document.tokens).sum();
        let (size, mut at) = (tokens.div_ceil(parts_each * self.degree), 0);
        self.tokens += size * parts_each;
        for &Document { start, tokens, real } in documents {
            let mut from = 0;
            while from < tokens {
                let (part, to) = (at / size, tokens.min(from + size - at % size));
                let shard = part.min(2 * self.degree - 1 - part) as usize;
                self.real[shard] += to.min(real) - from.min(real);
                let positions = start + from..start + to;
                // Attention across a row joins its documents, which keeps a ring's pieces few.
                match self.pieces.last_mut() {
                    Some(last) if last.shard == shard && last.positions.end == positions.start => {
                        last.positions.end = positions.end;
                    }
                    _ => self.pieces.push(Piece { shard, positions }),
                }
                (at, from) = (at + to - from, to);
            }
        }
    }

    /// The pieces whose tokens can see each other, and their positions in all.
    fn spans(&self) -> impl Iterator<Item = (&[Piece], Range<u64>)> {
        let spans = self.pieces.chunk_by(|_, next| next.positions.start > 0);
        spans.map(|pieces| (pieces, 0..pieces[pieces.len() - 1].positions.end))
    }

    /// The pairs of all shards together.
    pub(crate) fn all_pairs(&self, mask: Mask) -> u64 {
        let pairs = self.rule.amount(WorkUnit::Pair(mask), &self.samples);
        if self.samples.is_empty() { 0 } else { pairs.get() as u64 }
    }

    /// The pairs of each shard.
    fn pairs(&self, mask: Mask) -> Vec<u64> {
        if self.splits_heads {
            return vec![self.all_pairs(mask); self.real.len()];
        }
        let mut pairs = vec![0; self.real.len()];
        for (pieces, keys) in self.spans() {
            for piece in pieces {
                pairs[piece.shard] += mask.pairs_between(&piece.positions, &keys);
            }
        }
        let beyond = self.beyond_text(mask);
        pairs.into_iter().map(|pairs| pairs + beyond).collect()
    }

    /// Each shard's even share of the further pairs that images and diffusion tokens have.
    fn beyond_text(&self, mask: Mask) -> u64 {
        if self.samples.iter().all(|sample| sample.is_text()) {
            return 0;
        }
        let text: u64 = self.spans().map(|(_, all)| mask.pairs_between(&all, &all)).sum();
        self.all_pairs(mask).saturating_sub(text) / self.degree
    }

    /// The pairs that a layer waits for, each with all its heads. A ring waits at every turn.
    pub(crate) fn waited_for(&self, mask: Mask, is_ring: bool) -> f64 {
        match is_ring {
            _ if self.splits_heads || self.degree == 1 => {
                self.all_pairs(mask) as f64 / self.degree as f64
            }
            true => self.ring_pairs(mask) as f64,
            false => self.pairs(mask).into_iter().max().unwrap_or(0) as f64,
        }
    }

    /// In turn i, shard r computes its queries against the keys of shard r − i. This adds up each turn's most.
    fn ring_pairs(&self, mask: Mask) -> u64 {
        let degree = self.real.len();
        let mut turns = vec![0; degree * degree];
        for (pieces, _) in self.spans() {
            for queries in pieces {
                for keys in pieces {
                    let turn = (queries.shard + degree - keys.shard) % degree;
                    turns[turn * degree + queries.shard] +=
                        mask.pairs_between(&queries.positions, &keys.positions);
                }
            }
        }
        let most = turns.chunks(degree).filter_map(|turn| turn.iter().max());
        most.sum::<u64>() + self.beyond_text(mask)
    }
}
