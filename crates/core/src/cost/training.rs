//! The ways of training that change what a token costs.

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::model::{Component, LoraTarget};

/// How the model is trained. The default is full training, with attention kept within documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// Which passes run, and which weights learn.
    pub mode: Mode,
    /// In full training, the components whose weights do not learn.
    pub frozen: Vec<Component>,
    /// The rank of each adapter, under LoRA.
    pub lora_rank: u32,
    /// The matrices that get an adapter, under LoRA.
    pub lora_targets: Vec<LoraTarget>,
    /// What the backward pass computes again.
    pub recompute: Recompute,
    /// How far attention reaches in a packed row.
    pub attention: AttentionSpan,
    /// Whether each row is padded to the bin capacity.
    pub pad: bool,
    /// Whether the config's multi-token-prediction modules run.
    pub mtp: bool,
    /// Whether the tokens of a conditional image all see each other.
    pub block_mask: bool,
    /// Whether one timestep token goes before a sample's diffusion tokens.
    pub timestep_token: bool,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            mode: Mode::Full,
            frozen: Vec::new(),
            lora_rank: 16,
            lora_targets: vec![LoraTarget::Q, LoraTarget::V],
            recompute: Recompute::None,
            attention: AttentionSpan::Document,
            pad: false,
            mtp: false,
            block_mask: false,
            timestep_token: false,
        }
    }
}

choice! {
    /// Which passes run, and which weights learn.
    pub enum Mode {
        Full = "full", "Full training",
            "Backward costs two forwards: one for the inputs' gradients and one for the weights'.";
        Lora = "lora", "LoRA",
            "Only adapters learn. Backward through a frozen matrix costs one forward.";
        Forward = "forward", "Forward only", "No backward pass, as in scoring or evaluation.";
    }
}

choice! {
    /// What the backward pass computes again instead of keeping it.
    pub enum Recompute {
        None = "none", "None", "Every activation is kept.";
        Attention = "attention", "Attention only", "The attention scores are computed again.";
        Full = "full", "Full", "Every layer runs forward again. The LM head does not.";
    }
}

choice! {
    /// How far attention reaches in a packed row.
    pub enum AttentionSpan {
        Document = "document", "Within documents", "A token sees only its own sequence.";
        Row = "row", "Across the row", "A token also sees the sequences packed before its own.";
    }
}
