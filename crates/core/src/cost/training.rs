//! The ways of training that change what a token costs.

use crate::choice::choice;
use crate::input::inputs;
use crate::model::operation::Product;
use crate::model::{Component, LoraTarget};

inputs! {
    /// How the model is trained. The default is full training, with attention kept within documents.
    #[non_exhaustive]
    pub struct Training {
        /// Which passes run, and which weights learn.
        mode: Mode = Mode::Full, Training "Mode" .always_stated();
        /// Activation checkpointing: what the backward pass computes again.
        recompute: Recompute = Recompute::None, Training "Recompute"
            .applies(|training, _| training.mode != Mode::Forward);
        /// The inner width of each adapter.
        lora_rank: u32 = 16, Training "LoRA rank" .always_stated() .applies(|training, _| training.mode == Mode::Lora);
        /// How far attention reaches in a packed row.
        attention: AttentionSpan = AttentionSpan::Document, Training "Attention";
        /// The matrices that get an adapter, under LoRA.
        lora_targets: Vec<LoraTarget> = vec![LoraTarget::Q, LoraTarget::V], Training "Adapters on"
            .blank("nothing") .wide() .applies(|training, _| training.mode == Mode::Lora);
        /// In full training, the components whose weights do not learn.
        frozen: Vec<Component> = Vec::new(), Training "Frozen weights"
            .flag("freeze") .blank("nothing") .wide() .may_grow()
            .applies(|training, _| training.mode == Mode::Full)
            .offers(|facts, id| facts.freezable.iter().any(|known| known == id));
        /// Pad each row to the capacity. The padding costs as much as one more sequence.
        pad: bool = false, Training "Pad each row to the capacity" .wide();
        /// Run the config's multi-token-prediction modules, and the LM head again for each.
        mtp: bool = false, Training "Multi-token prediction" .wide() .applies(|_, facts| facts.has_mtp);
        /// Let the tokens of each conditional image all see each other.
        block_mask: bool = false, Training "Block mask over image runs" .wide() .applies(|_, facts| facts.is_multimodal);
        /// Put one timestep token before each sample's diffusion tokens.
        timestep_token: bool = false, Training "Prepend a timestep token" .wide() .applies(|_, facts| facts.is_multimodal);
    }
}

impl Default for Training {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl Training {
    /// The backward pass of `component`, in forwards: one for its inputs, and one if its weights learn.
    pub(crate) fn backward(&self, component: Component) -> u8 {
        match (self.mode, component) {
            (Mode::Forward, _) => 0,
            // Both factors of a score are activations, so both always need a gradient.
            (_, Component::AttentionScores | Component::Adapters) => 2,
            (Mode::Full, _) if !self.frozen.contains(&component) => 2,
            _ => 1,
        }
    }

    /// Whether some of the model's own weights do not learn.
    #[doc(hidden)]
    pub fn has_frozen_weights(&self) -> bool {
        self.mode != Mode::Full || !self.frozen.is_empty()
    }

    /// Whether the weights of `component` get gradients.
    pub(crate) fn learns(&self, component: Component) -> bool {
        self.backward(component) == 2
    }

    pub(crate) fn recomputes(&self, component: Component) -> bool {
        self.mode != Mode::Forward
            && match self.recompute {
                Recompute::None => false,
                Recompute::Attention => component == Component::AttentionScores,
                Recompute::Full => component != Component::LmHead,
            }
    }

    /// Whether `product` gets an adapter.
    pub(crate) fn adapts(&self, product: &Product) -> bool {
        self.mode == Mode::Lora && product.targets.iter().any(|one| self.lora_targets.contains(one))
    }
}

choice! {
    /// Which passes run, and which weights learn.
    pub enum Mode {
        Full = "full", "Full training",
            "Backward costs two forwards: one for the inputs' gradients and one for the weights'.";
        Lora = "lora", "LoRA",
            "Only adapters learn. Backward through a frozen matrix costs one forward.";
        Forward = "forward", "Forward only", "No backward pass, as in scoring or evaluation.";
    }
}

choice! {
    /// What the backward pass computes again instead of keeping it.
    pub enum Recompute {
        None = "none", "None", "Every activation is kept.";
        Attention = "attention", "Attention only", "The attention scores are computed again.";
        Full = "full", "Full", "Every layer runs forward again. The LM head does not.";
    }
}

choice! {
    /// How far attention reaches in a packed row.
    pub enum AttentionSpan {
        Document = "document", "Within documents", "A token sees only its own sequence.";
        Row = "row", "Across the row", "A token also sees the sequences packed before its own.";
    }
}
