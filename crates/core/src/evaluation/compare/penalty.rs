//! What balancing by a proxy costs, measured step by step against balancing by the cost that
//! plans are scored by.

use serde::{Deserialize, Serialize};

use super::run::{Outcome, Run};
use crate::choice::{Choice, choice};
use crate::count::Count;
use crate::display::{counted, percent, signed_percent};
use crate::formula::{Formula, FormulaLine};
use crate::statistics::{self, student};

choice! {
    /// Whether a proxy will do.
    pub enum Judgement {
        GoodEnough = "good-enough", "good enough", "The whole interval is at or below +1%.";
        Worse = "worse", "not good enough", "The whole interval is above +1%.";
        Unclear = "unclear", "too close to call", "The interval has +1% inside it.";
        Unranked = "unranked", "not ranked", "In most steps one of the two plans breaks a rule.";
    }
}

/// How much longer a proxy makes a step: 0.02 is 2% longer than with the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Penalty {
    /// The mean over the steps.
    pub mean: f64,
    /// Student's 95% interval for that mean. It takes two steps.
    pub interval: Option<[f64; 2]>,
    /// The steps in which both plans keep every sequence within capacity. Only those count.
    pub steps: u64,
    /// What follows.
    pub judgement: Judgement,
}

impl Penalty {
    /// A proxy is good enough if it makes steps at most this much longer.
    pub const TOLERANCE: f64 = 0.01;

    pub(super) fn paired(proxy: &Run, exact: &Run, cost: &dyn Fn(&Outcome) -> Count) -> Self {
        let pairs = proxy.outcomes.iter().zip(&exact.outcomes);
        let fair = pairs.filter(|(one, other)| {
            one.faults.is_empty() && other.faults.is_empty() && cost(other) > Count::ZERO
        });
        let penalty = Self::of(
            &fair.map(|(one, other)| cost(one).share_of(cost(other)) - 1.0).collect::<Vec<_>>(),
        );
        // The few steps that a faulty pipeline gets right are no fair sample.
        let is_fair = 2 * penalty.steps >= exact.outcomes.len() as u64;
        Self { judgement: if is_fair { penalty.judgement } else { Judgement::Unranked }, ..penalty }
    }

    fn of(differences: &[f64]) -> Self {
        let (mean, interval) = (statistics::mean(differences), statistics::interval(differences));
        let judgement = match interval.unwrap_or([mean; 2]) {
            _ if differences.is_empty() => Judgement::Unranked,
            [_, high] if high <= Self::TOLERANCE => Judgement::GoodEnough,
            [low, _] if low > Self::TOLERANCE => Judgement::Worse,
            _ => Judgement::Unclear,
        };
        Self { mean, interval, steps: differences.len() as u64, judgement }
    }

    pub(super) fn formula(&self, figure: &str, title: &str, other_speeds: &[Self; 2]) -> Formula {
        let exact = |share: f64| format!("{:+.6}%", share * 100.0);
        let line =
            |label: &str, expression, value| FormulaLine { label: label.into(), expression, value };
        let mut lines = vec![line(
            "Mean",
            format!(
                "{} in all ÷ {}",
                exact(self.mean * self.steps as f64),
                counted(self.steps, "step")
            ),
            exact(self.mean),
        )];
        if let Some([low, high]) = self.interval {
            let t = student(self.steps as usize - 1);
            let error = (high - self.mean) / t * 100.0;
            lines.push(line(
                "95% interval",
                format!("the mean ± {t:.3} (Student's t) × {error:.6}% (its standard error)"),
                [low, high].map(signed_percent).join(" to "),
            ));
        }
        for (other, speed) in
            other_speeds.iter().zip(["Attention at half speed", "Attention at double speed"])
        {
            lines.push(line(
                speed,
                format!("the same plans, scored again: {}", other.judgement.label()),
                exact(other.mean),
            ));
        }
        let rule = "For each step, its critical path when balanced by the proxy ÷ that when balanced by the baseline − 1.";
        Formula::new(figure, title, rule, lines, "Verdict", self.judgement.label().into())
    }

    /// `4.10% longer`.
    pub fn change(&self) -> String {
        match self.mean {
            0.0 => "no longer".into(),
            mean => {
                format!("{} {}", percent(mean.abs()), if mean > 0.0 { "longer" } else { "shorter" })
            }
        }
    }

    /// `+3.02% to +5.18%`, if it has an interval that is more than a point.
    pub fn range(&self) -> Option<String> {
        Some(
            self.interval.filter(|[low, high]| high - low > 1e-4)?.map(signed_percent).join(" to "),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Student's own example, Cushny and Peebles' sleep data, for which R's paired `t.test` gives
    /// 0.7001142 to 2.4598858.
    #[test]
    fn the_interval_is_that_of_a_paired_t_test() {
        let penalty = Penalty::of(&[1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]);
        let [low, high] = penalty.interval.unwrap();
        assert!(
            (low - 0.700_114_2).abs() < 1e-4 && (high - 2.459_885_8).abs() < 1e-4,
            "{low} {high}"
        );
    }

    #[test]
    fn the_judgement_follows_the_interval_and_not_the_mean() {
        let judged =
            [&[0.0, 0.001, 0.002][..], &[0.05, 0.051, 0.052], &[0.0, 0.1, 0.05], &[0.02], &[]];
        let expected = [
            Judgement::GoodEnough,
            Judgement::Worse,
            Judgement::Unclear,
            Judgement::Worse,
            Judgement::Unranked,
        ];
        assert_eq!(judged.map(|steps| Penalty::of(steps).judgement), expected);
    }
}
