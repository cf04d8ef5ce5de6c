//! A described distribution, and the one histogram that stands for it.
//!
//! No random numbers are involved: n sequences sit at the n mid-quantiles. Links store the
//! description, so this rule can never change.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use super::table::{Table, refuse, too_long, too_many};
use crate::error::Result;
use crate::limits;

/// Beyond this many sequences, neighbours in a part share a length.
const QUANTILES: u64 = 1 << 15;
const PARTS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Distribution {
    pub(crate) parts: Vec<Part>,
    /// Longer sequences are cut to this.
    pub(crate) cap: Option<u64>,
    pub(crate) sequences: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub(crate) percent: f64,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Fixed {
        length: u64,
    },
    /// Both ends included.
    Uniform {
        min: u64,
        max: u64,
    },
    Lognormal {
        median: u64,
        sigma: f64,
    },
}

impl Distribution {
    pub(super) fn is_fixed(&self) -> bool {
        self.parts.iter().all(|part| matches!(part.shape, Shape::Fixed { .. }))
    }

    pub(super) fn to_table(&self) -> Result<Table> {
        let whole = self.check()?;
        let mut counts = BTreeMap::new();
        let (mut percent, mut placed) = (0.0, 0);
        for part in &self.parts {
            percent += part.percent;
            let until = libm::round(self.sequences as f64 * (percent / whole)) as u64;
            let sequences = until - placed;
            let points = sequences.min(QUANTILES);
            for (point, length) in (0..points).zip(part.shape.quantiles(points)) {
                let length = length.clamp(1, self.cap.unwrap_or(u64::MAX));
                if length > limits::TOKENS.into() {
                    let mut refusal = too_long("The distribution's longest sequence", length);
                    refusal.advice = "Add a cap, such as cap=128k.".into();
                    return Err(refusal);
                }
                let count = sequences * (point + 1) / points - sequences * point / points;
                *counts.entry(length as u32).or_default() += count;
            }
            placed = until;
        }
        Ok(Table::histogram(counts))
    }

    /// Returns the sum of the shares.
    fn check(&self) -> Result<f64> {
        if self.sequences > limits::SEQUENCES {
            return Err(too_many(self.sequences.into()));
        }
        if self.sequences == 0 || self.cap == Some(0) {
            return Err(refuse("sequences or cap is 0.", "Each must be at least 1."));
        }
        if self.parts.len() > PARTS {
            return Err(refuse("A mixture has a limit of 32 parts.", "Paste a histogram instead."));
        }
        let whole: f64 = self.parts.iter().map(|part| part.percent).sum();
        if self.parts.iter().any(|part| part.percent < 0.0) || !(99.5..=100.5).contains(&whole) {
            return Err(refuse(
                format!("The parts' shares add up to {}%.", libm::round(whole * 100.0) / 100.0),
                "Put a share before each part, such as 70% and 30%, that add up to 100%.",
            ));
        }
        self.parts.iter().try_for_each(|part| part.shape.check()).map(|()| whole)
    }
}

impl Shape {
    fn check(self) -> Result<()> {
        match self {
            Self::Fixed { length: 0 }
            | Self::Uniform { min: 0, .. }
            | Self::Lognormal { median: 0, .. } => {
                Err(refuse("A length, min or median is 0.", "Each must be at least 1."))
            }
            Self::Uniform { min, max } if min > max => {
                Err(refuse(format!("min is {min}, above the max of {max}."), "Swap them."))
            }
            Self::Lognormal { sigma, .. } if !(0.0..=10.0).contains(&sigma) => Err(refuse(
                format!("sigma is {sigma}."),
                "It is the spread of the length's logarithm, from 0 to 10; 1 is typical.",
            )),
            _ => Ok(()),
        }
    }

    /// The lengths at (i + ½) / `points`.
    fn quantiles(self, points: u64) -> Vec<u64> {
        match self {
            Self::Fixed { length } => vec![length; points as usize],
            Self::Uniform { min, max } => {
                let (span, halves) = (u128::from(max - min) + 1, u128::from(2 * points));
                (0..points).map(|i| min + (span * u128::from(2 * i + 1) / halves) as u64).collect()
            }
            Self::Lognormal { median, sigma } => {
                let length = |z: f64| libm::round(median as f64 * libm::exp(sigma * z)) as u64;
                normal_quantiles(points).into_iter().map(length).collect()
            }
        }
    }
}

/// Newton's method on the upper tail, which is convex, walking outwards from the middle so that
/// each point starts from the one before.
fn normal_quantiles(points: u64) -> Vec<f64> {
    let mut quantiles = vec![0.0; points as usize];
    let mut z = 0.0;
    for lower in (0..points / 2).rev() {
        let tail = (lower as f64 + 0.5) / points as f64;
        for _ in 0..32 {
            let density = libm::exp(-z * z / 2.0) / libm::sqrt(TAU);
            let step = (libm::erfc(z * FRAC_1_SQRT_2) / 2.0 - tail) / density;
            z += step;
            // The error left is about the square of the step.
            if step.abs() < 1e-7 {
                break;
            }
        }
        quantiles[lower as usize] = -z;
        quantiles[(points - 1 - lower) as usize] = z;
    }
    quantiles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_quantiles_match_the_tables() {
        // The points at 97.5% and 99.95%.
        assert!((normal_quantiles(20)[19] - 1.959_963_984_540_054).abs() < 1e-12);
        assert!((normal_quantiles(1000)[999] - 3.290_526_731_491_926).abs() < 1e-12);
        assert_eq!(normal_quantiles(1), [0.0]);
    }
}
