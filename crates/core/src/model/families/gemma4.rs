//! Gemma 4: wider global layers, shared keys and values, and an embedding for each layer.

use super::gemma;
use super::{EXPERT, Family, KV_HEADS, TIED, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, KeysAndValues, QkNorm, layer_masks, window_mask};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys, wrong};
use crate::model::layer::Layer;
use crate::model::layout::closes;
use crate::model::operation::{Norm, Operation, Product};
use crate::model::{Component, Mask};

pub(super) const GEMMA4: Family = Family {
    types: &["gemma4"],
    defaults: Defaults {
        sizes: &[
            &shape(2304, 30, 8, 262_144),
            &[("sliding_window", 512), ("global_head_dim", 512)],
            &[("hidden_size_per_layer_input", 256), ("vocab_size_per_layer_input", 262_144)],
            gemma::SIZES,
        ],
        switched_on: &[TIED],
    },
    build,
};

fn build(keys: &Keys) -> Result<Architecture> {
    let (hidden, depth) = (keys.size("hidden_size")?, keys.depth()?);
    let local = gemma::attention(keys)?.normed(QkNorm::OneHead);
    let masks = layer_masks(keys, window_mask(keys)?, || keys.each_layer(|i| !closes(i, 6)))?;
    let global = global_attention(keys, local)?;
    let first_sharing = (depth as u64).saturating_sub(keys.count("num_kv_shared_layers")?);
    let (mlp, double_wide) = (Mlp::read(keys)?, keys.switch("use_double_wide_mlp")?);
    let experts = if keys.switch("enable_moe_block")? {
        let expert = Mlp::gated(keys.size(EXPERT)?);
        Some(Experts::routed(keys, ["num_experts", "top_k_experts"], expert)?)
    } else {
        None
    };
    let input = keys.count("hidden_size_per_layer_input")?;
    let side = |name, inputs, outputs| Product::new(name, Component::Other, inputs, outputs);

    let model = Architecture::stack(keys, |i| {
        let is_global = masks[i] == Mask::Causal || i + 1 == depth;
        let mut attention = if is_global { global } else { local.masked(masks[i]) };
        let shares = i as u64 >= first_sharing;
        if shares {
            attention.keys_and_values = KeysAndValues::FromEarlierLayer;
        }
        let mlp = if shares && double_wide { Mlp::gated(2 * mlp.width) } else { mlp };
        let mut layer = Layer { experts, ..Layer::dense(attention, mlp).with_norms(4) };
        if let Some(experts) = experts {
            layer.extras.push(Operation::elementwise(4 * hidden + experts.count));
        }
        if input > 0 {
            layer.norms += 1;
            layer.extras.push(side("Layer input gate", hidden, input).into());
            layer.extras.push(side("Layer input projection", input, hidden).into());
        }
        Ok(layer)
    })?
    .with_float32_norms();
    if input == 0 {
        return Ok(model);
    }
    let (rows, width) = (keys.size("vocab_size_per_layer_input")?, depth as u64 * input);
    Ok(model
        .before_layers(Operation::lookup("Layer inputs", rows, width))
        .before_layers(side("Layer inputs' projection", hidden, width))
        .before_layers(Norm { runs: depth as u64, ..Norm::rms(input) }))
}

fn global_attention(keys: &Keys, local: Attention) -> Result<Attention> {
    const GLOBAL_KV_HEADS: &str = "num_global_key_value_heads";
    let keys_as_values = keys.switch("attention_k_eq_v")?;
    let (head_dim, kv_heads) = match saved_overrides(keys)? {
        Some(Overrides { head_dim, kv_heads }) => (head_dim.unwrap_or(local.head_dim), kv_heads),
        None if keys_as_values => {
            (keys.size("global_head_dim")?, keys.optional_size(GLOBAL_KV_HEADS)?)
        }
        None => (keys.size("global_head_dim")?, None),
    };
    let keys_and_values =
        if keys_as_values { KeysAndValues::KeysAsValues } else { KeysAndValues::Projected };
    Attention { head_dim, value_dim: head_dim, keys_and_values, ..local }
        .grouped(GLOBAL_KV_HEADS, kv_heads.unwrap_or(local.kv_heads))
}

#[derive(Default)]
struct Overrides {
    head_dim: Option<u64>,
    kv_heads: Option<u64>,
}

/// transformers saves the global layers' head size and key-value heads under each one's number.
fn saved_overrides(keys: &Keys) -> Result<Option<Overrides>> {
    const KEY: &str = "per_layer_config";
    let Some(saved) = keys.layout(KEY)? else { return Ok(None) };
    let refuse = || wrong(KEY, &saved, "the same sizes for each full-attention layer");
    let mut layers = saved.as_object().ok_or_else(refuse)?.values();
    let Some(first) = layers.next() else { return Ok(Some(Overrides::default())) };
    let sizes = first.as_object().filter(|_| layers.all(|other| other == first));
    let sizes = Keys::new(sizes.ok_or_else(refuse)?, Defaults::NONE);
    Ok(Some(Overrides {
        head_dim: sizes.optional_size("head_dim")?,
        kv_heads: sizes.optional_size(KV_HEADS)?,
    }))
}
