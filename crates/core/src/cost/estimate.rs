//! What a planner takes a bin to cost. A plan is made with an estimate and scored with exact FLOPs.

use super::prime_rl::prime_rl_estimate;
use super::{Mask, Rates, RowRule};
use crate::Count;
use crate::choice::choice;
use crate::lengths::Sample;
use crate::model::{Model, Shape};

choice! {
    /// The cost that a strategy evens out, in every one of its phases.
    #[derive(Default)]
    pub enum BalanceBy {
        #[default]
        Own = "own", "Own estimate", "The estimate that the trainer itself uses.";
        Flops = "flops", "Exact FLOPs", "The count that the plan is scored by.";
        SumOfSquares = "n2", "Sum of n²", "The squared length of each sequence, added up.";
        Tokens = "tokens", "Tokens", "The length of each sequence, added up.";
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Estimate {
    Exact,
    SumOfSquares,
    Tokens,
    PrimeRl,
}

pub(crate) type BinCost<'a> = Box<dyn Fn(&[Sample]) -> Count + 'a>;

impl BalanceBy {
    pub(crate) fn estimate(self, own: Estimate) -> Estimate {
        match self {
            Self::Own => own,
            Self::Flops => Estimate::Exact,
            Self::SumOfSquares => Estimate::SumOfSquares,
            Self::Tokens => Estimate::Tokens,
        }
    }
}

impl Estimate {
    /// `forward` and `rule` give the exact cost. Two coefficients in place of a model also stand
    /// in for a trainer's estimate of that model.
    pub(crate) fn of_bin<'a>(
        self,
        model: &Model,
        forward: &'a Rates,
        rule: RowRule,
    ) -> BinCost<'a> {
        let sum = |each: fn(Count) -> Count| -> BinCost {
            Box::new(move |bin| bin.iter().map(|sample| each(sample.tokens.into())).sum())
        };
        match (self, &model.0) {
            (Self::Exact, _) | (Self::PrimeRl, Shape::Coefficients { .. }) => {
                Box::new(move |bin| forward.cost(rule, bin))
            }
            (Self::Tokens, _) => sum(|tokens| tokens),
            (Self::SumOfSquares, _) => sum(|tokens| tokens * tokens),
            (Self::PrimeRl, Shape::Config(reading)) => {
                let [linear, quadratic] = prime_rl_estimate(reading);
                // Its n² stands for twice the causal pairs, so a diffusion sample's further pairs
                // count twice too.
                Box::new(move |bin| {
                    let each = bin.iter().map(|&sample| {
                        let tokens = Count::from(rule.tokens(sample));
                        let square = tokens * tokens + rule.extra_pairs(Mask::Causal, sample) * 2u8;
                        linear * tokens + quadratic * square
                    });
                    each.sum()
                })
            }
        }
    }
}
