//! Qwen 2 and 3, dense and with experts.

use super::{EXPERT, Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::Mask;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, QkNorm, layer_masks, window_mask};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::{Layer, Mixer};
use crate::model::layout::closes;

const WINDOW: &[(&str, u64)] = &[("sliding_window", 4096), ("max_window_layers", 28)];

pub(super) const QWEN2: Family = Family {
    types: &["qwen2", "qwen2_vl", "qwen2_5_vl"],
    defaults: Defaults {
        sizes: &[&shape(4096, 32, 32, 151_936), &[(MLP, 22_016), (KV_HEADS, 32)], WINDOW],
        switched_on: &[],
    },
    build: |keys| dense(keys, Attention { qkv_bias: true, ..Attention::read(keys)? }),
};

pub(super) const QWEN3: Family = Family {
    types: &["qwen3", "qwen3_vl"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 32, 32, 151_936),
            &[(MLP, 22_016), (KV_HEADS, 32), ("head_dim", 128)],
            WINDOW,
        ],
        switched_on: &[],
    },
    build: |keys| dense(keys, qwen3_attention(keys)?),
};

pub(super) const QWEN2_MOE: Family = Family {
    types: &["qwen2_moe"],
    defaults: Defaults {
        sizes: &[
            &shape(2048, 24, 16, 151_936),
            &[(MLP, 5632), (KV_HEADS, 16), ("num_experts", 60), (TOP_K, 4), (EXPERT, 1408)],
            &[("shared_expert_intermediate_size", 5632)],
            WINDOW,
        ],
        switched_on: &["qkv_bias"],
    },
    build: |keys| {
        let attention = Attention { qkv_bias: keys.switch("qkv_bias")?, ..Attention::read(keys)? };
        let masks = masks(keys, |i, boundary| i < boundary && i.is_multiple_of(2))?;
        interleaved(keys, shared_and_routed(keys)?, |i| attention.masked(masks[i]).into())
    },
};

pub(super) const QWEN3_MOE: Family = Family {
    types: &["qwen3_moe", "qwen3_vl_moe"],
    defaults: Defaults {
        sizes: &[
            &shape(2048, 24, 32, 151_936),
            &[(MLP, 6144), (KV_HEADS, 4), ("num_experts", 128), (TOP_K, 8), (EXPERT, 768)],
            WINDOW,
        ],
        switched_on: &[],
    },
    build: |keys| {
        let attention = qwen3_attention(keys)?.masked(window(keys)?);
        interleaved(keys, routed(keys)?, |_| attention.into())
    },
};

pub(super) fn qwen3_attention(keys: &Keys) -> Result<Attention> {
    Ok(Attention::read(keys)?.biased(keys.switch("attention_bias")?).normed(QkNorm::OneHead))
}

fn dense(keys: &Keys, attention: Attention) -> Result<Architecture> {
    let (mlp, masks) = (Mlp::read(keys)?, masks(keys, |i, boundary| i >= boundary)?);
    Architecture::stack(keys, |i| Ok(Layer::dense(attention.masked(masks[i]), mlp)))
}

fn window(keys: &Keys) -> Result<Mask> {
    if keys.switch("use_sliding_window")? { window_mask(keys) } else { Ok(Mask::Causal) }
}

/// `slides` takes a layer's index and `max_window_layers`.
fn masks(keys: &Keys, slides: fn(u64, u64) -> bool) -> Result<Vec<Mask>> {
    let window = window(keys)?;
    layer_masks(keys, window, || {
        let boundary = if window == Mask::Causal { 0 } else { keys.count("max_window_layers")? };
        keys.each_layer(|i| slides(i as u64, boundary))
    })
}

fn routed(keys: &Keys) -> Result<Experts> {
    Experts::read(keys, "num_experts", Mlp::gated(keys.size(EXPERT)?))
}

pub(super) fn shared_and_routed(keys: &Keys) -> Result<Experts> {
    let experts = routed(keys)?.sharing(keys.size_from("shared_expert_intermediate_size", 0)?);
    Ok(Experts { shared_gate: true, ..experts })
}

/// Experts in every `decoder_sparse_step`-th layer that is not among `mlp_only_layers`.
pub(super) fn interleaved(
    keys: &Keys,
    experts: Experts,
    mixer: impl Fn(usize) -> Mixer,
) -> Result<Architecture> {
    let period = keys.size_or("decoder_sparse_step", 1)?;
    let dense = keys.numbered("mlp_only_layers")?;
    Architecture::stack(keys, |i| {
        if closes(i, period) && dense.as_ref().is_none_or(|dense| !dense[i]) {
            Ok(Layer::sparse(mixer(i), experts))
        } else {
            Ok(Layer::dense(mixer(i), Mlp::read(keys)?))
        }
    })
}
