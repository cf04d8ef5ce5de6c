//! What a token and a query-key pair cost, whatever that is counted in.

use super::{RowRule, WorkUnit};
use crate::count::Count;
use crate::lengths::Sample;

/// One rate for each unit of work that has a cost.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rates(pub(super) Vec<Rate>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rate {
    pub(super) cost: Count,
    pub(super) per: WorkUnit,
}

/// The cost of a sequence, in two parts.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScoresAndRest {
    pub(crate) scores: Count,
    pub(crate) rest: Count,
}

/// n tokens cost `linear`·n + `quadratic`·n².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Polynomial {
    pub(crate) linear: Count,
    pub(crate) quadratic: Count,
}

impl Rates {
    pub(crate) fn cost(&self, rule: RowRule, row: &[Sample]) -> Count {
        self.0.iter().map(|rate| rate.cost * rule.amount(rate.per, row)).sum()
    }

    /// At most the attention of one plain sequence, and convex in its tokens.
    pub(super) fn least_scores(&self, tokens: u64) -> Count {
        let scores = |rate: &Rate| match rate.per {
            WorkUnit::Token => Count::ZERO,
            WorkUnit::Pair(mask) => rate.cost * mask.convex().pairs(tokens),
        };
        self.0.iter().map(scores).sum()
    }

    /// The cost of one plain sequence.
    pub(crate) fn scores_and_rest(&self, tokens: u32) -> ScoresAndRest {
        let mut parts = ScoresAndRest::default();
        for rate in &self.0 {
            match rate.per {
                WorkUnit::Token => parts.rest += rate.cost * tokens,
                WorkUnit::Pair(mask) => parts.scores += rate.cost * mask.pairs(tokens.into()),
            }
        }
        parts
    }
}

impl ScoresAndRest {
    pub(crate) fn total(self) -> Count {
        self.scores + self.rest
    }
}

impl Polynomial {
    pub(crate) fn new(linear: impl Into<Count>, quadratic: impl Into<Count>) -> Self {
        Self { linear: linear.into(), quadratic: quadratic.into() }
    }
}
