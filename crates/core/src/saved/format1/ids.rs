//! The named values that format 1 knows.

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::error::Result;
use crate::saved::malformed;

/// Declares a type that holds one of some ids. The first is its default, and stands in for an id
/// that came after the format.
macro_rules! ids {
    ($($name:ident: $($id:literal),+ $(,)?;)+) => {$(
        #[derive(Clone, Copy, PartialEq, Serialize)]
        pub(super) struct $name(&'static str);

        impl $name {
            const ALL: &[&str] = &[$($id),+];

            pub(super) fn of(choice: impl Choice) -> Self {
                known(Self::ALL, choice.id()).map_or_else(Self::default, Self)
            }

            pub(super) fn open<C: Choice>(self) -> Result<C> {
                C::from_id(self.0).ok_or_else(|| malformed(&format!("unknown value `{}`", self.0)))
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self(Self::ALL[0])
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let id = String::deserialize(deserializer)?;
                known(Self::ALL, &id).map(Self).ok_or_else(|| serde::de::Error::unknown_variant(&id, Self::ALL))
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": Self::ALL})
            }
        }
    )+};
}

fn known(all: &[&'static str], id: &str) -> Option<&'static str> {
    all.iter().copied().find(|&known| known == id)
}

ids! {
    Overlong: "truncate", "drop", "split", "refuse";
    Strategy: "prime-rl", "best", "best-plus-one", "verl", "verl-strict", "areal", "areal-kk", "slime",
        "slime-round-robin", "nemo-rl", "trl", "multipack", "hyper-parallel", "hyper-parallel-window";
    BalanceBy: "own", "flops", "n2", "tokens", "n2-padded", "custom", "column", "time";
    SyncModel: "microbatch", "step";
    Packer: "best", "ffd", "bfd", "first-fit", "next-fit", "chunk", "pad-to-longest", "none";
    ScoreBy: "flops", "time";
    Mode: "full", "lora", "forward";
    Component: "attention_projections", "attention_scores", "recurrent_projections", "dense_mlp", "experts",
        "router", "lm_head", "adapters", "other";
    LoraTarget: "q", "k", "v", "o", "gate", "up", "down";
    Recompute: "none", "attention", "full";
    AttentionSpan: "document", "row";
    Precision: "bf16", "fp16", "fp8", "tf32", "fp32";
    Convention: "exact", "6n", "hf-trainer", "kaplan", "palm", "chinchilla", "megatron-2021", "megatron",
        "torchtitan", "verl", "prime-rl", "prime-rl-packing", "sum-of-squares", "hyper-parallel",
        "hyper-parallel-square", "open-instruct", "open-instruct-2025", "areal", "deepspeed", "deepspeed-fixed";
    CallKind: "generate", "inference", "train";
    ViewName: "overview", "compare", "utilization", "rl-step", "lessons";
    Device: "custom",
        "v100-sxm", "a100-40-pcie", "a100-40-sxm", "a100-80-pcie", "a100-80-sxm", "h100-sxm", "h100-pcie",
        "h100-nvl", "h800-sxm", "h800-pcie", "h20", "h200-sxm", "gh200-96", "b200", "gb200", "b300",
        "gb300", "l40s", "rtx-4090", "rtx-5090", "mi250x", "mi300x", "mi325x", "mi355x", "tpu-v4",
        "tpu-v5e", "tpu-v5p", "tpu-v6e", "ascend-910b", "gaudi2", "gaudi3", "trainium2";
}

impl BalanceBy {
    pub(super) const SUM_OF_SQUARES: Self = Self("n2");
}

impl LoraTarget {
    pub(super) const USUAL: [Self; 2] = [Self("q"), Self("v")];
}

impl Packer {
    pub(super) const USUAL: [Self; 4] =
        [Self("bfd"), Self("chunk"), Self("pad-to-longest"), Self("none")];
}
