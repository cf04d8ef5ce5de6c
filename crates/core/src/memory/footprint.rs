//! One job on one device, ready to say how full any micro-batches make a GPU.

use super::doubts::doubts;
use super::figures::runtime_bytes;
use super::state::State;
use super::tensors::{Reader, Tensors};
use crate::cluster::{Loss, Mesh, Stack};
use crate::cost::Mode;
use crate::job::Settings;
use crate::model::operation::{Operation, Product};
use crate::model::{Component, Model, Reading, Shape};
use crate::parallel::{Blocks, FIRST, LAST, Slice, chunks};

/// All sizes are bytes on one GPU.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Footprint {
    pub(super) mesh: Mesh,
    /// Of each stage.
    pub(super) states: Vec<State>,
    /// Chunk c is on stage c mod the number of stages.
    pub(super) chunks: Vec<Chunk>,
    pub(super) head: Head,
    pub(super) has_backward: bool,
    /// Whether the gradients have their room before the first backward pass.
    pub(super) has_gradient_buffers: bool,
    pub(super) total: Option<u64>,
    pub(super) runtime: f64,
    pub(super) doubts: Vec<String>,
}

/// Some layers, for each token.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Chunk {
    /// From their forward pass until their backward pass.
    pub(super) saved: f64,
    /// All that the largest of them saves.
    pub(super) layer: f64,
    /// What recomputation adds to `saved` while that layer runs again.
    pub(super) recomputed: f64,
    /// What that layer's backward pass adds.
    pub(super) backward: f64,
}

/// All that follows the layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Head {
    /// For each token, by the final norm and the head.
    pub(super) saved: f64,
    /// For each logit-making token while the loss runs, and the most such tokens at once.
    pub(super) logits: f64,
    pub(super) most_tokens: f64,
    /// For each token while the loss runs: a whole hidden state, or its gradient.
    pub(super) hidden: f64,
    /// For each token whose loss is done and whose backward pass has not begun.
    pub(super) waiting: f64,
    /// Of its matrix, before that is added up or scattered.
    pub(super) gradient: f64,
    /// Whether the loss itself makes that gradient.
    pub(super) is_fused: bool,
}

impl Footprint {
    /// None without a device, for two coefficients, and if the layers cannot be split.
    pub(crate) fn new(model: &Model, settings: &Settings) -> Option<Self> {
        Self::with_head(model, settings, |head| head)
    }

    /// With one score per token in place of the logits.
    pub(crate) fn with_value_head(model: &Model, settings: &Settings) -> Option<Self> {
        Self::with_head(model, settings, |head| Product { outputs: 1, copies: 1, ..head })
    }

    fn with_head(
        model: &Model,
        settings: &Settings,
        change: fn(Product) -> Product,
    ) -> Option<Self> {
        let (Shape::Config(reading), Some(device)) = (&model.0, settings.hardware.device) else {
            return None;
        };
        let (mesh, training) = (settings.mesh(), &settings.training);
        let mut pass = reading.forward_pass(training.mtp);
        let Operation::Product(head) = &mut pass.head else { return None };
        *head = change(*head);
        if mesh.pp > 1 {
            // The last stage has its own copy of a tied matrix.
            head.copies = 1;
        }
        let (head, blocks) = (*head, Blocks::new(&pass, settings).ok()?);
        let reader = Reader {
            mesh: &mesh,
            training,
            fusion: settings.software.fusion,
            hidden: reading.architecture.hidden,
        };
        let tensors: Vec<_> = blocks.operations.iter().map(|block| reader.block(block)).collect();
        let weights: Vec<_> =
            blocks.operations.iter().map(|block| mesh.weights(block, training)).collect();
        let (chunks, stages) = (chunks(&blocks.layers, &blocks.split), mesh.pp as usize);
        let state = |stage| {
            let own: Vec<_> =
                chunks.iter().skip(stage).step_by(stages).flatten().copied().collect();
            State::new(&own, &weights, settings, &mesh)
        };
        let sizes = Sizes::new(reading, settings, &mesh);
        Some(Self {
            states: (0..stages).map(state).collect(),
            chunks: chunks.iter().map(|chunk| sizes.chunk(chunk, &tensors)).collect(),
            head: sizes.head(
                mesh.slice(&head),
                &head,
                tensors[LAST],
                1 + pass.prediction_modules.len(),
            ),
            has_backward: training.mode != Mode::Forward,
            has_gradient_buffers: settings.software.stack == Stack::Megatron,
            total: settings.hardware.memory_bytes(),
            runtime: runtime_bytes(mesh.gpus()),
            doubts: doubts(device, reading, &blocks, settings),
            mesh,
        })
    }
}

/// Turns counts of values into bytes.
struct Sizes<'a> {
    settings: &'a Settings,
    /// The bytes of one value.
    value: f64,
    hidden: f64,
    tp: f64,
}

impl<'a> Sizes<'a> {
    fn new(reading: &Reading, settings: &'a Settings, mesh: &Mesh) -> Self {
        let value = settings.hardware.precision.bytes().cached.into();
        Self { settings, value, hidden: reading.architecture.hidden as f64, tp: mesh.tp.into() }
    }

    fn chunk(&self, blocks: &[(usize, f64)], tensors: &[Tensors]) -> Chunk {
        let (mut chunk, training) = (Chunk::default(), &self.settings.training);
        let input = self.value * self.hidden / self.tp;
        for &(block, count) in blocks.iter().filter(|&&(block, _)| block != LAST) {
            let Tensors { saved, backward, has_input } = tensors[block];
            let [saved, backward] = [saved, backward].map(|values| self.value * values);
            let is_recomputed = training.recomputes(Component::Other) && block != FIRST;
            if saved + backward > chunk.layer + chunk.backward {
                let recomputed = if has_input { saved - input } else { saved };
                chunk = Chunk {
                    layer: saved,
                    backward,
                    recomputed: if is_recomputed { recomputed } else { 0.0 },
                    ..chunk
                };
            }
            chunk.saved += count
                * match training.mode {
                    Mode::Forward => 0.0,
                    _ if is_recomputed => input,
                    // FlashAttention keeps no scores, so recomputing attention alone saves nothing.
                    _ => saved,
                };
        }
        chunk
    }

    /// `runs` is how many times the head makes logits.
    fn head(&self, slice: Slice, product: &Product, tensors: Tensors, runs: usize) -> Head {
        let (training, is_split) = (&self.settings.training, self.tp > 1.0);
        let is_fused = self.settings.software.loss == Loss::Chunked;
        let (logits, hidden) =
            (runs as f64 * product.outputs as f64 / self.tp, self.value * self.hidden);
        let logit_bytes = match training.mode {
            // As made, and in float32.
            _ if is_fused => 6.0,
            // Those, and their log-softmax.
            Mode::Forward => 10.0,
            // A float32 log-softmax and two gradients, and one more tensor if the vocabulary is split.
            _ if is_split => 16.0,
            _ => 12.0,
        };
        let learns = training.learns(Component::LmHead);
        Head {
            saved: self.value * tensors.saved,
            logits: logit_bytes * logits,
            most_tokens: if is_fused { Loss::CHUNK_TOKENS } else { f64::INFINITY },
            hidden: if is_fused || is_split { hidden } else { 0.0 },
            waiting: match training.mode {
                Mode::Forward => 0.0,
                _ => self.value * tensors.saved + if is_fused { hidden } else { 4.0 * logits },
            },
            gradient: if learns { self.value * slice.inputs * slice.outputs } else { 0.0 },
            is_fused,
        }
    }
}
