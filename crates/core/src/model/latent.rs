//! Multi-head latent attention, in the expanded form that training uses.

use super::keys::Keys;
use super::operation::{Cache, Norm, Operation, Product, Scores, Source};
use super::{Component, LoraTarget, Mask};
use crate::error::{Error, Field, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Latent {
    pub(crate) heads: u64,
    /// None for a plain query projection.
    pub(crate) query_rank: Option<u64>,
    pub(crate) kv_rank: u64,
    nope_dim: u64,
    rope_dim: u64,
    pub(crate) value_dim: u64,
    biased: bool,
    pub(super) mask: Mask,
    pub(super) indexer: Option<Indexer>,
}

/// Picks the keys that a sparse layer attends to, by scoring every earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Indexer {
    pub(super) heads: u64,
    pub(super) head_dim: u64,
    pub(super) query_rank: u64,
}

impl Latent {
    pub(super) fn read(keys: &Keys) -> Result<Self> {
        let dim = |key| keys.size_from(key, 0);
        let latent = Self {
            heads: keys.size("num_attention_heads")?,
            query_rank: keys.optional_size("q_lora_rank")?,
            kv_rank: keys.size("kv_lora_rank")?,
            nope_dim: dim("qk_nope_head_dim")?,
            rope_dim: dim("qk_rope_head_dim")?,
            value_dim: keys.size("v_head_dim")?,
            biased: keys.switch("attention_bias")?,
            mask: Mask::Causal,
            indexer: None,
        };
        if latent.query_dim() == 0 {
            return Err(Error::new(
                Field::Model,
                "qk_nope_head_dim and qk_rope_head_dim are both 0.",
                "A query needs some width: check both keys.",
            ));
        }
        Ok(latent)
    }

    pub(super) fn sparse(self, mask: Mask, indexer: Option<Indexer>) -> Self {
        Self { mask, indexer, ..self }
    }

    pub(crate) fn query_dim(&self) -> u64 {
        self.nope_dim + self.rope_dim
    }

    pub(super) fn operations(&self, hidden: u64) -> Vec<Operation> {
        const Q: &[LoraTarget] = &[LoraTarget::Q];
        const KV: &[LoraTarget] = &[LoraTarget::K, LoraTarget::V];
        let queries = self.heads * self.query_dim();
        let mut operations = match self.query_rank {
            None => vec![first("Query projection", hidden, queries).adapted_by(Q).into()],
            Some(rank) => vec![
                first("Query down", hidden, rank).biased(self.biased).adapted_by(Q).into(),
                Norm::rms(rank).into(),
                projection("Query up", rank, queries).adapted_by(Q).into(),
            ],
        };
        let expanded = self.heads * (self.nope_dim + self.value_dim);
        let down = first("Key-value down", hidden, self.kv_rank + self.rope_dim);
        let output = projection("Output projection", self.heads * self.value_dim, hidden);
        operations.extend([
            down.biased(self.biased).adapted_by(KV).into(),
            Norm::rms(self.kv_rank).into(),
            projection("Key-value up", self.kv_rank, expanded).adapted_by(KV).into(),
            output.biased(self.biased).adapted_by(&[LoraTarget::O]).reading(Source::Scores).into(),
            // The values are a view, which keeps the keys beside them alive.
            Operation::Saved(self.heads * self.nope_dim),
            Operation::Scores(Scores {
                name: "Scores and values",
                heads: self.heads,
                key_width: self.query_dim(),
                value_width: self.value_dim,
                mask: self.mask,
                cache: Cache::Latent(self.kv_rank + self.rope_dim),
            }),
        ]);
        operations.extend(self.indexer.iter().flat_map(|indexer| indexer.operations(hidden)));
        operations
    }
}

impl Indexer {
    fn operations(&self, hidden: u64) -> [Operation; 5] {
        let (heads, width) = (self.heads, self.head_dim);
        [
            projection("Indexer queries", self.query_rank, heads * width).into(),
            first("Indexer keys", hidden, width).into(),
            first("Indexer head weights", hidden, heads).into(),
            Norm::biased(width).into(),
            Operation::Scores(Scores {
                name: "Indexer scores",
                heads,
                key_width: width,
                value_width: 0,
                mask: Mask::Causal,
                cache: Cache::Heads(1),
            }),
        ]
    }
}

fn projection(name: &'static str, inputs: u64, outputs: u64) -> Product {
    Product::new(name, Component::AttentionProjections, inputs, outputs)
}

/// A projection of the layer's input.
fn first(name: &'static str, hidden: u64, outputs: u64) -> Product {
    projection(name, hidden, outputs).reading(Source::MixerInput)
}
