//! A count together with its unit.

use std::fmt;
use std::ops::{Add, Mul};

use super::Count;

/// What some work takes. Adding or comparing two of different units is a bug, and panics.
// The user chooses the unit, so it cannot be a type parameter. There is no `PartialOrd`, whose
// `<` would answer false for two units and hide the bug.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cost {
    amount: Count,
    unit: CostUnit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CostUnit {
    Flops,
    /// Fine enough to hold a time per pair of tokens as a whole number.
    Femtoseconds,
    Tokens,
    /// The unit of the estimate with this name, which means nothing beside any other.
    Proxy(&'static str),
}

impl CostUnit {
    pub(crate) fn of(self, amount: impl Into<Count>) -> Cost {
        Cost { amount: amount.into(), unit: self }
    }

    /// What follows an amount in a formula.
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Flops => "FLOPs",
            Self::Femtoseconds => "fs",
            Self::Tokens => "tokens",
            Self::Proxy(name) => name,
        }
    }
}

impl Cost {
    pub(crate) fn unit(self) -> CostUnit {
        self.unit
    }

    /// The bare number, for a report that states the unit beside it or a loop within one unit.
    pub(crate) fn amount(self) -> Count {
        self.amount
    }

    /// The bare number, which must be in `unit`.
    #[track_caller]
    pub(crate) fn amount_in(self, unit: CostUnit) -> Count {
        assert!(self.unit == unit, "a cost in {} was used as one in {unit}", self.unit);
        self.amount
    }

    /// How far this is above `other`, or nothing when it is not.
    #[track_caller]
    pub(crate) fn excess_over(self, other: Self) -> Self {
        self.unit.of(self.amount.excess_over(other.amount_in(self.unit)))
    }
}

impl Add for Cost {
    type Output = Self;

    #[track_caller]
    fn add(self, other: Self) -> Self {
        self.unit.of(self.amount + other.amount_in(self.unit))
    }
}

impl<T: Into<Count>> Mul<T> for Cost {
    type Output = Self;

    fn mul(self, times: T) -> Self {
        self.unit.of(self.amount * times)
    }
}

impl fmt::Display for CostUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.symbol())
    }
}

#[cfg(test)]
mod tests {
    use super::CostUnit::{Femtoseconds, Flops, Proxy};

    #[test]
    fn arithmetic_keeps_the_unit() {
        assert_eq!((Flops.of(2u8) + Flops.of(3u8)) * 4u8, Flops.of(20u8));
        assert_ne!(Flops.of(5u8), Femtoseconds.of(5u8));
    }

    #[test]
    #[should_panic(expected = "a cost in fs was used as one in FLOPs")]
    fn two_units_cannot_be_added() {
        let _ = Flops.of(1u8) + Femtoseconds.of(1u8);
    }

    #[test]
    #[should_panic(expected = "a cost in verl was used as one in n²")]
    fn two_proxies_cannot_be_compared() {
        let _ = Proxy("n²").of(1u8).excess_over(Proxy("verl").of(2u8));
    }
}
