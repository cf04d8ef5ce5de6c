//! The costs that a user can choose to balance a plan by, and to score it by.

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::count::{CostUnit, Count};
use crate::display::{duration, flops};
use crate::error::{Error, Field, Result};
use crate::markup::Value;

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
        Estimate = "estimate", "Estimated time", "The time that each sequence is estimated to take on the device.";
    }
}

impl BalanceBy {
    /// As the cost that plans are judged by, within a sentence.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Estimate => "the estimated time",
            Self::Time => ScoreBy::Time.name(),
            _ => ScoreBy::Flops.name(),
        }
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
    /// The unit of a time as a cost.
    #[doc(hidden)]
    pub const FEMTOSECONDS_PER_SECOND: f64 = 1e15;

    /// A cost for people: `14.9 PFLOP` or `9.81 s`.
    pub fn show(self, cost: f64) -> String {
        if self == Self::Time {
            duration(cost / Self::FEMTOSECONDS_PER_SECOND)
        } else {
            flops(cost)
        }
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

    /// The choice that balances by this cost.
    pub fn baseline(self) -> BalanceBy {
        if self == Self::Time { BalanceBy::Time } else { BalanceBy::Flops }
    }

    pub(crate) fn unit(self) -> CostUnit {
        if self == Self::Time { CostUnit::Femtoseconds } else { CostUnit::Flops }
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
    pub(crate) const ADVICE: &str =
        "Give a and b of a·n + b·n², as in 24576, 1. Neither may be negative.";

    /// Reads two numbers, parted by a comma or a space.
    ///
    /// # Errors
    /// When there are not two, one is negative, or both are 0.
    pub fn read(text: &str) -> Result<Self> {
        let not_two = || Error::new(Field::CustomCost, "These are not two numbers.", Self::ADVICE);
        let [linear, quadratic] = crate::number::reals(text).ok_or_else(not_two)?;
        Self { linear, quadratic }.checked()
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
