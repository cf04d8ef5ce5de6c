//! What a model is made of, once its shape no longer matters. Every count is a sum over these.

use crate::cost::{Component, LoraTarget, Mask};
use crate::count::Count;
use crate::formula::Term;

/// A weight matrix that tokens are multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matrix {
    pub(crate) name: &'static str,
    pub(crate) component: Component,
    pub(crate) inputs: u64,
    pub(crate) outputs: u64,
    pub(crate) biased: bool,
    /// How many the model holds. None, if it borrows another's weights.
    pub(crate) copies: u64,
    /// How many a token meets.
    pub(crate) active: u64,
    /// The LoRA targets that put an adapter on it.
    pub(crate) targets: &'static [LoraTarget],
}

impl Matrix {
    pub(super) fn new(name: &'static str, component: Component, inputs: u64, outputs: u64) -> Self {
        Self { name, component, inputs, outputs, biased: false, copies: 1, active: 1, targets: &[] }
    }

    pub(super) fn biased(self, biased: bool) -> Self {
        Self { biased, ..self }
    }

    pub(super) fn adapted_by(self, targets: &'static [LoraTarget]) -> Self {
        Self { targets, ..self }
    }

    pub(crate) fn weights(&self, layers: u64, copies: u64) -> Term {
        Term::new(self.name)
            .repeated(layers, "layers")
            .repeated(copies, "experts")
            .times(self.inputs, "in")
            .times(self.outputs, "out")
    }
}

/// The products of queries with keys and of their weights with values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scores {
    pub(crate) name: &'static str,
    pub(crate) heads: u64,
    /// Multiply-adds for one head and one pair.
    pub(crate) width: u64,
    pub(crate) mask: Mask,
    /// The values that generation keeps for one key.
    pub(crate) cached: u64,
    /// Whether an earlier layer wrote them.
    pub(crate) borrows_cache: bool,
}

/// Work of a recurrent layer that is no product with weights, and so can only be estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Recurrence {
    pub(crate) name: &'static str,
    /// They multiply to the multiply-adds for one token.
    pub(crate) factors: [(u64, &'static str); 3],
}

impl Recurrence {
    /// The values that one sequence carries from token to token.
    pub(crate) fn state(&self) -> Count {
        let [_products, (channels, _), (depth, _)] = self.factors;
        Count::from(channels) * depth
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Matrix(Matrix),
    /// Looked up, so free: a name, rows and their width.
    Table(&'static str, u64, u64),
    /// Parameters that take part in no product: norms, scales, sinks, convolution taps.
    Loose(Count),
    Scores(Scores),
    Recurrence(Recurrence),
}

impl Part {
    pub(super) fn loose(parameters: impl Into<Count>) -> Self {
        Self::Loose(parameters.into())
    }
}

impl From<Matrix> for Part {
    fn from(matrix: Matrix) -> Self {
        Self::Matrix(matrix)
    }
}

/// Each distinct part of a model, with the number of layers that have it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Parts(Vec<(Part, u64)>);

impl Parts {
    pub(super) fn add(&mut self, parts: impl IntoIterator<Item = Part>, layers: u64) {
        for part in parts {
            match self.0.iter_mut().find(|(known, _)| *known == part) {
                Some((_, count)) => *count += layers,
                None => self.0.push((part, layers)),
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Part, u64)> {
        self.0.iter().copied()
    }

    pub(crate) fn all_parameters(&self) -> Vec<Term> {
        self.parameters(|matrix| matrix.copies)
    }

    /// All but the experts that a token is not routed to.
    pub(crate) fn active_parameters(&self) -> Vec<Term> {
        self.parameters(|matrix| matrix.copies.min(matrix.active))
    }

    fn parameters(&self, copies: fn(&Matrix) -> u64) -> Vec<Term> {
        let (mut terms, mut biases, mut loose) = (Vec::new(), Count::ZERO, Count::ZERO);
        for (part, layers) in self.iter() {
            match part {
                Part::Matrix(matrix) => {
                    terms.push(matrix.weights(layers, copies(&matrix)));
                    if matrix.biased {
                        biases += Count::from(layers) * copies(&matrix) * matrix.outputs;
                    }
                }
                Part::Table(name, rows, width) => {
                    terms.push(Term::new(name).times(rows, "rows").times(width, "wide"));
                }
                Part::Loose(parameters) => loose += parameters * layers,
                Part::Scores(_) | Part::Recurrence(_) => {}
            }
        }
        terms.push(Term::new("Biases").times(biases, ""));
        terms.push(Term::new("Norms and other vectors").times(loose, ""));
        terms.retain(|term| term.value() > Count::ZERO);
        terms
    }
}
