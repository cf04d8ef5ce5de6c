//! OLMo and MiniMax: queries and keys are normed across all heads.

use super::mistral::all_sparse;
use super::{Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, QkNorm, layer_masks, window_mask};
use crate::model::feed_forward::Mlp;
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::layout::closes;

pub(super) const OLMO2: Family = Family {
    types: &["olmo2"],
    defaults: Defaults {
        sizes: &[&shape(4096, 32, 32, 50_304), &[(MLP, 11_008)]],
        switched_on: &[],
    },
    build: |keys| {
        let layer = Layer::dense(attention(keys)?, Mlp::read(keys)?);
        Ok(Architecture::uniform(keys, layer)?.with_float32_norms())
    },
};

pub(super) const OLMO3: Family = Family {
    types: &["olmo3"],
    defaults: Defaults {
        sizes: &[&shape(4096, 32, 32, 50_304), &[(MLP, 11_008), ("sliding_window", 4096)]],
        switched_on: &[],
    },
    build: |keys| {
        let (attention, mlp) = (attention(keys)?, Mlp::read(keys)?);
        let masks = layer_masks(keys, window_mask(keys)?, || keys.each_layer(|i| !closes(i, 4)))?;
        let layer = |i: usize| Ok(Layer::dense(attention.masked(masks[i]), mlp));
        Ok(Architecture::stack(keys, layer)?.with_float32_norms())
    },
};

pub(super) const OLMOE: Family = Family {
    types: &["olmoe"],
    defaults: Defaults {
        sizes: &[
            &shape(2048, 16, 16, 50_304),
            &[(MLP, 2048), ("num_local_experts", 64), (TOP_K, 8)],
        ],
        switched_on: &[],
    },
    build: |keys| all_sparse(keys, attention(keys)?),
};

pub(super) const MINIMAX_M2: Family = Family {
    types: &["minimax_m2"],
    defaults: Defaults {
        sizes: &[
            &shape(3072, 62, 48, 200_064),
            &[
                (MLP, 1536),
                (KV_HEADS, 8),
                ("head_dim", 128),
                ("num_local_experts", 256),
                (TOP_K, 8),
            ],
        ],
        switched_on: &[],
    },
    build: |keys| all_sparse(keys, Attention::read(keys)?.normed(QkNorm::AllHeads)),
};

fn attention(keys: &Keys) -> Result<Attention> {
    Ok(Attention::read(keys)?.biased(keys.switch("attention_bias")?).normed(QkNorm::AllHeads))
}
