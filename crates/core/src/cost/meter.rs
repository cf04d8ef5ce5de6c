//! One way to put a number on a bin: exact FLOPs, a fitted time, or a planner's estimate.

use super::{Rates, RowRule, Unit};
use crate::count::Count;
use crate::lengths::Sample;
use crate::model::Mask;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Meter {
    pub(crate) rates: Rates,
    pub(crate) rule: RowRule,
    /// For each bin that is not empty.
    pub(crate) fixed: Count,
    /// Whether a sample costs what the user's table says.
    pub(super) reads_column: bool,
    /// How many of its whole numbers make one of the user's own units.
    pub(crate) scale: f64,
}

impl Meter {
    pub(crate) fn new(rates: Rates, rule: RowRule) -> Self {
        Self { rates, rule, fixed: Count::ZERO, reads_column: false, scale: 1.0 }
    }

    /// `linear`·n + `quadratic`·n².
    pub(super) fn polynomial(
        linear: impl Into<Count>,
        quadratic: impl Into<Count>,
        rule: RowRule,
    ) -> Self {
        let square = Unit::Pair(Mask::Bidirectional);
        Self::new(Rates(vec![(Unit::Token, linear.into()), (square, quadratic.into())]), rule)
    }

    /// The same for coefficients that need not be whole, and sequences of up to `longest` tokens.
    pub(super) fn real_polynomial([linear, quadratic]: [f64; 2], longest: u32) -> Self {
        let scale = scale_for(linear.max(quadratic * f64::from(longest)));
        let [linear, quadratic] = [linear, quadratic].map(|one| (one * scale).round() as u64);
        Self { scale, ..Self::polynomial(linear, quadratic, RowRule::PLAIN) }
    }

    /// The `cost` column, whose values go up to `most`.
    pub(super) fn column(most: f64) -> Self {
        Self {
            reads_column: true,
            scale: scale_for(most),
            ..Self::new(Rates(Vec::new()), RowRule::PLAIN)
        }
    }

    /// A whole bin. An empty one does not run.
    pub(crate) fn row(&self, row: &[Sample]) -> Count {
        if row.is_empty() { Count::ZERO } else { self.fixed + self.under(self.rule, row) }
    }

    /// A sample with its own padding, and no share of its bin's costs.
    pub(crate) fn alone(&self, sample: Sample) -> Count {
        self.under(self.rule.alone(), &[sample])
    }

    /// Whether a bin costs just what its samples do alone.
    pub(crate) fn is_additive(&self) -> bool {
        self.fixed == Count::ZERO && self.rule == self.rule.alone()
    }

    /// The part of a bin's cost that follows from its tokens, however they divide into samples.
    pub(crate) fn by_tokens(&self, tokens: u32) -> Count {
        let (rule, shared) = self.rule.shared(tokens);
        self.fixed + self.rates.cost(rule, &[Sample::text(shared)])
    }

    /// As if attention ran at half its speed, and at double. Only ratios of these costs mean anything.
    pub(crate) fn at_other_attention_speeds(&self) -> [Self; 2] {
        [true, false].map(|slower| {
            let mut meter = self.clone();
            for (unit, rate) in &mut meter.rates.0 {
                *rate = *rate * (1 + u8::from((*unit == Unit::Token) != slower));
            }
            Self { fixed: self.fixed * (2 - u8::from(slower)), ..meter }
        })
    }

    fn under(&self, rule: RowRule, row: &[Sample]) -> Count {
        match self.reads_column {
            true => row.iter().map(|sample| (sample.cost * self.scale).round() as u64).sum(),
            false => self.rates.cost(rule, row),
        }
    }
}

/// A power of two, so that it changes no digit, which takes `most` to about 2^44.
fn scale_for(most: f64) -> f64 {
    libm::scalbn(1.0, 44 - libm::frexp(most).1.max(-900))
}
