//! The calls of well-known algorithms.

use super::{Call, CallKind};
use crate::choice::choice;

choice! {
    /// A list of calls to start from.
    pub enum Algorithm {
        Grpo = "grpo", "GRPO", "A policy and its reference. Rewards come from a rule.";
        Ppo = "ppo", "PPO", "A policy, its reference, a critic and a reward model.";
    }
}

impl Algorithm {
    /// Each on `gpus` GPUs, with the scenario's model.
    pub fn calls(self, gpus: u32) -> Vec<Call> {
        use CallKind::{Generate, Inference, Train};
        let rows: &[(&str, CallKind, bool)] = match self {
            Self::Grpo => &[
                ("Policy rollout", Generate, false),
                ("Reference", Inference, false),
                ("Policy update", Train, false),
            ],
            Self::Ppo => &[
                ("Policy rollout", Generate, false),
                ("Reference", Inference, false),
                ("Reward", Inference, true),
                ("Critic values", Inference, true),
                ("Policy update", Train, false),
                ("Critic update", Train, true),
            ],
        };
        let call = |&(name, kind, value_head): &(&str, CallKind, bool)| Call {
            value_head,
            ..Call::new(name, kind, gpus)
        };
        rows.iter().map(call).collect()
    }
}
