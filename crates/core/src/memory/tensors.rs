//! The tensors that one GPU has for each token of its shard, in one layer or at one end of the model.

use crate::cluster::{CpExchange, CpLayout, Fusion, Mesh};
use crate::cost::{Mode, Training};
use crate::model::operation::{Activation, Norm, NormCode, Operation, Product, Scores, Source};
use crate::model::{Component, LoraTarget};

/// Sizes count 16-bit values, so a float32 is two.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tensors {
    /// Kept by the forward pass for the backward.
    pub(super) saved: f64,
    /// The most that the backward pass adds to those.
    pub(super) backward: f64,
    /// Whether those that are saved include the block's own input.
    pub(super) has_input: bool,
}

/// What a block is read for.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) training: &'a Training,
    pub(super) fusion: Fusion,
    pub(super) hidden: u64,
}

impl Reader<'_> {
    pub(super) fn block(self, operations: &[Operation]) -> Tensors {
        let (mut tensors, mut shared) = (Tensors::default(), Vec::new());
        for operation in operations {
            // Sequence parallelism divides what tensor parallelism does not.
            tensors.saved += match *operation {
                Operation::Product(product) => self.product(&product, &mut shared),
                Operation::Scores(scores) => self.attention(scores),
                Operation::Norm(norm) => {
                    tensors.has_input |= norm.width == self.hidden && self.copies(norm) == 1.0;
                    self.copies(norm) * norm.width as f64 * norm.runs as f64 / self.tp()
                }
                Operation::Activation(Activation { width, gated, intermediates, .. }) => {
                    let unfused = if self.fusion == Fusion::Full { 0 } else { intermediates };
                    f64::from(1 + u8::from(gated) + unfused) * width as f64 / self.tp()
                }
                // Its input and its output. Assumed.
                Operation::Recurrence(recurrence) => 2.0 * recurrence.channels as f64 / self.tp(),
                // The experts' outputs, before and after they are weighted.
                Operation::Routing(values) => 2.0 * values as f64 / self.tp(),
                Operation::Saved(values) => values as f64 / self.tp(),
                Operation::Lookup(_) | Operation::Elementwise(_) | Operation::Residual(_) => 0.0,
            };
            tensors.backward = tensors.backward.max(self.gradients(*operation) / self.tp());
        }
        // The gradient of the block's output is whole.
        Tensors { backward: self.hidden as f64 + tensors.backward, ..tensors }
    }

    fn tp(self) -> f64 {
        self.mesh.tp.into()
    }

    /// A product keeps its input if it has weights that learn. `shared` are the sources that are already kept.
    fn product(self, product: &Product, shared: &mut Vec<Source>) -> f64 {
        // A router's softmax is in float32.
        let scores = if product.component == Component::Router { 2 * product.outputs } else { 0 };
        let keeps = self.training.learns(product.component)
            || self.training.adapts(product)
            // A frozen head's input lives through the loss too.
            || product.component == Component::LmHead;
        let share = match product.source {
            source if !keeps || shared.contains(&source) => 0.0,
            // Sequence parallelism gathers these.
            Source::MixerInput | Source::FeedForwardInput => 1.0,
            // Ulysses deals attention's output back to its shards, which makes a second tensor.
            Source::Scores if !self.splits_heads() => 0.0,
            Source::Scores | Source::Routed | Source::Own => 1.0 / self.tp(),
        };
        shared.extend((keeps && product.source != Source::Own).then_some(product.source));
        share * product.inputs as f64 * product.active as f64 + scores as f64 / self.tp()
    }

    /// Queries, keys, values, the output, and a float32 sum for each head, as FlashAttention keeps them.
    fn attention(self, scores: Scores) -> f64 {
        // Scores that only pick keys have no gradient.
        if scores.value_width == 0 {
            return 0.0;
        }
        // Each GPU needs a key-value head, so those are repeated if there are too few.
        let least = if self.splits_heads() { self.mesh.cp.into() } else { 1.0 };
        let (heads, kv_heads) =
            (scores.heads as f64 / self.tp(), scores.kv_heads() as f64 / self.tp());
        (heads + kv_heads.max(least)) * scores.width() as f64 + 2.0 * heads
    }

    /// Of its input, that a norm keeps.
    fn copies(self, norm: Norm) -> f64 {
        match norm.code {
            _ if self.fusion != Fusion::None => 1.0,
            NormCode::Kernel => 1.0,
            // The float32 input. A scale that learns also keeps what it multiplies.
            _ if !self.training.learns(Component::Other) => 2.0,
            NormCode::ScaledIn16Bits => 3.0,
            NormCode::ScaledIn32Bits => 4.0,
        }
    }

    /// What the backward pass of `operation` has at once, over all tensor-parallel GPUs.
    fn gradients(self, operation: Operation) -> f64 {
        match operation {
            Operation::Activation(Activation { width, routed: 0, .. }) => {
                let adapts_up = self.training.mode == Mode::Lora
                    && self.training.lora_targets.contains(&LoraTarget::Up);
                // A fused kernel writes over what it saved.
                width as f64 * if self.fusion == Fusion::Full && !adapts_up { 1.0 } else { 2.0 }
            }
            // The experts' outputs are freed before their activations' gradients are made.
            Operation::Activation(Activation { width, routed, .. }) => {
                (routed as f64).max(2.0 * (width as f64 - routed as f64))
            }
            Operation::Scores(scores) if self.gathers_keys() => {
                2.0 * f64::from(self.mesh.cp) * scores.kv_heads() as f64 * scores.width() as f64
            }
            Operation::Recurrence(recurrence) => 2.0 * recurrence.channels as f64,
            _ => 0.0,
        }
    }

    fn splits_heads(self) -> bool {
        self.mesh.cp > 1 && self.mesh.cp_layout == CpLayout::Ulysses
    }

    fn gathers_keys(self) -> bool {
        self.mesh.cp > 1 && !self.splits_heads() && self.mesh.cp_exchange == CpExchange::AllGather
    }
}
