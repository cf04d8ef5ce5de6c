//! Qwen3-Next and Qwen 3.5: gated delta nets, with gated attention every few layers.

use super::qwen::{interleaved, qwen3_attention, shared_and_routed};
use super::{EXPERT, Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::Attention;
use crate::model::feed_forward::Mlp;
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::{Layer, Mixer};
use crate::model::recurrent::DeltaNet;

const SHARED: &[(&str, u64)] = &[
    ("head_dim", 256),
    ("linear_num_key_heads", 16),
    ("linear_key_head_dim", 128),
    ("linear_num_value_heads", 32),
    ("linear_value_head_dim", 128),
    ("linear_conv_kernel_dim", 4),
    (EXPERT, 512),
    ("shared_expert_intermediate_size", 512),
];

pub(super) const QWEN3_NEXT: Family = Family {
    types: &["qwen3_next"],
    defaults: Defaults {
        sizes: &[
            &shape(2048, 48, 16, 151_936),
            &[(MLP, 5632), (KV_HEADS, 2), ("num_experts", 512), (TOP_K, 10)],
            SHARED,
        ],
        switched_on: &[],
    },
    build: |keys| {
        let mixers = mixers(keys)?;
        interleaved(keys, shared_and_routed(keys)?, |i| mixers[i])
            .map(Architecture::with_float32_norms)
    },
};

pub(super) const QWEN3_5: Family = Family {
    types: &["qwen3_5"],
    defaults: Defaults {
        sizes: &[&shape(4096, 32, 16, 248_320), &[(MLP, 12_288), (KV_HEADS, 4)], SHARED],
        switched_on: &[],
    },
    build: |keys| {
        let (mixers, mlp) = (mixers(keys)?, Mlp::read(keys)?);
        Architecture::stack(keys, |i| Ok(Layer::dense(mixers[i], mlp)))
            .map(Architecture::with_float32_norms)
    },
};

pub(super) const QWEN3_5_MOE: Family = Family {
    types: &["qwen3_5_moe"],
    defaults: Defaults {
        sizes: &[
            &shape(2048, 40, 16, 248_320),
            &[(KV_HEADS, 2), ("num_experts", 256), (TOP_K, 8)],
            SHARED,
        ],
        switched_on: &[],
    },
    build: |keys| {
        let (mixers, experts) = (mixers(keys)?, shared_and_routed(keys)?);
        Architecture::stack(keys, |i| Ok(Layer::sparse(mixers[i], experts)))
            .map(Architecture::with_float32_norms)
    },
};

fn mixers(keys: &Keys) -> Result<Vec<Mixer>> {
    let attention = Mixer::from(Attention { output_gate: true, ..qwen3_attention(keys)? });
    let delta_net = Mixer::DeltaNet(DeltaNet::read(keys)?);
    let pattern = || keys.all_but_every("full_attention_interval", 4);
    let recurrent =
        keys.listed_or("layer_types", ["linear_attention", "full_attention"], pattern)?;
    Ok(recurrent.into_iter().map(|is| if is { delta_net } else { attention }).collect())
}
