//! gpt-oss: biased experts, attention sinks, and a short window on every other layer.

use super::{Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, layer_masks, window_mask};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::layout::closes;

pub(super) const GPT_OSS: Family = Family {
    types: &["gpt_oss"],
    defaults: Defaults {
        sizes: &[
            &shape(2880, 36, 64, 201_088),
            &[(MLP, 2880), (KV_HEADS, 8), ("head_dim", 64), ("sliding_window", 128)],
            &[("num_local_experts", 128), (TOP_K, 4)],
        ],
        switched_on: &["attention_bias"],
    },
    build,
};

fn build(keys: &Keys) -> Result<Architecture> {
    let attention = Attention::read(keys)?.biased(keys.switch("attention_bias")?);
    let attention = Attention { sinks: true, ..attention };
    let masks = layer_masks(keys, window_mask(keys)?, || keys.each_layer(|i| !closes(i, 2)))?;
    let mut expert = Mlp::read(keys)?.biased(true);
    // Its activation clamps, shifts and multiplies in steps of their own.
    expert.intermediates = 4;
    let experts = Experts::read(keys, "num_local_experts", expert)?;
    let experts = Experts { router_bias: true, ..experts };
    let layer = |i: usize| Ok(Layer::sparse(attention.masked(masks[i]), experts));
    Ok(Architecture::stack(keys, layer)?.with_float32_norms())
}
