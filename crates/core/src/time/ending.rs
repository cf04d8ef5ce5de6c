//! What follows a step's last backward pass: gradients are reduced, and weights updated.

use super::{Estimator, TimeBreakdown};
use crate::cluster::{GpuGroup, Optimizer, Sharding, Stack};
use crate::parallel::Holders;

/// AdamW reads and writes a 32-bit weight and two moments, and clips and clears a gradient.
const ADAMW_BYTES: f64 = 40.0;
const SGD_BYTES: f64 = 8.0;
/// For a gradient to reach the CPU, be applied there, and come back as a weight. Assumed.
const OFFLOAD_SECONDS: f64 = 0.5e-9;
/// A 32-bit gradient is scattered, and then gathered.
const ALL_REDUCE_BYTES: f64 = 8.0;

impl Estimator {
    /// On the stage where it takes longest, after passes that took `makespan`.
    pub(super) fn ending(&self, makespan: f64) -> TimeBreakdown {
        let stages = (0..self.mesh.pp as usize).map(|stage| self.ending_of(stage));
        let longest = stages.max_by(|one, other| one.total().total_cmp(&other.total()));
        let mut ending = longest.filter(|_| makespan > 0.0).unwrap_or_default();
        let doublings = libm::log2(self.mesh.gpus() as f64 / 8.0).max(0.0);
        ending.communication += (makespan + ending.total()) * self.fitted.straggling * doublings;
        ending
    }

    fn ending_of(&self, stage: usize) -> TimeBreakdown {
        let blocks = self.chunks.iter().skip(stage).step_by(self.mesh.pp as usize).flatten();
        let mut ending = TimeBreakdown::default();
        for (kind, holders) in self.mesh.holders().into_iter().enumerate() {
            let trained: f64 = blocks
                .clone()
                .map(|&(block, count)| count * self.blocks[block].weights[kind].trained)
                .sum();
            let shards = if self.mesh.sharding == Sharding::Ddp { 1 } else { holders.sharing.size };
            let updated = trained / shards as f64;
            ending.communication += self.reduction(trained, updated, holders);
            ending.optimizer += match self.optimizer {
                Optimizer::Adamw => self.gpu.stream(ADAMW_BYTES * self.state_width * updated),
                Optimizer::AdamwOffload => OFFLOAD_SECONDS * updated,
                Optimizer::Sgd => self.gpu.stream(SGD_BYTES * self.state_width * updated),
            };
        }
        ending
    }

    fn reduction(&self, trained: f64, updated: f64, Holders { all, sharing }: Holders) -> f64 {
        let all_reduce = ALL_REDUCE_BYTES * self.state_width;
        let (bytes, group) = match (self.mesh.sharding, self.stack) {
            (Sharding::Ddp, _) => (all_reduce * trained, all),
            // Megatron only scatters the gradients. Both then gather 16-bit weights.
            (Sharding::Zero1, Stack::Megatron) => ((all_reduce / 2.0 + 2.0) * trained, all),
            (Sharding::Zero1, _) => ((all_reduce + 2.0) * trained, all),
            // Each micro-batch has reduced them within a shard group, which leaves the groups.
            _ => {
                let copies =
                    GpuGroup { size: all.size / sharing.size, stride: all.stride * sharing.size };
                (all_reduce * updated, copies)
            }
        };
        let share = if self.stack == Stack::Megatron {
            self.exposed()
        } else {
            self.fitted.gradient_reduction
        };
        share * self.network.ring(bytes, group)
    }
}
