//! Falcon: attention and MLP side by side, with one key-value head or a few.

use super::gpt;
use super::{Family, TIED, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::Attention;
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;

pub(super) const FALCON: Family = Family {
    types: &["falcon"],
    defaults: Defaults {
        sizes: &[&shape(4544, 32, 71, 65_024)],
        switched_on: &[TIED, "multi_query", "parallel_attn"],
    },
    build,
};

fn build(keys: &Keys) -> Result<Architecture> {
    let biased = keys.switch("bias")?;
    let attention = Attention::read_classic(keys)?.biased(biased);
    let newer = keys.switch("new_decoder_architecture")?;
    let kv_heads = if newer {
        keys.optional_size("num_kv_heads")?
    } else {
        keys.switch("multi_query")?.then_some(1)
    };
    let attention = attention.grouped("num_kv_heads", kv_heads.unwrap_or(attention.heads))?;
    let two_norms = !keys.switch("parallel_attn")?
        || keys.optional_size("num_ln_in_parallel_attn")?.map_or(newer, |norms| norms == 2);
    let layer = Layer::dense(attention, gpt::mlp(keys)?.biased(biased));
    let model = Architecture::uniform(keys, layer.with_norms(if two_norms { 2 } else { 1 }))?;
    Ok(model.with_layer_norms())
}
