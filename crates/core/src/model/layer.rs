//! One layer: a mixer, feed-forwards and norms, any of which may be missing.

use super::Mask;
use super::attention::Attention;
use super::feed_forward::{Experts, Mlp};
use super::latent::Latent;
use super::operation::{Norm, Operation};
use super::recurrent::{DeltaNet, Mamba};
use crate::display::grouped;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Layer {
    pub(crate) mixer: Option<Mixer>,
    pub(crate) mlp: Option<Mlp>,
    pub(crate) experts: Option<Experts>,
    /// Norms over the hidden size.
    pub(super) norms: u64,
    /// Whatever else the family puts in a layer.
    pub(super) extras: Vec<Operation>,
}

/// What lets tokens see each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mixer {
    Attention(Attention),
    Latent(Latent),
    DeltaNet(DeltaNet),
    Mamba(Mamba),
}

impl Layer {
    /// A mixer and an MLP, each after a norm.
    pub(super) fn dense(mixer: impl Into<Mixer>, mlp: Mlp) -> Self {
        Self { mixer: Some(mixer.into()), mlp: Some(mlp), norms: 2, ..Self::default() }
    }

    /// A mixer and experts, each after a norm.
    pub(super) fn sparse(mixer: impl Into<Mixer>, experts: Experts) -> Self {
        Self { mixer: Some(mixer.into()), experts: Some(experts), norms: 2, ..Self::default() }
    }

    pub(super) fn with_norms(self, norms: u64) -> Self {
        Self { norms, ..self }
    }

    /// With so many more values kept for the backward pass.
    pub(super) fn saving(mut self, values: u64) -> Self {
        self.extras.push(Operation::Saved(values));
        self
    }

    pub(super) fn operations(&self, hidden: u64, norm: Norm) -> Vec<Operation> {
        let mut operations = match &self.mixer {
            Some(Mixer::Attention(attention)) => attention.operations(hidden, norm.code),
            Some(Mixer::Latent(latent)) => latent.operations(hidden),
            Some(Mixer::DeltaNet(delta_net)) => delta_net.operations(hidden),
            Some(Mixer::Mamba(mamba)) => mamba.operations(hidden),
            None => Vec::new(),
        };
        operations.extend(self.mlp.iter().flat_map(|mlp| mlp.operations(hidden)));
        operations.extend(self.experts.iter().flat_map(|experts| experts.operations(hidden)));
        operations.extend((0..self.norms).map(|_| Operation::from(norm)));
        let blocks = [self.mixer.is_some(), self.mlp.is_some() || self.experts.is_some()];
        operations.extend(blocks.iter().filter(|&&has| has).map(|_| Operation::Residual(hidden)));
        operations.extend(&self.extras);
        operations
    }

    /// `GQA 32/8, window 4,096 · MLP 14,336`.
    pub(crate) fn describe(&self) -> String {
        let mixer = self.mixer.map(|mixer| mixer.describe());
        let mlp = self.mlp.map(|mlp| format!("MLP {}", grouped(mlp.width)));
        let experts = self.experts.map(|experts| experts.describe());
        [mixer, mlp, experts].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

impl Mixer {
    fn describe(&self) -> String {
        let masked = |name: String, mask: Mask| match mask {
            Mask::Causal => name,
            _ => format!("{name}, {}", mask.describe()),
        };
        match self {
            Self::Attention(attention) => masked(attention.describe(), attention.mask),
            Self::Latent(latent) => {
                let indexer = if latent.indexer.is_some() { " + indexer" } else { "" };
                masked(format!("MLA {}{indexer}", latent.heads), latent.mask)
            }
            Self::DeltaNet(_) => "Gated delta net".into(),
            Self::Mamba(_) => "Mamba-2".into(),
        }
    }
}

impl From<Attention> for Mixer {
    fn from(attention: Attention) -> Self {
        Self::Attention(attention)
    }
}

impl From<Latent> for Mixer {
    fn from(latent: Latent) -> Self {
        Self::Latent(latent)
    }
}
