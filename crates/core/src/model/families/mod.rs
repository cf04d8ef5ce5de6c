//! Model families. Each says what its absent keys default to and how it differs from llama.
//!
//! Defaults and shapes are those of the config and model classes of transformers 5.27.1.

mod bert;
mod deepseek;
mod falcon;
mod gemma;
mod gemma4;
mod gpt;
mod gpt_oss;
mod llama;
mod llama4;
mod megatron;
mod mimo;
mod mistral;
mod nemotron;
mod olmo;
mod qwen;
mod qwen_hybrid;

use super::architecture::Architecture;
use super::keys::{Defaults, Keys};
use crate::error::Result;

pub(super) const FAMILIES: &[Family] = &[
    llama::LLAMA,
    llama::COHERE2,
    llama::SMOLLM3,
    llama4::LLAMA4,
    mistral::MISTRAL,
    mistral::MIXTRAL,
    mistral::PHI3,
    mistral::PHIMOE,
    qwen::QWEN2,
    qwen::QWEN2_MOE,
    qwen::QWEN3,
    qwen::QWEN3_MOE,
    qwen_hybrid::QWEN3_NEXT,
    qwen_hybrid::QWEN3_5,
    qwen_hybrid::QWEN3_5_MOE,
    deepseek::DEEPSEEK_V2,
    deepseek::DEEPSEEK_V3,
    deepseek::DEEPSEEK_V32,
    deepseek::GLM_MOE_DSA,
    deepseek::GLM4_MOE,
    gemma::GEMMA,
    gemma::GEMMA2,
    gemma::GEMMA3,
    gemma4::GEMMA4,
    olmo::OLMO2,
    olmo::OLMO3,
    olmo::OLMOE,
    olmo::MINIMAX_M2,
    gpt_oss::GPT_OSS,
    mimo::MIMO_V2_FLASH,
    nemotron::NEMOTRON_H,
    gpt::GPT2,
    gpt::GPT_NEOX,
    gpt::BLOOM,
    gpt::OPT,
    gpt::STARCODER2,
    falcon::FALCON,
    bert::BERT,
    megatron::MEGATRON,
];

pub(super) struct Family {
    /// Its `model_type`, then any others with the same shape. A `_text` ending is left off.
    pub(super) types: &'static [&'static str],
    pub(super) defaults: Defaults,
    pub(super) build: fn(&Keys) -> Result<Architecture>,
}

pub(super) fn find(model_type: &str) -> Option<&'static Family> {
    let name = model_type.strip_suffix("_text").unwrap_or(model_type);
    FAMILIES.iter().find(|family| family.types.contains(&name))
}

const TIED: &str = "tie_word_embeddings";
const KV_HEADS: &str = "num_key_value_heads";
const TOP_K: &str = "num_experts_per_tok";
const MLP: &str = "intermediate_size";
const EXPERT: &str = "moe_intermediate_size";

/// The defaults that every family has.
const fn shape(hidden: u64, layers: u64, heads: u64, vocabulary: u64) -> [(&'static str, u64); 4] {
    [
        ("hidden_size", hidden),
        ("num_hidden_layers", layers),
        ("num_attention_heads", heads),
        ("vocab_size", vocabulary),
    ]
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn every_family_has_a_fixture_and_is_in_the_manual() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let manual = std::fs::read_to_string(root.join("../../docs/models.md")).unwrap();
        for Family { types, .. } in FAMILIES {
            let fixture = |ending| root.join(format!("tests/models/{}{ending}.json", types[0]));
            assert!(fixture("").exists() || fixture("_text").exists(), "{}", types[0]);
            for name in *types {
                assert!(manual.contains(&format!("`{name}`")), "{name}");
            }
        }
    }
}
