//! What one GPU holds for the weights of its stage, whatever the micro-batch. All sizes are bytes.

use crate::cluster::{Mesh, Optimizer, Sharding, Stack};
use crate::cost::Mode;
use crate::job::Settings;
use crate::parallel::{ByHolders, Holders, LAST, Weights};

/// Four bits, and a float32 scale for every 64 weights.
const QUANTIZED_BYTES: f64 = 0.5 + 4.0 / 64.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    pub(super) parameters: f64,
    pub(super) optimizer: f64,
    pub(super) gradients: f64,
    /// DDP's copy of the gradients: one that is always there, or one that is there late in a backward pass.
    pub(super) lasting_buckets: f64,
    pub(super) late_buckets: f64,
    /// Weights that are cast or gathered for the whole pass, and those of them that are in no layer.
    pub(super) copied: f64,
    pub(super) copied_ends: f64,
    /// One layer's weights, while ZeRO-3 has them gathered.
    pub(super) gathered_layer: f64,
    /// The gradients of one layer, before they are added up or scattered.
    pub(super) layer_gradients: f64,
    /// Those of the embedding and the head, at the end of a backward pass.
    pub(super) end_gradients: f64,
}

/// The bytes of one value.
#[derive(Clone, Copy)]
struct Widths {
    /// As the products use it.
    computed: f64,
    /// Of a trained weight, its gradient and each moment.
    master: f64,
    /// Of a layer's weight that does not learn.
    frozen: f64,
}

impl State {
    /// `blocks` are the places in `weights` of the stage's blocks, and how many times it has each.
    pub(super) fn new(
        blocks: &[(usize, f64)],
        weights: &[ByHolders<Weights>],
        settings: &Settings,
        mesh: &Mesh,
    ) -> Self {
        let computed = f64::from(settings.hardware.precision.bytes().cached);
        let widths = Widths {
            computed,
            master: settings.software.master_weights.bytes().max(computed),
            frozen: if settings.has_quantized_weights() { QUANTIZED_BYTES } else { computed },
        };
        let mut stage = Self::default();
        for &(block, count) in blocks {
            let (mut own, is_layer) = (Self::default(), block > LAST);
            let widths = if is_layer { widths } else { Widths { frozen: computed, ..widths } };
            for (weights, holders) in weights[block].into_iter().zip(mesh.holders()) {
                own.add_weights(weights, holders, is_layer, widths, settings, mesh.sharding);
            }
            stage.add_block(&own, count);
        }
        stage
    }

    fn add_weights(
        &mut self,
        Weights { held, trained }: Weights,
        holders: Holders,
        is_layer: bool,
        Widths { computed, master, frozen }: Widths,
        Settings { software, training, .. }: &Settings,
        sharding: Sharding,
    ) {
        let sharing = if sharding == Sharding::Ddp { 1.0 } else { holders.sharing.size as f64 };
        let shards = if sharding.meets_often() { sharing } else { 1.0 };
        let is_offloaded = software.optimizer == Optimizer::AdamwOffload;
        // Offloading and ZeRO-1 keep the master weights with the optimizer.
        let weight = if is_offloaded || sharding == Sharding::Zero1 { computed } else { master };
        let gradient = if is_offloaded { computed } else { master };
        let moments = if software.optimizer == Optimizer::Sgd { 0.0 } else { 2.0 * master };
        let optimizer = moments + if weight < master { master } else { 0.0 };
        let frozen = (held - trained) * frozen;
        self.parameters += (trained * weight + frozen) / shards;
        self.gradients += trained * gradient / shards;
        self.optimizer += if is_offloaded { 0.0 } else { trained * optimizer / sharing };

        // Megatron's gradients are its buckets.
        if sharding == Sharding::Ddp && holders.all.size > 1 && software.stack == Stack::Pytorch {
            let buckets = if gradient > computed {
                &mut self.late_buckets
            } else {
                &mut self.lasting_buckets
            };
            *buckets += trained * gradient;
        }

        let is_cast = gradient > computed && training.mode == Mode::Full;
        let is_copied = shards > 1.0 || is_cast;
        let copy = if is_copied && sharding != Sharding::Zero1 {
            trained * computed + frozen
        } else {
            0.0
        };
        if is_layer {
            *(if sharding == Sharding::Zero3 {
                &mut self.gathered_layer
            } else {
                &mut self.copied
            }) += copy;
            // Half of them are made by the time of the peak, and the last layer's are being scattered.
            self.layer_gradients +=
                trained * (computed / 2.0 + if shards > 1.0 { master } else { 0.0 });
        } else {
            self.copied += copy;
            self.copied_ends += copy;
            self.end_gradients += trained * (computed + if is_copied { master } else { 0.0 });
        }
    }

    /// Of what only one layer has at a time, the largest counts.
    fn add_block(&mut self, block: &Self, count: f64) {
        self.parameters += count * block.parameters;
        self.optimizer += count * block.optimizer;
        self.gradients += count * block.gradients;
        self.lasting_buckets += count * block.lasting_buckets;
        self.late_buckets += count * block.late_buckets;
        self.copied += count * block.copied;
        self.copied_ends += block.copied_ends;
        self.end_gradients += block.end_gradients;
        self.gathered_layer = self.gathered_layer.max(block.gathered_layer);
        self.layer_gradients = self.layer_gradients.max(block.layer_gradients);
    }
}
