//! Trainers' whole pipelines, from a step's samples to each rank's micro-batches.
//! A strategy is one file and one line of `STRATEGIES`.

mod areal;
mod best;
mod hyper_parallel;
mod multipack;
mod nemo_rl;
mod openrlhf;
mod prime_rl;
mod slime;
mod trl;
mod verl;

use super::{Layout, Overlong, Problem, Refusal, SyncModel};
use crate::choice::registered;

const STRATEGIES: &[Strategy] = &[
    prime_rl::PRIME_RL,
    best::BEST,
    best::BEST_PLUS_ONE,
    verl::VERL,
    verl::VERL_STRICT,
    areal::AREAL,
    areal::AREAL_KK,
    slime::SLIME,
    slime::SLIME_ROUND_ROBIN,
    nemo_rl::NEMO_RL,
    trl::TRL,
    multipack::MULTIPACK,
    hyper_parallel::HYPER_PARALLEL,
    hyper_parallel::HYPER_PARALLEL_WINDOW,
    openrlhf::OPENRLHF,
];

/// A way to pack a step and deal it to the ranks. Its id names one fixed version of a trainer.
#[derive(Clone, Copy)]
pub struct Strategy {
    id: &'static str,
    label: &'static str,
    meaning: &'static str,
    version: &'static str,
    /// What it balances by, unless told otherwise. None if it weighs nothing but room.
    pub(crate) own_estimate: Option<Estimate>,
    takes_micro_batches: bool,
    pub(crate) habits: Habits,
    pub(crate) plan: fn(&Problem) -> Result<Layout, Refusal>,
}

/// What a trainer does around its plan, as it comes. None where that is open, or no setting can say it.
#[derive(Clone, Copy)]
pub(crate) struct Habits {
    pub(crate) sync: Option<SyncModel>,
    pub(crate) overlong: Option<Overlong>,
    /// The inputs that describe its software, each with the id of its value.
    pub(crate) software: &'static [(&'static str, &'static str)],
    /// The ids of the context layouts on its usual backend, its default first. Empty if any will do.
    pub(crate) cp_layouts: &'static [&'static str],
    /// Of `tensor`, `pipeline` and `expert`, the parallelisms that this backend does not have.
    pub(crate) lacks: &'static [&'static str],
    /// What its users should know besides.
    pub(crate) note: &'static str,
}

impl Habits {
    const NONE: Self =
        Self { sync: None, overlong: None, software: &[], cp_layouts: &[], lacks: &[], note: "" };
    /// The software of a trainer that runs the models of transformers as they come.
    pub(crate) const TRANSFORMERS: &[(&str, &str)] =
        &[("stack", "pytorch"), ("attention_kernel", "flash2"), ("fusion", "none")];
    /// Of the trainers that use FSDP unless they are told to use Megatron, and check each length.
    const FSDP_OR_MEGATRON: Self = Self {
        sync: Some(SyncModel::Microbatch),
        overlong: Some(Overlong::Refuse),
        software: Self::TRANSFORMERS,
        cp_layouts: &["ulysses"],
        lacks: &["pipeline"],
        note: "On Megatron's distributed optimizer, its ranks wait once per step.",
    };
}

/// What a strategy takes a bin to cost. It only names that, since plans know nothing of models.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Estimate {
    /// Whatever the plan is scored by.
    Scored,
    Tokens,
    PrimeRl,
    Verl,
    HyperParallel,
}

impl Strategy {
    /// Flopsheet's own planner.
    pub const BEST: Self = best::BEST;
    pub(crate) const BEST_PLUS_ONE: Self = best::BEST_PLUS_ONE;

    /// The code that it follows.
    pub fn version(self) -> &'static str {
        self.version
    }

    /// Whether it is Flopsheet's own planner, and not a trainer's.
    pub fn is_ours(self) -> bool {
        self.version == Self::BEST.version
    }

    /// Whether it is another strategy with one option changed. Its id then starts with that one's.
    #[doc(hidden)]
    pub fn is_variant(self) -> bool {
        STRATEGIES
            .iter()
            .any(|other| self.id.strip_prefix(other.id).is_some_and(|rest| rest.starts_with('-')))
    }

    /// Whether the cost to balance by makes any difference to it.
    pub fn has_cost_model(self) -> bool {
        self.own_estimate.is_some()
    }

    /// Whether it can be told how many micro-batches a rank runs.
    pub fn takes_micro_batches(self) -> bool {
        self.takes_micro_batches
    }
}

/// For a recipe whose time grows so fast that a very large step would hang.
fn beyond_reach() -> Refusal {
    "Its search would take too long on a step this large, so Flopsheet does not follow it to the end.".into()
}

registered!(Strategy, STRATEGIES, "strategy");

impl Default for Strategy {
    fn default() -> Self {
        prime_rl::PRIME_RL
    }
}
