//! The one type behind every exact figure.

mod cost;

use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Mul};

use serde::{Deserialize, Serialize};

pub(crate) use self::cost::{Cost, CostUnit};
use crate::error::{Error, Field, Result};

/// An exact number of FLOPs, parameters or tokens. It can pass 2^64.
///
/// JSON holds it as a bare integer with every digit, and JavaScript as a `BigInt`.
// Arithmetic sticks at `u128::MAX` instead of wrapping, so one `checked` call on a total vouches
// for every sum and product behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Count(u128);

impl Count {
    /// Nothing.
    pub const ZERO: Self = Self(0);

    /// The exact value.
    pub fn get(self) -> u128 {
        self.0
    }

    /// The nearest float, for ratios and drawing.
    pub fn to_f64(self) -> f64 {
        self.0 as f64
    }

    /// The part of `whole` that this is, or 0 when `whole` is nothing.
    pub fn share_of(self, whole: Self) -> f64 {
        if whole == Self::ZERO { 0.0 } else { self.to_f64() / whole.to_f64() }
    }

    /// How far this is above `other`, or nothing when it is not.
    pub fn excess_over(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// The nearest to an estimate.
    pub(crate) fn rounded(estimate: f64) -> Self {
        Self(estimate.round() as u128)
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if self.0 == u128::MAX {
            return Err(Error::new(
                Field::Model,
                "This model and these lengths take more FLOPs than 128 bits can count.",
                "Check the config's sizes, or use fewer or shorter sequences.",
            ));
        }
        Ok(self)
    }
}

impl<T: Into<u128>> From<T> for Count {
    fn from(value: T) -> Self {
        Self(value.into())
    }
}

impl<T: Into<Count>> Add<T> for Count {
    type Output = Self;

    fn add(self, other: T) -> Self {
        Self(self.0.saturating_add(other.into().0))
    }
}

impl<T: Into<Count>> AddAssign<T> for Count {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<T: Into<Count>> Mul<T> for Count {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        Self(self.0.saturating_mul(other.into().0))
    }
}

impl<T: Into<Count>> Sum<T> for Count {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl<T: Into<Count>> Product<T> for Count {
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors.fold(Self(1), Mul::mul)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_survives_later_arithmetic() {
        let large = Count::from(1u128 << 100);
        assert!((large * large + 1u8).checked().is_err());
        assert_eq!((large * 2u8).checked().unwrap().get(), 1 << 101);
    }

    #[test]
    fn json_keeps_every_digit() {
        let json = serde_json::to_string(&Count::from((1u128 << 70) + 1)).unwrap();
        assert_eq!(json, "1180591620717411303425");
    }
}
