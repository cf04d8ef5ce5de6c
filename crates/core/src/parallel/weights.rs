//! Which weights one GPU has, and which other GPUs have the same.

use crate::cluster::{GpuGroup, Mesh};
use crate::cost::Training;
use crate::model::Component;
use crate::model::operation::{Operation, Product};

/// One figure for the experts that are spread over GPUs, after one for all other weights.
pub(crate) type ByHolders<T> = [T; 2];

/// The parameters that one GPU computes with, before any sharding.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weights {
    pub(crate) held: f64,
    pub(crate) trained: f64,
}

/// One GPU's part of a product's matrices.
#[derive(Clone, Copy)]
pub(crate) struct Slice {
    pub(crate) copies: f64,
    pub(crate) inputs: f64,
    pub(crate) outputs: f64,
    /// The GPUs that share each of those matrices.
    pub(crate) ways: f64,
    is_spread: bool,
}

/// The GPUs that use one set of weights.
#[derive(Clone, Copy)]
pub(crate) struct Holders {
    pub(crate) all: GpuGroup,
    /// Those over which one copy of the state is sharded.
    pub(crate) sharing: GpuGroup,
}

impl Mesh {
    /// Experts that are spread over GPUs are whole. Any other matrix is split along its longer side.
    pub(crate) fn slice(&self, product: &Product) -> Slice {
        let (inputs, outputs) = (product.inputs as f64, product.outputs as f64);
        let is_spread = product.copies > 1 && self.ep > 1;
        let [ways, gpus] = if is_spread { [1, self.ep] } else { [self.tp, 1] }.map(f64::from);
        let (inputs, outputs) =
            if outputs >= inputs { (inputs, outputs / ways) } else { (inputs / ways, outputs) };
        Slice { copies: product.copies as f64 / gpus, inputs, outputs, ways, is_spread }
    }

    /// Biases and the scales of norms are left out: they are under a thousandth of a model.
    pub(crate) fn weights(
        &self,
        operations: &[Operation],
        training: &Training,
    ) -> ByHolders<Weights> {
        let mut all = ByHolders::<Weights>::default();
        let mut add = |is_spread: bool, weights: f64, component| {
            let own = &mut all[usize::from(is_spread)];
            own.held += weights;
            own.trained += if training.learns(component) { weights } else { 0.0 };
        };
        for operation in operations {
            match operation {
                Operation::Product(product) => {
                    let Slice { copies, inputs, outputs, is_spread, .. } = self.slice(product);
                    add(is_spread, copies * inputs * outputs, product.component);
                    if training.adapts(product) {
                        let rank = f64::from(training.lora_rank);
                        add(is_spread, copies * rank * (inputs + outputs), Component::Adapters);
                    }
                }
                Operation::Lookup(lookup) => {
                    let weights = lookup.rows as f64 * lookup.width as f64;
                    add(false, weights / f64::from(self.tp), Component::Other);
                }
                _ => {}
            }
        }
        all
    }

    pub(crate) fn holders(&self) -> ByHolders<Holders> {
        let tp = u64::from(self.tp);
        let sharing = self.shard_group.map_or(self.replicas(), u64::from);
        [tp, self.ep.into()].map(|stride| {
            let group = |replicas: u64| GpuGroup { size: (replicas * tp / stride).max(1), stride };
            Holders { all: group(self.replicas()), sharing: group(sharing) }
        })
    }
}
