//! When ranks wait for each other.

use flopsheet_solver::Waits;
use serde::{Deserialize, Serialize};

use crate::choice::choice;

choice! {
    /// When ranks wait for each other.
    #[derive(Default)]
    pub enum SyncModel {
        #[default]
        Microbatch = "microbatch", "Each micro-batch (FSDP / ZeRO-3)",
            "Every pass gathers weights or reduces gradients, so each micro-batch lasts as long as its most expensive bin.";
        Step = "step", "Once per step (DDP no_sync / ZeRO-1)",
            "Ranks meet only to reduce gradients, as on Megatron's distributed optimizer, so the step lasts as long as the busiest rank.";
    }
}

impl SyncModel {
    /// The other model of waiting.
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::Step { Self::Microbatch } else { Self::Step }
    }

    pub(crate) fn waits(self) -> Waits {
        if self == Self::Step { Waits::Once } else { Waits::EachSlot }
    }

    /// How to end “ranks wait …”.
    pub fn when(self) -> &'static str {
        if self == Self::Step { "once per step" } else { "at each micro-batch" }
    }
}

/// A figure under both models of when ranks wait.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BySync<T> {
    /// When they wait at each micro-batch.
    pub microbatch: T,
    /// When they wait once per step.
    pub step: T,
}

impl<T> BySync<T> {
    /// The figure under `sync`.
    pub fn get(&self, sync: SyncModel) -> &T {
        match sync {
            SyncModel::Microbatch => &self.microbatch,
            SyncModel::Step => &self.step,
        }
    }

    pub(crate) fn from_fn(figure: impl Fn(SyncModel) -> T) -> Self {
        Self { microbatch: figure(SyncModel::Microbatch), step: figure(SyncModel::Step) }
    }
}
