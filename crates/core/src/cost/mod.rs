//! What a model and some samples cost, in FLOPs. Knows nothing of plans.
//!
//! Only matrix products count, at 2 FLOPs a multiply-add, and only for the query-key pairs that
//! the mask lets through.

mod estimate;
mod flops;
mod mask;
mod meter;
mod pricing;
mod prime_rl;
mod training;
mod work;

pub(crate) use self::estimate::Estimate;
pub use self::estimate::{BalanceBy, CustomCost, ScoreBy};
pub use self::flops::Flops;
pub(crate) use self::flops::Tally;
pub(crate) use self::mask::Mask;
pub(crate) use self::meter::Meter;
pub(crate) use self::pricing::{Pass, Pricing, Rates};
pub(crate) use self::prime_rl::prime_rl_estimate;
pub use self::training::{AttentionSpan, LoraTarget, Mode, Recompute, Training};
pub(crate) use self::work::{RowRule, Unit, Work};
use crate::choice::choice;

choice! {
    /// A place where FLOPs go.
    pub enum Component {
        AttentionProjections = "attention_projections", "Attention projections",
            "The matrices that make queries, keys and values, and the output projection.";
        AttentionScores = "attention_scores", "Attention scores",
            "Queries times keys, and weights times values, for each pair that the mask allows: n(n+1)/2 in a causal sequence of n tokens.";
        RecurrentProjections = "recurrent_projections", "Recurrent projections",
            "The matrices into and out of Mamba-2 and gated delta net layers.";
        DenseMlp = "dense_mlp", "Dense MLP", "The feed-forward matrices that every token meets.";
        Experts = "experts", "Experts", "The routed experts that a token meets, and the shared ones.";
        Router = "router", "Router", "The scores that pick a token's experts.";
        LmHead = "lm_head", "LM head", "Logits over the vocabulary, for every token.";
        Adapters = "adapters", "LoRA adapters", "The low-rank pairs beside the frozen matrices.";
        Other = "other", "Other products", "Side projections, and any other cost for each token.";
    }
}

impl Component {
    /// Whether it has weights of the model's own, which full training can leave as they are.
    pub fn can_freeze(self) -> bool {
        !matches!(self, Self::AttentionScores | Self::Adapters)
    }
}
