//! One way to give a bin a cost: exact FLOPs, a fitted time, or a planner's estimate.

use super::{CustomCost, FlopCounter, Pass, Polynomial, Rate, Rates, RowRule, ScoreBy, WorkUnit};
use crate::count::{Cost, CostUnit, Count};
use crate::lengths::Sample;
use crate::model::Mask;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CostFunction {
    unit: CostUnit,
    rates: Rates,
    rule: RowRule,
    /// For each bin that is not empty.
    fixed: Count,
    /// Whether a sample costs what the user's table says.
    reads_column: bool,
    /// How many of its whole numbers make one of the user's own units.
    scale: f64,
}

impl CostFunction {
    fn new(unit: CostUnit, rates: Rates, rule: RowRule) -> Self {
        Self { unit, rates, rule, fixed: Count::ZERO, reads_column: false, scale: 1.0 }
    }

    pub(crate) fn flops(counter: &FlopCounter, pass: Pass, rule: RowRule) -> Self {
        Self::new(CostUnit::Flops, counter.rates(pass), rule)
    }

    pub(crate) fn polynomial(unit: CostUnit, polynomial: Polynomial, rule: RowRule) -> Self {
        let rates = vec![
            Rate { cost: polynomial.linear, per: WorkUnit::Token },
            Rate { cost: polynomial.quadratic, per: WorkUnit::Pair(Mask::Bidirectional) },
        ];
        Self::new(unit, Rates(rates), rule)
    }

    /// A polynomial whose n² is counted as twice the causal pairs less n, so that a diffusion
    /// sample's further pairs count twice too.
    pub(crate) fn causal_polynomial(unit: CostUnit, polynomial: Polynomial, rule: RowRule) -> Self {
        let Polynomial { linear, quadratic } = polynomial;
        let rates = vec![
            Rate { cost: linear.excess_over(quadratic), per: WorkUnit::Token },
            Rate { cost: quadratic * 2u8, per: WorkUnit::Pair(Mask::Causal) },
        ];
        Self::new(unit, Rates(rates), rule.alone())
    }

    /// So many seconds for each unit of work.
    pub(crate) fn seconds(rates: impl Iterator<Item = (WorkUnit, f64)>, rule: RowRule) -> Self {
        let rate = |(per, seconds)| Rate { cost: femtoseconds(seconds).max(1u8.into()), per };
        Self::new(CostUnit::Femtoseconds, Rates(rates.map(rate).collect()), rule)
            .with_scale(ScoreBy::FEMTOSECONDS_PER_SECOND)
    }

    /// The user's coefficients, which need not be whole, for sequences of up to `longest` tokens.
    pub(crate) fn custom(CustomCost { linear, quadratic }: CustomCost, longest: u32) -> Self {
        let scale = scale_for(linear.max(quadratic * f64::from(longest)));
        let whole = |coefficient: f64| (coefficient * scale).round() as u64;
        let polynomial = Polynomial::new(whole(linear), whole(quadratic));
        Self::polynomial(CostUnit::Proxy("custom"), polynomial, RowRule::PLAIN).with_scale(scale)
    }

    /// The `cost` column, whose values go up to `most`.
    pub(crate) fn column(most: f64) -> Self {
        let free = Self::new(CostUnit::Proxy("column"), Rates::default(), RowRule::PLAIN);
        Self { reads_column: true, ..free.with_scale(scale_for(most)) }
    }

    /// With `fixed` more for each bin that is not empty.
    pub(crate) fn with_fixed(self, fixed: Cost) -> Self {
        Self { fixed: fixed.amount_in(self.unit), ..self }
    }

    /// With `scale` of its whole numbers to one of the user's own units.
    pub(crate) fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    pub(crate) fn unit(&self) -> CostUnit {
        self.unit
    }

    /// A whole bin. An empty one does not run.
    pub(crate) fn row(&self, row: &[Sample]) -> Cost {
        if row.is_empty() { self.unit.of(0u8) } else { self.fixed() + self.under(self.rule, row) }
    }

    /// A whole bin, in the unit that the user knows this cost by.
    pub(crate) fn unscaled_row(&self, row: &[Sample]) -> f64 {
        self.row(row).amount().to_f64() / self.scale
    }

    /// A sample with its own padding, and no share of its bin's costs.
    pub(crate) fn alone(&self, sample: Sample) -> Cost {
        self.under(self.rule.alone(), &[sample])
    }

    /// What every bin that runs costs, whatever is in it.
    pub(crate) fn fixed(&self) -> Cost {
        self.unit.of(self.fixed)
    }

    /// What one token costs, attention scores aside.
    pub(crate) fn per_token(&self) -> Cost {
        self.unit.of(self.rates.scores_and_rest(1).rest)
    }

    /// At most the attention of one plain sequence, and convex in its tokens.
    pub(crate) fn least_scores(&self, tokens: u64) -> Cost {
        self.unit.of(self.rates.least_scores(tokens))
    }

    /// A row of nothing but padding, less the fixed cost.
    pub(crate) fn padding_row(&self) -> Cost {
        self.under(self.rule, &[])
    }

    /// Whether a bin costs just what its samples do alone.
    pub(crate) fn is_additive(&self) -> bool {
        self.fixed == Count::ZERO && self.rule == self.rule.alone()
    }

    /// The part of a bin's cost that follows from its tokens, however they divide into samples.
    pub(crate) fn by_tokens(&self, tokens: u32) -> Cost {
        self.fixed() + self.unit.of(self.rule.shared_cost(&self.rates, tokens))
    }

    /// As if attention ran at half its speed.
    pub(crate) fn with_slower_attention(&self) -> Self {
        self.doubling(CostUnit::Proxy("slower attention"), |per| per != WorkUnit::Token)
    }

    /// As if attention ran at double its speed. All else doubles instead, to keep the costs whole.
    pub(crate) fn with_faster_attention(&self) -> Self {
        let doubled =
            self.doubling(CostUnit::Proxy("faster attention"), |per| per == WorkUnit::Token);
        Self { fixed: self.fixed * 2u8, ..doubled }
    }

    fn doubling(&self, unit: CostUnit, is_doubled: fn(WorkUnit) -> bool) -> Self {
        let mut doubled = Self { unit, ..self.clone() };
        for rate in doubled.rates.0.iter_mut().filter(|rate| is_doubled(rate.per)) {
            rate.cost = rate.cost * 2u8;
        }
        doubled
    }

    fn under(&self, rule: RowRule, row: &[Sample]) -> Cost {
        self.unit.of(match self.reads_column {
            true => row.iter().map(|sample| (sample.cost * self.scale).round() as u64).sum(),
            false => self.rates.cost(rule, row),
        })
    }
}

pub(crate) fn femtoseconds(seconds: f64) -> Count {
    ((seconds * ScoreBy::FEMTOSECONDS_PER_SECOND).round() as u128).into()
}

/// A power of two, so that it changes no digit, which takes `most` to about 2^44.
fn scale_for(most: f64) -> f64 {
    libm::scalbn(1.0, 44 - libm::frexp(most).1.max(-900))
}
