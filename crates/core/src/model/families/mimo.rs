//! MiMo-V2-Flash: values narrower than keys, and local layers with more key-value heads.

use super::{EXPERT, Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::Mask;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, layer_masks, window_mask};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::layout::closes;

pub(super) const MIMO_V2_FLASH: Family = Family {
    types: &["mimo_v2_flash"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 48, 64, 152_576),
            &[(MLP, 16_384), (KV_HEADS, 4), ("head_dim", 192), ("v_head_dim", 128)],
            &[("sliding_window", 129), ("n_routed_experts", 256), (TOP_K, 8), (EXPERT, 2048)],
        ],
        switched_on: &[],
    },
    build,
};

fn build(keys: &Keys) -> Result<Architecture> {
    let global = Attention {
        value_dim: keys.size("v_head_dim")?,
        qkv_bias: keys.switch("attention_bias")?,
        ..Attention::read(keys)?
    };
    let local = Attention { kv_heads: 2 * global.kv_heads, sinks: true, ..global };
    // This key leaves out the query itself, which every other window includes.
    let window = match keys.optional_size("sliding_window_size")? {
        Some(earlier) => Mask::Sliding(earlier + 1),
        None => window_mask(keys)?,
    };
    let masks = layer_masks(keys, window, || keys.each_layer(|i| i > 0 && !closes(i, 6)))?;
    let sparse =
        keys.listed_or("mlp_layer_types", ["sparse", "dense"], || keys.each_layer(|i| i > 0))?;
    let experts = Experts::read(keys, "n_routed_experts", Mlp::gated(keys.size(EXPERT)?))?;
    let mlp = Mlp::read(keys)?;
    Architecture::stack(keys, |i| {
        let attention = if masks[i] == Mask::Causal { global } else { local.masked(masks[i]) };
        Ok(if sparse[i] { Layer::sparse(attention, experts) } else { Layer::dense(attention, mlp) })
    })
}
