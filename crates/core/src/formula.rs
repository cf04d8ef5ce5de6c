//! Arithmetic that can show its working. A figure is computed by building one of these values, so
//! the formula shown and the number computed cannot drift apart.

use serde::{Deserialize, Serialize};

use crate::count::{Cost, Count};
use crate::display::grouped;

/// How one figure comes about, with this scenario's numbers filled in.
///
/// The wording is for people and may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Formula {
    /// The JSON key of the figure, or the id of a component.
    pub figure: String,
    /// The figure's name.
    pub title: String,
    /// The rule in words.
    pub rule: String,
    /// The working.
    pub lines: Vec<FormulaLine>,
    /// How the lines give the value, such as `Sum`.
    pub outcome: String,
    /// The figure, with every digit.
    pub value: String,
}

/// One line of a [`Formula`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FormulaLine {
    /// What the line counts.
    pub label: String,
    /// Its numbers and their meanings.
    pub expression: String,
    /// What they come to.
    pub value: String,
}

impl Formula {
    pub(crate) fn sum(figure: &str, title: &str, rule: &str, terms: &[Term]) -> Self {
        Self::new(figure, title, rule, lines(terms), "Sum", grouped(total(terms)))
    }

    pub(crate) fn largest(figure: &str, title: &str, rule: &str, terms: &[Term]) -> Self {
        Self::new(figure, title, rule, lines(terms), "Largest", grouped(largest(terms)))
    }

    pub(crate) fn measure(figure: &str, title: &str, rule: &str, real: &Real, unit: &str) -> Self {
        let number = real.value * if unit == "%" { 100.0 } else { 1.0 };
        // At least six significant digits.
        let decimals = (5.0 - libm::floor(libm::log10(number))).clamp(6.0, 30.0) as usize;
        let value =
            if number == 0.0 { format!("0{unit}") } else { format!("{number:.decimals$}{unit}") };
        Self::single(figure, title, rule, real.text.clone(), value)
    }

    pub(crate) fn single(
        figure: &str,
        title: &str,
        rule: &str,
        expression: String,
        value: String,
    ) -> Self {
        let line = FormulaLine { label: title.into(), expression, value: value.clone() };
        Self::new(figure, title, rule, vec![line], "Result", value)
    }

    pub(crate) fn new(
        figure: &str,
        title: &str,
        rule: &str,
        lines: Vec<FormulaLine>,
        outcome: &str,
        value: String,
    ) -> Self {
        let (figure, title, rule) = (figure.into(), title.into(), rule.into());
        Self { figure, title, rule, lines, outcome: outcome.into(), value }
    }
}

/// An exact product whose factors know what they stand for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    label: String,
    factors: Vec<(Count, &'static str)>,
}

impl Term {
    pub(crate) fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), factors: Vec::new() }
    }

    pub(crate) fn times(mut self, factor: impl Into<Count>, meaning: &'static str) -> Self {
        self.factors.push((factor.into(), meaning));
        self
    }

    /// A factor that is followed by its unit.
    pub(crate) fn times_cost(self, cost: Cost) -> Self {
        self.times(cost.amount(), cost.unit().symbol())
    }

    /// A factor that would only clutter the working when it is 1.
    pub(crate) fn repeated(self, factor: impl Into<Count>, meaning: &'static str) -> Self {
        let factor = factor.into();
        if factor.get() == 1 { self } else { self.times(factor, meaning) }
    }

    pub(crate) fn value(&self) -> Count {
        self.factors.iter().map(|&(factor, _)| factor).product()
    }

    pub(crate) fn line(&self) -> FormulaLine {
        let factors: Vec<_> =
            self.factors.iter().map(|&(factor, meaning)| named(grouped(factor), meaning)).collect();
        FormulaLine {
            label: self.label.clone(),
            expression: factors.join(" × "),
            value: grouped(self.value()),
        }
    }
}

fn lines(terms: &[Term]) -> Vec<FormulaLine> {
    terms.iter().map(Term::line).collect()
}

pub(crate) fn total(terms: &[Term]) -> Count {
    terms.iter().map(Term::value).sum()
}

pub(crate) fn largest(terms: &[Term]) -> Count {
    terms.iter().map(Term::value).max().unwrap_or_default()
}

/// Which of `count` ascending values, from 1, is the least that `percent` of them do not pass.
pub(crate) fn nearest_rank(count: u64, percent: u64) -> u64 {
    (count * percent).div_ceil(100)
}

/// A share or a time, with the expression that gave it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Real {
    pub(crate) value: f64,
    text: String,
}

impl Real {
    /// `above ÷ below`, or 0 when there is nothing below.
    pub(crate) fn share(above: &Term, below: &Term) -> Self {
        Self {
            value: above.value().share_of(below.value()),
            text: match (above.line().expression, below.line().expression, below.factors.len()) {
                (above, _, 0) => above,
                (above, below, 1) => format!("{above} ÷ {below}"),
                (above, below, _) => format!("{above} ÷ ({below})"),
            },
        }
    }

    /// `1 − part ÷ (ranks × whole)`, subtracted as integers so that a small share keeps its digits.
    pub(crate) fn shortfall(part: Cost, ranks: Option<u32>, whole: Cost) -> Self {
        let all = whole * ranks.unwrap_or(1);
        let below = ranks.into_iter().fold(Term::new(""), |term, ranks| term.times(ranks, "ranks"));
        let share = Self::share(&Term::new("").times_cost(part), &below.times_cost(whole));
        Self {
            value: all.excess_over(part).amount().share_of(all.amount()),
            text: format!("1 − {}", share.text),
        }
    }

    /// Divides by `factor`, which is written in units of `scale`.
    pub(crate) fn over(self, factor: f64, scale: f64, meaning: &str) -> Self {
        Self {
            value: self.value / (factor * scale),
            text: format!("{} ÷ {factor}{meaning}", self.text),
        }
    }
}

fn named(number: String, meaning: &str) -> String {
    if meaning.is_empty() { number } else { format!("{number}\u{a0}{meaning}") }
}
