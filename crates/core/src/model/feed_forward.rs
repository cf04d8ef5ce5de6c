//! Dense MLPs and mixtures of experts.

use super::keys::Keys;
use super::operation::{Activation, Operation, Product};
use super::{Component, LoraTarget};
use crate::error::{Error, Field, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mlp {
    pub(crate) width: u64,
    gated: bool,
    biased: bool,
}

impl Mlp {
    /// Three matrices: gate, up and down.
    pub(super) fn gated(width: u64) -> Self {
        Self { width, gated: true, biased: false }
    }

    /// Two matrices: up and down.
    pub(super) fn plain(width: u64) -> Self {
        Self { gated: false, ..Self::gated(width) }
    }

    /// Gated, unbiased, and `intermediate_size` wide.
    pub(super) fn read(keys: &Keys) -> Result<Self> {
        Ok(Self::gated(keys.size("intermediate_size")?))
    }

    pub(super) fn biased(self, biased: bool) -> Self {
        Self { biased, ..self }
    }

    pub(super) fn operations(&self, hidden: u64) -> Vec<Operation> {
        let names = ["MLP gate", "MLP up", "MLP down"];
        let matrices = self.matrices(names, Component::DenseMlp, hidden).map(Operation::from);
        matrices.chain([self.activation(1)]).collect()
    }

    /// For a token that meets so many such MLPs.
    fn activation(self, active: u64) -> Operation {
        Operation::Activation(Activation { width: active * self.width, gated: self.gated })
    }

    fn matrices(
        self,
        [gate, up, down]: [&'static str; 3],
        component: Component,
        hidden: u64,
    ) -> impl Iterator<Item = Product> {
        let all = [
            Product::new(gate, component, hidden, self.width).adapted_by(&[LoraTarget::Gate]),
            Product::new(up, component, hidden, self.width).adapted_by(&[LoraTarget::Up]),
            Product::new(down, component, self.width, hidden).adapted_by(&[LoraTarget::Down]),
        ];
        all.into_iter().skip(usize::from(!self.gated)).map(move |matrix| matrix.biased(self.biased))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Experts {
    pub(crate) count: u64,
    pub(crate) active: u64,
    pub(crate) expert: Mlp,
    pub(super) router_bias: bool,
    /// All shared experts, as one MLP.
    pub(crate) shared: Option<Mlp>,
    /// A learned scalar weighs the shared expert.
    pub(super) shared_gate: bool,
    /// The routed experts work at this width, between two projections.
    pub(super) latent: Option<u64>,
}

impl Experts {
    /// Routed experts alone. `count_key` is the family's own name for their number.
    pub(super) fn read(keys: &Keys, count_key: &str, expert: Mlp) -> Result<Self> {
        Self::routed(keys, [count_key, "num_experts_per_tok"], expert)
    }

    pub(super) fn routed(
        keys: &Keys,
        [count_key, top_key]: [&str; 2],
        expert: Mlp,
    ) -> Result<Self> {
        let (count, active) = (keys.size(count_key)?, keys.size(top_key)?);
        if active > count {
            return Err(Error::new(
                Field::Model,
                format!("{top_key} is {active}, above the {count} experts of {count_key}."),
                "A token cannot use more experts than there are: check both keys.",
            ));
        }
        let (router_bias, shared_gate) = (false, false);
        Ok(Self { count, active, expert, router_bias, shared: None, shared_gate, latent: None })
    }

    /// With a shared expert of the routed ones' kind, unless `width` is 0.
    pub(super) fn sharing(self, width: u64) -> Self {
        Self { shared: (width > 0).then_some(Mlp { width, ..self.expert }), ..self }
    }

    pub(super) fn operations(&self, hidden: u64) -> Vec<Operation> {
        let router = Product::new("Router", Component::Router, hidden, self.count);
        let mut matrices = vec![router.biased(self.router_bias)];
        let names = ["Expert gate", "Expert up", "Expert down"];
        let routed = self.expert.matrices(names, Component::Experts, self.latent.unwrap_or(hidden));
        matrices.extend(routed.map(|one| Product {
            copies: self.count,
            active: self.active,
            ..one
        }));
        if let Some(shared) = self.shared {
            let names = ["Shared expert gate", "Shared expert up", "Shared expert down"];
            matrices.extend(shared.matrices(names, Component::Experts, hidden));
        }
        if self.shared_gate {
            matrices.push(Product::new("Shared expert weight", Component::Router, hidden, 1));
        }
        if let Some(latent) = self.latent {
            // Such experts are unbiased, and their projections follow the shared expert.
            let biased = self.shared.is_some_and(|shared| shared.biased);
            let side =
                |name, from, to| Product::new(name, Component::Other, from, to).biased(biased);
            matrices.push(side("Into the experts' width", hidden, latent));
            matrices.push(side("Out of the experts' width", latent, hidden));
        }
        let routing = Operation::Routing(self.active * self.latent.unwrap_or(hidden));
        let others = [routing, self.expert.activation(self.active)];
        let shared = self.shared.map(|shared| shared.activation(1));
        matrices.into_iter().map(Operation::from).chain(others).chain(shared).collect()
    }

    /// `MoE 8 of 256 + shared`.
    pub(super) fn describe(&self) -> String {
        let shared = if self.shared.is_some() { " + shared" } else { "" };
        format!("MoE {} of {}{shared}", self.active, self.count)
    }
}
