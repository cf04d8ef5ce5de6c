//! Multi-head attention, with or without grouped keys and values.

use super::keys::Keys;
use super::layout::PerLayer;
use super::operation::{Cache, Norm, NormCode, Operation, Product, Scores, Source};
use super::{Component, LoraTarget, Mask};
use crate::error::{Error, Field, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Attention {
    pub(crate) heads: u64,
    pub(crate) kv_heads: u64,
    pub(crate) head_dim: u64,
    pub(crate) value_dim: u64,
    pub(crate) mask: Mask,
    pub(super) qkv_bias: bool,
    pub(super) output_bias: bool,
    pub(super) qk_norm: QkNorm,
    /// The query projection also yields a gate on the output, and so is twice as wide.
    pub(super) output_gate: bool,
    /// One learned logit for each head.
    pub(super) sinks: bool,
    pub(super) keys_and_values: KeysAndValues,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum QkNorm {
    None,
    /// One set of weights serves every head.
    OneHead,
    AllHeads,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum KeysAndValues {
    Projected,
    KeysAsValues,
    FromEarlierLayer,
}

impl Attention {
    /// Causal and unbiased, with the config's key-value heads and head size.
    pub(super) fn read(keys: &Keys) -> Result<Self> {
        let heads = keys.size("num_attention_heads")?;
        let kv_heads = keys.optional_size("num_key_value_heads")?.unwrap_or(heads);
        let head_dim = keys.optional_size("head_dim")?.map_or_else(|| even_share(keys), Ok)?;
        Self::new(heads, head_dim).grouped("num_key_value_heads", kv_heads)
    }

    /// Causal and unbiased, with heads that divide the hidden size and have their own keys.
    pub(super) fn read_classic(keys: &Keys) -> Result<Self> {
        Ok(Self::new(keys.size("num_attention_heads")?, even_share(keys)?))
    }

    fn new(heads: u64, head_dim: u64) -> Self {
        Self {
            heads,
            kv_heads: heads,
            head_dim,
            value_dim: head_dim,
            mask: Mask::Causal,
            qkv_bias: false,
            output_bias: false,
            qk_norm: QkNorm::None,
            output_gate: false,
            sinks: false,
            keys_and_values: KeysAndValues::Projected,
        }
    }

    /// With `kv_heads`, which the config gave at `key`.
    pub(super) fn grouped(self, key: &str, kv_heads: u64) -> Result<Self> {
        if !self.heads.is_multiple_of(kv_heads) {
            return Err(Error::new(
                Field::Model,
                format!(
                    "{key} is {kv_heads}, which does not divide the {} of num_attention_heads.",
                    self.heads
                ),
                "Each key-value head must serve equally many query heads.",
            ));
        }
        Ok(Self { kv_heads, ..self })
    }

    pub(super) fn biased(self, biased: bool) -> Self {
        Self { qkv_bias: biased, output_bias: biased, ..self }
    }

    pub(super) fn normed(self, qk_norm: QkNorm) -> Self {
        Self { qk_norm, ..self }
    }

    pub(super) fn masked(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    pub(super) fn operations(&self, hidden: u64, code: NormCode) -> Vec<Operation> {
        let projection = |name, inputs, outputs, target| {
            Product::new(name, Component::AttentionProjections, inputs, outputs).adapted_by(target)
        };
        let input = |name, outputs, target| {
            let product = projection(name, hidden, outputs, target).biased(self.qkv_bias);
            Operation::from(product.reading(Source::MixerInput))
        };
        let norm = |heads| match self.qk_norm {
            QkNorm::None => None,
            QkNorm::OneHead => Some(Norm { runs: heads, code, ..Norm::rms(self.head_dim) }.into()),
            QkNorm::AllHeads => {
                Some(Operation::from(Norm { code, ..Norm::rms(heads * self.head_dim) }))
            }
        };
        let queries = self.heads * self.head_dim * if self.output_gate { 2 } else { 1 };
        let mut operations = vec![input("Query projection", queries, &[LoraTarget::Q])];
        operations.extend(norm(self.heads));
        if self.keys_and_values != KeysAndValues::FromEarlierLayer {
            operations.push(input(
                "Key projection",
                self.kv_heads * self.head_dim,
                &[LoraTarget::K],
            ));
            operations.extend(norm(self.kv_heads));
        }
        if self.keys_and_values == KeysAndValues::Projected {
            operations.push(input(
                "Value projection",
                self.kv_heads * self.value_dim,
                &[LoraTarget::V],
            ));
        }
        let values = self.heads * self.value_dim;
        let output = projection("Output projection", values, hidden, &[LoraTarget::O]);
        let source = if self.output_gate { Source::Own } else { Source::Scores };
        operations.push(output.biased(self.output_bias).reading(source).into());
        operations.extend(self.output_gate.then_some(Operation::Saved(2 * values)));
        operations.extend(self.sinks.then(|| Operation::elementwise(self.heads)));
        operations.push(Operation::Scores(Scores {
            name: "Scores and values",
            heads: self.heads,
            key_width: self.head_dim,
            value_width: self.value_dim,
            mask: self.mask,
            cache: match self.keys_and_values {
                KeysAndValues::FromEarlierLayer => Cache::EarlierHeads(self.kv_heads),
                _ => Cache::Heads(self.kv_heads),
            },
        }));
        operations
    }

    /// `GQA 32/8`.
    pub(super) fn describe(&self) -> String {
        match self.kv_heads {
            kv_heads if kv_heads == self.heads => format!("MHA {kv_heads}"),
            1 => format!("MQA {}", self.heads),
            kv_heads => format!("GQA {}/{kv_heads}", self.heads),
        }
    }
}

fn even_share(keys: &Keys) -> Result<u64> {
    let (hidden, heads) = (keys.size("hidden_size")?, keys.size("num_attention_heads")?);
    if heads > hidden {
        return Err(Error::new(
            Field::Model,
            format!("num_attention_heads is {heads}, above the hidden_size of {hidden}."),
            "That leaves a head no width: check both keys.",
        ));
    }
    Ok(hidden / heads)
}

/// The mask of every layer, where a window applies to all or none.
pub(super) fn window_mask(keys: &Keys) -> Result<Mask> {
    Ok(keys.optional_size("sliding_window")?.map_or(Mask::Causal, Mask::Sliding))
}

/// Each layer's mask: `window` on those that `layer_types` lists as sliding, or else on those of
/// the family's pattern.
pub(super) fn layer_masks(
    keys: &Keys,
    window: Mask,
    pattern: impl FnOnce() -> Result<PerLayer>,
) -> Result<Vec<Mask>> {
    let sliding =
        keys.listed_or("layer_types", ["sliding_attention", "full_attention"], pattern)?;
    Ok(sliding.into_iter().map(|slides| if slides { window } else { Mask::Causal }).collect())
}
