//! What a planner takes a bin to cost, and what its plan is then scored by.

use serde::{Deserialize, Serialize};

use super::prime_rl::prime_rl_estimate;
use super::{Meter, Pass, Pricing, Rates, RowRule, Unit};
use crate::choice::choice;
use crate::count::Count;
use crate::display::{duration, flops};
use crate::error::{Error, Field, Result};
use crate::job::Scenario;
use crate::markup::Value;
use crate::model::{Component, Mask, Shape};

choice! {
    /// The cost that a strategy evens out, in every one of its phases.
    #[derive(Default)]
    pub enum BalanceBy {
        #[default]
        Own = "own", "Own estimate", "The estimate that the trainer itself uses.";
        Flops = "flops", "Exact FLOPs", "The exact count of the forward pass.";
        SumOfSquares = "n2", "Sum of n²", "The squared length of each sequence, added up.";
        Tokens = "tokens", "Tokens", "The length of each sequence, added up.";
        PaddedSquares = "n2-padded", "n² with padding",
            "Sum of n², with a bin's unused room as one more sequence: hyper-parallel's padding cost.";
        Custom = "custom", "Your coefficients", "a·n + b·n², with your own a and b.";
        Column = "column", "Your cost column", "The column named cost beside the lengths.";
        Time = "time", "Fitted time", "The time fitted to your measured micro-batches.";
    }
}

choice! {
    /// What a plan is scored by, and so the unit of every cost in its report.
    #[derive(Default)]
    pub enum ScoreBy {
        #[default]
        Flops = "flops", "Exact FLOPs", "Forward FLOPs, as if every one took equally long.";
        Time = "time", "Fitted time", "The time fitted to your measured micro-batches, in femtoseconds.";
    }
}

impl ScoreBy {
    /// Femtoseconds are fine enough to hold a time for each pair of tokens as a whole number.
    pub(crate) const IN_A_SECOND: f64 = 1e15;

    /// A cost for people: `14.9 PFLOP` or `9.81 s`.
    pub fn show(self, cost: f64) -> String {
        if self == Self::Time { duration(cost / Self::IN_A_SECOND) } else { flops(cost) }
    }

    /// A cost as a figure.
    #[doc(hidden)]
    pub fn value(self, cost: Count) -> Value {
        let unit = if self == Self::Time { "fs" } else { "FLOP" };
        Value::number(cost, unit, self.show(cost.to_f64()))
    }

    /// Its name within a sentence.
    pub fn name(self) -> &'static str {
        if self == Self::Time { "the fitted time" } else { "exact FLOPs" }
    }

    /// What a cost is called: `forward cost` or `fitted time`.
    pub fn noun(self) -> &'static str {
        if self == Self::Time { "fitted time" } else { "forward cost" }
    }

    /// The same cost, to balance by.
    pub fn baseline(self) -> BalanceBy {
        if self == Self::Time { BalanceBy::Time } else { BalanceBy::Flops }
    }

    pub(crate) fn unit(self) -> &'static str {
        if self == Self::Time { "fs" } else { "FLOPs" }
    }
}

/// A cost of the user's own: n tokens are taken to cost `linear`·n + `quadratic`·n².
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CustomCost {
    /// For each token.
    pub linear: f64,
    /// For each token squared.
    pub quadratic: f64,
}

impl CustomCost {
    const ADVICE: &str = "Give a and b of a·n + b·n², as in 24576, 1. Neither may be negative.";

