//! DeepSeek and GLM: a few dense layers, then routed and shared experts.

use super::{EXPERT, Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::Result;
use crate::model::Mask;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, QkNorm};
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys, wrong};
use crate::model::latent::{Indexer, Latent};
use crate::model::layer::{Layer, Mixer};
use crate::model::layout::PerLayer;

const V3: &[(&str, u64)] = &[
    (MLP, 18_432),
    (EXPERT, 2048),
    ("n_routed_experts", 256),
    (TOP_K, 8),
    ("n_shared_experts", 1),
    ("first_k_dense_replace", 3),
    ("index_n_heads", 64),
    ("index_head_dim", 128),
    ("index_topk", 2048),
];

const LATENT: &[(&str, u64)] = &[
    ("q_lora_rank", 1536),
    ("kv_lora_rank", 512),
    ("qk_nope_head_dim", 128),
    ("qk_rope_head_dim", 64),
    ("v_head_dim", 128),
];

pub(super) const DEEPSEEK_V2: Family = Family {
    types: &["deepseek_v2"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 32, 32, 102_400),
            &[(MLP, 11_008), (EXPERT, 1407), ("n_routed_experts", 64), ("n_shared_experts", 2)],
            &[("first_k_dense_replace", 0)],
            LATENT,
        ],
        switched_on: &[],
    },
    build: |keys| {
        let latent = Latent::read(keys)?;
        dense_then_sparse(keys, keys.switch("mlp_bias")?, |_| latent.into())
    },
};

pub(super) const DEEPSEEK_V3: Family = Family {
    types: &["deepseek_v3", "kimi_k2", "kimi_k25"],
    defaults: Defaults { sizes: &[&shape(7168, 61, 128, 129_280), V3, LATENT], switched_on: &[] },
    build: |keys| {
        let latent = Latent::read(keys)?;
        dense_then_sparse(keys, false, |_| latent.into())
    },
};

pub(super) const DEEPSEEK_V32: Family = Family {
    types: &["deepseek_v32"],
    defaults: Defaults { sizes: &[&shape(7168, 61, 128, 129_280), V3, LATENT], switched_on: &[] },
    build: |keys| indexed(keys, keys.each_layer(|_| true)?),
};

pub(super) const GLM_MOE_DSA: Family = Family {
    types: &["glm_moe_dsa"],
    defaults: Defaults {
        sizes: &[
            &shape(6144, 78, 64, 154_880),
            &[(MLP, 12_288), ("index_n_heads", 32), ("index_skip_topk_offset", 2)],
            &[("q_lora_rank", 2048), ("qk_nope_head_dim", 192), ("v_head_dim", 256)],
            V3,
            LATENT,
        ],
        switched_on: &[],
    },
    build: |keys| {
        let listed = keys.listed_or("indexer_types", ["full", "shared"], || indexing_layers(keys));
        indexed(keys, listed?)
    },
};

pub(super) const GLM4_MOE: Family = Family {
    types: &["glm4_moe"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 46, 96, 151_552),
            &[(MLP, 10_944), (KV_HEADS, 8), (EXPERT, 1408), ("n_routed_experts", 128)],
            &[("first_k_dense_replace", 1)],
            V3,
        ],
        switched_on: &[],
    },
    build: |keys| {
        let attention = Attention::read(keys)?;
        let qkv_bias = keys.switch("attention_bias")?;
        let qk_norm = if keys.switch("use_qk_norm")? { QkNorm::OneHead } else { QkNorm::None };
        dense_then_sparse(keys, false, |_| Attention { qkv_bias, qk_norm, ..attention }.into())
    },
};

/// `biased` covers the dense MLPs and the shared experts, never the routed ones.
fn dense_then_sparse(
    keys: &Keys,
    biased: bool,
    mixer: impl Fn(usize) -> Mixer,
) -> Result<Architecture> {
    let sparse = keys.listed_or("mlp_layer_types", ["sparse", "dense"], || {
        let dense = keys.count("first_k_dense_replace")?;
        keys.each_layer(|i| i as u64 >= dense)
    })?;
    Architecture::stack(keys, |i| {
        if !sparse[i] {
            return Ok(Layer::dense(mixer(i), Mlp::read(keys)?.biased(biased)));
        }
        let width = keys.size(EXPERT)?;
        let experts = Experts::read(keys, "n_routed_experts", Mlp::gated(width))?
            .sharing(keys.count("n_shared_experts")? * width);
        let shared = experts.shared.map(|shared| shared.biased(biased));
        // The router works on a float32 copy of its input.
        let copy = 2 * keys.size("hidden_size")?;
        Ok(Layer::sparse(mixer(i), Experts { shared, ..experts }).saving(copy))
    })
}

/// Every layer attends to a few chosen keys. One without an indexer reuses an earlier choice.
fn indexed(keys: &Keys, has_indexer: PerLayer) -> Result<Architecture> {
    let latent = Latent::read(keys)?;
    let mask = Mask::Sparse(keys.size("index_topk")?);
    let indexer = Indexer {
        heads: keys.size("index_n_heads")?,
        head_dim: keys.size("index_head_dim")?,
        query_rank: keys.size("q_lora_rank")?,
    };
    dense_then_sparse(keys, false, |i| {
        latent.sparse(mask, has_indexer[i].then_some(indexer)).into()
    })
}

fn indexing_layers(keys: &Keys) -> Result<PerLayer> {
    const PATTERN: &str = "index_topk_pattern";
    if let Some(pattern) = keys.layout(PATTERN)?.as_ref().and_then(|pattern| pattern.as_str()) {
        if pattern.contains(|letter| letter != 'F' && letter != 'S') {
            return Err(wrong(PATTERN, &pattern.into(), "made of the letters F and S"));
        }
        keys.require_one_for_each_layer(PATTERN, pattern.len())?;
        return Ok(pattern.chars().map(|letter| letter == 'F').collect());
    }
    keys.listed_or(PATTERN, ["full", "shared"], || {
        let period = keys.size_or("index_topk_freq", 1)?;
        let offset = keys.count("index_skip_topk_offset")?;
        keys.each_layer(|i| (i as u64 + 1).saturating_sub(offset).is_multiple_of(period))
    })
}
