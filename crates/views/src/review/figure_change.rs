//! One figure in A and in B.

use flopsheet_core::display::{counted, ratio, signed_percent};
use flopsheet_core::statistics::interval_of_change;
use serde::Serialize;

use super::changes::ABSENT;
use crate::document::{Cell, KeyFigure, Row, Tone, Value};

const SAME: &str = "same";
const POINTS: &str = " points";

/// One figure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FigureChange {
    /// Its name for programs.
    pub key: String,
    /// Its name for people.
    pub name: String,
    /// In A, and in B. A share is from 0 to 1.
    pub values: [Option<f64>; 2],
    /// The units of those.
    pub units: [String; 2],
    /// Those two, as people read them.
    pub shown: [String; 2],
    /// From one to the other, in words.
    pub change: String,
    /// For a mean over steps, the 95% interval of B less A.
    pub interval: Option<[f64; 2]>,
    /// That interval, in the terms of `change`.
    #[serde(skip)]
    range: Option<String>,
}

impl FigureChange {
    /// `either` is one of `sides`.
    pub(super) fn new(either: &KeyFigure, sides: [Option<&KeyFigure>; 2]) -> Self {
        let both = sides[0].zip(sides[1]);
        let interval = both.and_then(|(a, b)| interval_of_change(&a.steps, &b.steps));
        let unit = |figure: &KeyFigure| {
            if figure.is_share { "share of 1".into() } else { figure.value.unit.clone() }
        };
        let range = both.zip(interval).and_then(|((a, _), ends)| {
            let (low, high) = size(a, ends[0]).zip(size(a, ends[1]))?;
            (low != high).then(|| format!("{} to {high}", low.trim_end_matches(POINTS)))
        });
        Self {
            key: either.key.clone(),
            name: either.name.clone(),
            values: sides.map(|figure| figure?.value.to_f64()),
            units: sides.map(|figure| figure.map(unit).unwrap_or_default()),
            shown: sides
                .map(|figure| figure.map_or(ABSENT.into(), |figure| figure.value.to_string())),
            change: both.and_then(|(a, b)| change(a, b)).unwrap_or(ABSENT.into()),
            interval,
            range,
        }
    }

    /// None unless the figure is a mean over steps on both sides.
    pub(super) fn finding(sides: [Option<&KeyFigure>; 2]) -> Option<String> {
        let (a, b) = sides[0].zip(sides[1])?;
        let Self { name, shown: [before, after], change, interval, range, .. } =
            Self::new(b, sides);
        let ([low, high], name) = (interval?, name.split(',').next()?.to_lowercase());
        let steps = match [a, b].map(|figure| figure.steps.len() as u64) {
            [a, b] if a == b => counted(b, "step"),
            [a, b] => format!("A's {} and B's {b}", counted(a, "step")),
        };
        let range = range.map(|range| format!(" (95% interval {range})")).unwrap_or_default();
        let doubt = if low < 0.0 && 0.0 < high { " That may be chance." } else { "" };
        Some(match change == SAME {
            true => format!("Over {steps}, the mean {name} stays at {after}."),
            false => format!(
                "Over {steps}, the mean {name} goes from {before} to {after}: {change}{range}.{doubt}"
            ),
        })
    }

    pub(super) fn row(&self) -> Row {
        let side = |place: usize, tone| match self.values[place] {
            Some(value) => Cell::toned(
                tone,
                Value::number(value, &self.units[place], self.shown[place].clone()),
            ),
            None => Cell::absent(),
        };
        let tone = if self.change == SAME { Tone::Quiet } else { Tone::Changed };
        let change = Cell { note: self.range.clone(), ..Cell::toned(tone, &self.change[..]) };
        Row::new(&self.key, &self.name, [side(0, Tone::Quiet), side(1, Tone::Plain), change])
    }
}

/// None for figures of different units.
fn change(a: &KeyFigure, b: &KeyFigure) -> Option<String> {
    let (from, to) = (a.value.to_f64()?, b.value.to_f64()?);
    (a.value.unit == b.value.unit).then(|| match to / from {
        // Arithmetic in another order moves the last bits.
        _ if (from - to).abs() <= from.abs() * 1e-14 => SAME.into(),
        times @ 2.0.. if times.is_finite() && !a.is_share => ratio(times),
        _ => size(a, to - from).unwrap_or("from none".into()),
    })
}

/// A `difference` from `a`, in points of a share and otherwise in percent. None if `a` is 0.
fn size(a: &KeyFigure, difference: f64) -> Option<String> {
    match a.is_share {
        true => Some(signed_percent(difference).replace('%', POINTS)),
        false => Some(difference / a.value.to_f64()?)
            .filter(|share| share.is_finite())
            .map(signed_percent),
    }
}