    /// Reads two numbers, parted by a comma or a space.
    ///
    /// # Errors
    /// When there are not two, one is negative, or both are 0.
    pub fn read(text: &str) -> Result<Self> {
        let parts = text.split([',', ' ', ';']).filter(|part| !part.is_empty());
        match parts.map(|part| part.parse().ok()).collect::<Option<Vec<f64>>>().as_deref() {
            Some(&[linear, quadratic]) => Self { linear, quadratic }.checked(),
            _ => Err(Error::new(Field::CustomCost, "These are not two numbers.", Self::ADVICE)),
        }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let is_usable = |one: f64| one == 0.0 || (1e-30..=1e30).contains(&one);
        if is_usable(self.linear) && is_usable(self.quadratic) && self.linear + self.quadratic > 0.0
        {
            return Ok(self);
        }
        let problem = "Each coefficient must be 0 or from 1e-30 to 1e30, and one must be above 0.";
        Err(Error::new(Field::CustomCost, problem, Self::ADVICE))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Estimate {
    /// Whatever the plan is scored by.
    Scored,
    Exact,
    Time,
    Tokens,
    SumOfSquares,
    PaddedSquares,
    Custom,
    Column,
    PrimeRl,
    Verl,
    HyperParallel,
}

impl BalanceBy {
    pub(crate) fn estimate(self, own: Option<Estimate>) -> Estimate {
        match self {
            Self::Own => own.unwrap_or(Estimate::Tokens),
            Self::Flops => Estimate::Exact,
            Self::SumOfSquares => Estimate::SumOfSquares,
            Self::Tokens => Estimate::Tokens,
            Self::PaddedSquares => Estimate::PaddedSquares,
            Self::Custom => Estimate::Custom,
            Self::Column => Estimate::Column,
            Self::Time => Estimate::Time,
        }
    }
}

impl Estimate {
    /// Two coefficients in place of a model also stand in for a trainer's estimate of that model.
    pub(crate) fn meter(self, scenario: &Scenario, pricing: &Pricing) -> Result<Meter> {
        let settings = &scenario.settings;
        let rule = RowRule::new(&settings.training, settings.capacity);
        // n² is twice the causal pairs less n, so a diffusion sample's further pairs count twice too.
        let of_pairs = |[linear, quadratic]: [Count; 2]| {
            let causal = (Unit::Pair(Mask::Causal), quadratic * 2u8);
            Meter::new(
                Rates(vec![(Unit::Token, linear.excess_over(quadratic)), causal]),
                rule.alone(),
            )
        };
        let missing = |field, problem: &str, advice: &str| Error::new(field, problem, advice);
        Ok(match (self, &scenario.model.0) {
            (Self::Scored, _) => {
                settings.score_by.baseline().estimate(None).meter(scenario, pricing)?
            }
            (Self::Exact, _)
            | (Self::PrimeRl | Self::HyperParallel, Shape::Coefficients { .. }) => {
                Meter::new(pricing.rates(Pass::Forward), rule)
            }
            (Self::PrimeRl, Shape::Config(reading)) => of_pairs(prime_rl_estimate(reading)),
            (Self::HyperParallel, _) => Meter { scale: 2.0, ..of_pairs(doubled_backbone(pricing)) },
            (Self::Tokens, _) => Meter::polynomial(1u8, 0u8, RowRule::PLAIN),
            (Self::SumOfSquares, _) => Meter::polynomial(0u8, 1u8, RowRule::PLAIN),
            (Self::PaddedSquares, _) => {
                Meter::polynomial(0u8, 1u8, RowRule::PLAIN.padded_to(settings.capacity))
            }
            (Self::Verl, _) => Meter::polynomial(24_576u32, 1u8, RowRule::PLAIN),
            (Self::Custom, _) => {
                let none = || {
                    missing(
                        Field::CustomCost,
                        "There are no coefficients to balance by.",
                        CustomCost::ADVICE,
                    )
                };
                let CustomCost { linear, quadratic } = settings.custom_cost.ok_or_else(none)?;
                Meter::real_polynomial([linear, quadratic], settings.capacity)
            }
            (Self::Column, _) => {
                let advice = "Add a column named cost, with a number on every row, or balance by something else.";
                let none = || missing(Field::BalanceBy, "The lengths have no cost column.", advice);
                Meter::column(
                    scenario
                        .lengths
                        .table
                        .cost
                        .iter()
                        .copied()
                        .reduce(f64::max)
                        .ok_or_else(none)?,
                )
            }
            (Self::Time, _) => {
                let advice = "Give measured micro-batch times, or plan and score by FLOPs.";
                let none = || {
                    missing(Field::Timings, "There are no measurements to fit a time to.", advice)
                };
                let fit = scenario.timings.as_ref().ok_or_else(none)?.fit();
                let [fixed, linear, quadratic] =
                    [fit.fixed_ms, fit.ms_per_token, fit.ms_per_token_squared]
                        .map(|ms| Count::from((ms * (ScoreBy::IN_A_SECOND / 1e3)).round() as u128));
                Meter {
                    fixed,
                    scale: ScoreBy::IN_A_SECOND / 1e3,
                    ..Meter::polynomial(linear, quadratic, rule)
                }
            }
        })
    }
}

/// Twice hyper-parallel's estimate, to keep it whole. That has no LM head, and n²/2 pairs in every
/// layer. It knows only latent attention; taking other models the same way is this project's extension.
fn doubled_backbone(pricing: &Pricing) -> [Count; 2] {
    let mut sums = [Count::ZERO; 2];
    for charge in &pricing.charges {
        match (charge.unit, charge.component) {
            (_, Component::LmHead | Component::Adapters) => {}
            (Unit::Token, _) => sums[0] += charge.rate.value() * 2u8,
            (Unit::Pair(_), _) => sums[1] += charge.rate.value(),
        }
    }
    sums
}
