//! Mistral and Phi: one window for every layer, with or without experts.

use super::{Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, layer_masks, window_mask};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::operation::Operation;

pub(super) const MISTRAL: Family = Family {
    types: &["mistral", "mistral3"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 32, 32, 32_000),
            &[(MLP, 14_336), (KV_HEADS, 8), ("sliding_window", 4096)],
        ],
        switched_on: &[],
    },
    build: |keys| {
        let (attention, mlp) = (Attention::read(keys)?, Mlp::read(keys)?);
        let masks = layer_masks(keys, window_mask(keys)?, || keys.each_layer(|_| true))?;
        Architecture::stack(keys, |i| Ok(Layer::dense(attention.masked(masks[i]), mlp)))
    },
};

pub(super) const MIXTRAL: Family = Family {
    types: &["mixtral"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 32, 32, 32_000),
            &[(MLP, 14_336), (KV_HEADS, 8), ("num_local_experts", 8), (TOP_K, 2)],
        ],
        switched_on: &[],
    },
    build: |keys| all_sparse(keys, windowed(keys)?),
};

pub(super) const PHI3: Family = Family {
    types: &["phi3"],
    defaults: Defaults { sizes: &[&shape(3072, 32, 32, 32_064), &[(MLP, 8192)]], switched_on: &[] },
    build: |keys| {
        let attention = windowed(keys)?;
        // Its values are a view that keeps queries and keys alive.
        let others = (attention.heads + attention.kv_heads) * attention.head_dim;
        Architecture::uniform(keys, Layer::dense(attention, Mlp::read(keys)?).saving(others))
    },
};

pub(super) const PHIMOE: Family = Family {
    types: &["phimoe"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 32, 32, 32_064),
            &[(MLP, 6400), (KV_HEADS, 8), ("num_local_experts", 16), (TOP_K, 2)],
        ],
        switched_on: &[],
    },
    build: |keys| {
        let model = all_sparse(keys, windowed(keys)?.biased(keys.switch("attention_bias")?))?;
        let head_bias = if keys.switch("lm_head_bias")? { model.vocabulary } else { 0 };
        Ok(model.with_layer_norms().after_layers(Operation::elementwise(head_bias)))
    },
};

fn windowed(keys: &Keys) -> Result<Attention> {
    Ok(Attention::read(keys)?.masked(window_mask(keys)?))
}

/// Experts of `intermediate_size` in every layer.
pub(super) fn all_sparse(keys: &Keys, attention: Attention) -> Result<Architecture> {
    let experts = Experts::read(keys, "num_local_experts", Mlp::read(keys)?)?;
    Architecture::uniform(keys, Layer::sparse(attention, experts))
}
