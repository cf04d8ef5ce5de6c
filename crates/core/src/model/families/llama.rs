//! The baseline, and families that differ from it only in masks and norms.

use super::{Family, KV_HEADS, MLP, TIED, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, layer_masks, window_mask};
use crate::model::feed_forward::Mlp;
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::layout::PerLayer;

pub(super) const LLAMA: Family = Family {
    types: &["llama", "granite", "llava"],
    defaults: Defaults {
        sizes: &[&shape(4096, 32, 32, 32_000), &[(MLP, 11_008)]],
        switched_on: &[],
    },
    build: |keys| {
        let (attention, mlp) = baseline(keys)?;
        Architecture::uniform(keys, Layer::dense(attention, mlp))
    },
};

pub(super) const COHERE2: Family = Family {
    types: &["cohere2"],
    defaults: Defaults {
        sizes: &[&shape(8192, 40, 64, 256_000), &[(MLP, 22_528), ("sliding_window", 4096)]],
        switched_on: &[TIED],
    },
    build: |keys| {
        let attention = Attention::read_classic(keys)?.biased(keys.switch("attention_bias")?);
        let kv_heads = keys.optional_size(KV_HEADS)?.unwrap_or(attention.heads);
        let (attention, mlp) = (attention.grouped(KV_HEADS, kv_heads)?, Mlp::read(keys)?);
        let pattern = || keys.all_but_every("sliding_window_pattern", 4);
        let masks = layer_masks(keys, window_mask(keys)?, pattern)?;
        Architecture::stack(keys, |i| {
            Ok(Layer::dense(attention.masked(masks[i]), mlp).with_norms(1))
        })
    },
};

pub(super) const SMOLLM3: Family = Family {
    types: &["smollm3"],
    defaults: Defaults {
        sizes: &[&shape(2048, 36, 16, 128_256), &[(MLP, 11_008), (KV_HEADS, 4)]],
        switched_on: &[TIED],
    },
    build: |keys| {
        let (attention, mlp) = baseline(keys)?;
        let masks = layer_masks(keys, window_mask(keys)?, || {
            let slides = keys.switch("use_sliding_window")?;
            Ok(rotary_layers(keys)?.into_iter().map(|rotary| slides && !rotary).collect())
        })?;
        Architecture::stack(keys, |i| Ok(Layer::dense(attention.masked(masks[i]), mlp)))
    },
};

fn baseline(keys: &Keys) -> Result<(Attention, Mlp)> {
    let (attention, mlp) = (Attention::read(keys)?, Mlp::read(keys)?);
    Ok((attention.biased(keys.switch("attention_bias")?), mlp.biased(keys.switch("mlp_bias")?)))
}

/// Despite its name, a 1 in `no_rope_layers` marks a layer that has rotary embedding.
pub(super) fn rotary_layers(keys: &Keys) -> Result<PerLayer> {
    let pattern = || keys.all_but_every("no_rope_layer_interval", 4);
    match keys.layout("no_rope_layers")? {
        Some(serde_json::Value::Array(list)) if list.is_empty() => pattern(),
        _ => keys.listed_or("no_rope_layers", [1, 0], pattern),
    }
}
