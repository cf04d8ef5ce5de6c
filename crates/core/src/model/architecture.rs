//! A whole model: its layers, and what stands before and after them.

use super::keys::Keys;
use super::layer::{Layer, Mixer};
use super::parts::{Matrix, Part, Parts};
use crate::cost::Component;
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Architecture {
    pub(crate) hidden: u64,
    pub(crate) vocabulary: u64,
    /// Each distinct layer, once.
    pub(crate) kinds: Vec<Layer>,
    /// For each layer in turn, its place in `kinds`.
    pub(super) order: Vec<usize>,
    pub(super) embedding_width: u64,
    pub(crate) tied: bool,
    /// Parameters in one norm: twice the hidden size if it has a bias.
    pub(super) norm: u64,
    /// Norms outside the layers.
    pub(super) outer_norms: u64,
    /// Whatever else the family puts outside the layers.
    pub(super) extras: Vec<Part>,
    /// The layers of one multi-token-prediction module.
    pub(super) prediction_module: Vec<Layer>,
}

impl Architecture {
    /// `layer` gives each layer from its index.
    pub(super) fn stack(keys: &Keys, layer: impl Fn(usize) -> Result<Layer>) -> Result<Self> {
        Self::of_layers(keys, (0..keys.depth()?).map(layer))
    }

    pub(super) fn uniform(keys: &Keys, layer: Layer) -> Result<Self> {
        Self::stack(keys, |_| Ok(layer.clone()))
    }

    pub(super) fn of_layers(
        keys: &Keys,
        layers: impl Iterator<Item = Result<Layer>>,
    ) -> Result<Self> {
        let (mut kinds, mut order) = (Vec::<Layer>::new(), Vec::new());
        for layer in layers {
            let layer = layer?;
            order.push(kinds.iter().position(|kind| *kind == layer).unwrap_or_else(|| {
                kinds.push(layer);
                kinds.len() - 1
            }));
        }
        let attends =
            |layer: &&Layer| matches!(layer.mixer, Some(Mixer::Attention(_) | Mixer::Latent(_)));
        let last_attending = order.iter().rev().map(|&kind| &kinds[kind]).find(attends);
        let hidden = keys.size("hidden_size")?;
        Ok(Self {
            hidden,
            vocabulary: keys.size("vocab_size")?,
            prediction_module: last_attending.into_iter().cloned().collect(),
            kinds,
            order,
            embedding_width: hidden,
            tied: keys.switch("tie_word_embeddings")?,
            norm: hidden,
            outer_norms: 1,
            extras: Vec::new(),
        })
    }

    /// With a bias in every norm.
    pub(super) fn with_layer_norms(self) -> Self {
        Self { norm: 2 * self.hidden, ..self }
    }

    pub(super) fn with(mut self, part: impl Into<Part>) -> Self {
        self.extras.push(part.into());
        self
    }

    pub(crate) fn depth(&self) -> u64 {
        self.order.len() as u64
    }

    pub(super) fn layers_of_kind(&self, kind: usize) -> u64 {
        self.order.iter().filter(|&&one| one == kind).count() as u64
    }

    /// Everything in the model, with this many multi-token-prediction modules.
    pub(crate) fn parts(&self, prediction_modules: u64) -> Parts {
        let mut parts = Parts::default();
        parts.add([Part::Table("Embedding", self.vocabulary, self.embedding_width)], 1);
        for (kind, layer) in self.kinds.iter().enumerate() {
            parts.add(layer.parts(self.hidden, self.norm), self.layers_of_kind(kind));
        }
        let head = Matrix::new("LM head", Component::LmHead, self.embedding_width, self.vocabulary);
        parts.add([Matrix { copies: u64::from(!self.tied), ..head }.into()], 1);
        parts.add([Part::loose(self.outer_norms * self.norm)], 1);
        parts.add(self.extras.iter().copied(), 1);
        if prediction_modules > 0 {
            parts.add(self.prediction_parts(head), prediction_modules);
        }
        parts
    }

    /// As in DeepSeek-V3: join the hidden state to the next token's embedding, run one more
    /// layer, and run the model's own head again.
    fn prediction_parts(&self, head: Matrix) -> Vec<Part> {
        let join = Matrix::new("MTP projection", Component::Other, 2 * self.hidden, self.hidden);
        let head = Matrix { name: "LM head, again for MTP", copies: 0, ..head };
        let mut parts = vec![join.into(), Part::loose(3 * self.norm), head.into()];
        for layer in &self.prediction_module {
            parts.extend(layer.parts(self.hidden, self.norm));
        }
        parts
    }
}
