//! Llama 4: chunked attention, and experts beside one shared expert.

use super::llama::rotary_layers;
use super::{Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::Mask;
use crate::model::architecture::Architecture;
use crate::model::attention::Attention;
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::layout::closes;

pub(super) const LLAMA4: Family = Family {
    types: &["llama4"],
    defaults: Defaults {
        sizes: &[
            &shape(5120, 48, 40, 202_048),
            &[(MLP, 8192), ("intermediate_size_mlp", 16_384), (KV_HEADS, 8), ("head_dim", 128)],
            &[("num_local_experts", 16), (TOP_K, 1), ("attention_chunk_size", 8192)],
        ],
        switched_on: &[],
    },
    build,
};

fn build(keys: &Keys) -> Result<Architecture> {
    let attention = Attention::read(keys)?.biased(keys.switch("attention_bias")?);
    let chunk = keys.optional_size("attention_chunk_size")?.map_or(Mask::Causal, Mask::Chunked);
    let kinds = ["chunked_attention", "full_attention"];
    let chunked = keys.listed_or("layer_types", kinds, || rotary_layers(keys))?;
    let sparse = match keys.numbered("moe_layers")? {
        Some(listed) => listed,
        None => {
            let period = keys.size_or("interleave_moe_layer_step", 1)?;
            keys.each_layer(|i| closes(i, period))?
        }
    };
    let expert = Mlp::read(keys)?;
    let experts = Experts::read(keys, "num_local_experts", expert)?.sharing(expert.width);
    let mlp = Mlp::gated(keys.size("intermediate_size_mlp")?);
    Architecture::stack(keys, |i| {
        let attention = if chunked[i] { attention.masked(chunk) } else { attention };
        Ok(if sparse[i] { Layer::sparse(attention, experts) } else { Layer::dense(attention, mlp) })
    })
}
