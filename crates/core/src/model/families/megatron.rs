//! Megatron-LM's GPT, in which every choice is a switch. Its arguments are translated to these keys.

use super::{EXPERT, Family, MLP};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, QkNorm};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys};
use crate::model::latent::Latent;
use crate::model::layer::{Layer, Mixer};
use crate::model::operation::Operation;

pub(super) const MEGATRON: Family =
    Family { types: &["megatron"], defaults: Defaults::NONE, build };

fn build(keys: &Keys) -> Result<Architecture> {
    let (biased, is_rms) = (keys.switch("add_bias_linear")?, keys.switch("rms_norm")?);
    let kind = if keys.switch("gated_linear_unit")? { Mlp::gated } else { Mlp::plain };
    let mlp = |key| Ok(kind(keys.size(key)?).biased(biased));
    let mut extras = Vec::new();
    let mixer: Mixer = if keys.has("kv_lora_rank") {
        Latent::read(keys)?.into()
    } else {
        let attention = Attention::read(keys)?.biased(biased);
        let is_normed = keys.switch("qk_layernorm")?;
        // As LayerNorms, those two norms have biases.
        extras
            .extend((is_normed && !is_rms).then(|| Operation::elementwise(2 * attention.head_dim)));
        let qk_norm = if is_normed { QkNorm::OneHead } else { QkNorm::None };
        Attention { qkv_bias: keys.switch("add_qkv_bias")? || biased, qk_norm, ..attention }.into()
    };
    let sparse =
        keys.listed_or("mlp_layer_types", ["sparse", "dense"], || keys.each_layer(|_| false))?;
    let mut model = Architecture::stack(keys, |i| {
        let layer = if sparse[i] {
            let experts = Experts::read(keys, "num_experts", mlp(EXPERT)?)?
                .sharing(keys.count("shared_expert_intermediate_size")?);
            Layer::sparse(
                mixer,
                Experts { shared_gate: keys.switch("shared_expert_gate")?, ..experts },
            )
        } else {
            Layer::dense(mixer, mlp(MLP)?)
        };
        Ok(Layer { extras: extras.clone(), ..layer })
    })?;
    if let Some(rows) = keys.optional_size("learned_positions")? {
        let positions = Operation::lookup("Positions", rows, model.hidden);
        model = model.before_layers(positions);
    }
    Ok(if is_rms { model } else { model.with_layer_norms() })
}
