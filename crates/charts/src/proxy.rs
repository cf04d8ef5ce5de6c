//! A proxy's value for each bin, against what the bin is scored at.

use flopsheet_core::display::{grouped, ratio};
use flopsheet_core::{BinCosts, Verdict};

use crate::backend::Ink;
use crate::plot::Units;
use crate::scatter::{Axis, Dot, Scatter};
use crate::table::fact;
use crate::{Detail, Value};

impl Scatter {
    /// The bins of the proxy that `verdict` is about. Its wrongly ranked pair is marked A and B.
    pub fn of_proxy(verdict: &Verdict) -> Self {
        let (evidence, scored_by) = (&verdict.evidence, verdict.judged_in());
        let pair =
            evidence.misranked.iter().flat_map(|pair| pair.bins.iter().zip([Some("A"), Some("B")]));
        let bins: Vec<_> = evidence.bins.iter().map(|bin| (bin, None)).chain(pair).collect();
        // Proxies come in units of every size, so the axis gives shares of the largest value.
        let most = |of: fn(&BinCosts) -> f64| {
            bins.iter().map(|(bin, _)| of(bin)).fold(f64::MIN_POSITIVE, f64::max)
        };
        let (most_proxy, most_cost) =
            (most(|bin| bin.proxy), most(|bin| bin.judged().to_f64()).max(1.0));
        let dot = |&(bin, label): &(&BinCosts, Option<&str>)| Dot {
            at: (bin.proxy / most_proxy, bin.judged().to_f64()),
            ink: if label.is_some() { Ink::Accent } else { Ink::Faint },
            label: label.map(String::from),
            name: String::new(),
            detail: Detail {
                heading: format!(
                    "{} of step {}",
                    label.map_or("A bin".into(), |label| format!("Bin {label}")),
                    grouped(bin.step + 1)
                ),
                facts: vec![
                    fact("Sequences", Value::count(bin.sequences)),
                    fact("Tokens", Value::count(bin.tokens)),
                    fact("By the proxy", Value::amount(bin.proxy)),
                    fact("Cost", crate::value::cost(scored_by, bin.judged().to_f64())),
                ],
            },
        };
        let dots: Vec<Dot> = bins.iter().map(dot).collect();
        let (across, up) = dots.iter().fold((0.0, 0.0), |(x, y), dot| (x + dot.at.0, y + dot.at.1));
        let title = match &evidence.misranked {
            Some(pair) => format!(
                "The proxy ranks A above B, though B costs {} as much",
                ratio(pair.bins[1].judged().share_of(pair.bins[0].judged()))
            ),
            None => "The proxy ranks no two bins of a step wrongly".into(),
        };
        Self {
            name: "proxy".into(),
            topic: format!(
                "{} against {}, bin by bin",
                verdict.name(verdict.asked.balance_by),
                verdict.judged_by.name()
            ),
            title,
            dots,
            axes: [
                Axis {
                    name: format!(
                        "{}, share of the largest",
                        verdict.name(verdict.asked.balance_by)
                    ),
                    units: Units::Share,
                    range: 0.0..1.02,
                },
                Axis {
                    name: if scored_by == verdict.scored_by {
                        scored_by.noun()
                    } else {
                        "estimated time"
                    }
                    .into(),
                    units: scored_by.into(),
                    range: 0.0..most_cost * 1.05,
                },
            ],
            ideal: if across > 0.0 { up / across } else { 0.0 },
            height: 176.0,
            noun: "Bin".into(),
            inks: Vec::new(),
        }
    }
}
