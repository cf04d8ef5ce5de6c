//! Gemma 1 to 3: wide heads, a tied head, and from 2 on four norms and mostly local layers.

use super::{Family, KV_HEADS, MLP, TIED, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, QkNorm, layer_masks, window_mask};
use crate::model::feed_forward::Mlp;
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::layout::{PerLayer, closes};

pub(super) const SIZES: &[(&str, u64)] =
    &[(MLP, 9216), (KV_HEADS, 4), ("head_dim", 256), ("sliding_window", 4096)];

pub(super) const GEMMA: Family = Family {
    types: &["gemma"],
    defaults: Defaults {
        sizes: &[&shape(3072, 28, 16, 256_000), &[(MLP, 24_576), (KV_HEADS, 16)], SIZES],
        switched_on: &[TIED],
    },
    build: |keys| {
        let layer = Layer::dense(attention(keys)?, Mlp::read(keys)?);
        Ok(Architecture::uniform(keys, layer)?.with_float32_norms())
    },
};

pub(super) const GEMMA2: Family = Family {
    types: &["gemma2"],
    defaults: Defaults { sizes: &[&shape(2304, 26, 8, 256_000), SIZES], switched_on: &[TIED] },
    build: |keys| local_and_global(keys, attention(keys)?, || keys.each_layer(|i| !closes(i, 2))),
};

pub(super) const GEMMA3: Family = Family {
    types: &["gemma3"],
    defaults: Defaults { sizes: &[&shape(2304, 26, 8, 262_208), SIZES], switched_on: &[TIED] },
    build: |keys| {
        let pattern = || keys.all_but_every("sliding_window_pattern", 6);
        local_and_global(keys, attention(keys)?.normed(QkNorm::OneHead), pattern)
    },
};

pub(super) fn attention(keys: &Keys) -> Result<Attention> {
    Ok(Attention::read(keys)?.biased(keys.switch("attention_bias")?))
}

fn local_and_global(
    keys: &Keys,
    attention: Attention,
    pattern: impl FnOnce() -> Result<PerLayer>,
) -> Result<Architecture> {
    let (mlp, masks) = (Mlp::read(keys)?, layer_masks(keys, window_mask(keys)?, pattern)?);
    let layer = |i: usize| Ok(Layer::dense(attention.masked(masks[i]), mlp).with_norms(4));
    Ok(Architecture::stack(keys, layer)?.with_float32_norms())
}
