//! Measured times against a fit, and what the fit misses.

use flopsheet_core::display::{duration, grouped};
use flopsheet_core::{Measured, TimeFit};

use crate::backend::Ink;
use crate::plot::Units;
use crate::scatter::{Axis, Dot, Scatter};
use crate::table::fact;
use crate::{Detail, Value};

/// The axes of time count femtoseconds.
const PER_MILLISECOND: f64 = 1e12;

/// The most measurements that are drawn.
const DOTS: usize = 400;
const TERMS: [&str; 3] = ["Both terms", "Tokens alone", "n² alone"];
const NAMES: [[&str; 2]; 3] = [
    ["fit", "fit-residuals"],
    ["fit-tokens", "fit-tokens-residuals"],
    ["fit-squares", "fit-squares-residuals"],
];

impl Scatter {
    /// Some of `rows`, evenly spaced, each with its place.
    pub fn thinned(rows: &[Measured]) -> Vec<(u64, Measured)> {
        (0..).zip(rows.iter().copied()).step_by(rows.len().div_ceil(DOTS)).collect()
    }

    /// For each of `fits`, its times and its residuals, on scales that they all share. The first
    /// fit is the one in use. Each of `rows` has its place in the input, from 0.
    pub fn of_fits(fits: &[TimeFit], rows: &[(u64, Measured)]) -> Vec<[Self; 2]> {
        let all =
            || fits.iter().flat_map(|fit| rows.iter().map(|&(_, row)| (fit.predict(row), row.ms)));
        let most = all().map(|(fitted, measured)| fitted.max(measured)).fold(0.0, f64::max)
            * 1.04
            * PER_MILLISECOND;
        let reach = (all().map(|(fitted, measured)| (measured - fitted).abs()).fold(0.0, f64::max)
            * 1.1
            * PER_MILLISECOND)
            .max(most / 1e3);
        let chart = |place: usize, residuals: bool| {
            let fit = &fits[place];
            let dot = |&(number, row): &(u64, Measured)| {
                let (fitted, miss) = (fit.predict(row), row.ms - fit.predict(row));
                let residual =
                    format!("{}{}", if miss < 0.0 { '−' } else { '+' }, duration(miss.abs() / 1e3));
                let facts = vec![
                    fact("Σn", Value::amount(row.tokens)),
                    fact("Σn²", Value::amount(row.squares)),
                    fact("Measured", Value::seconds(row.ms / 1e3)),
                    fact("Fitted", Value::seconds(fitted / 1e3)),
                    fact("Residual", Value::number(miss / 1e3, "s", residual)),
                ];
                Dot {
                    at: (
                        fitted * PER_MILLISECOND,
                        if residuals { miss } else { row.ms } * PER_MILLISECOND,
                    ),
                    ink: if place == 0 { Ink::AccentMid } else { Ink::Faint },
                    label: None,
                    name: format!("timing{number}"),
                    detail: Detail {
                        heading: format!("Micro-batch {}", grouped(number + 1)),
                        facts,
                    },
                }
            };
            let (title, y_name, y_range) = match residuals {
                true => (
                    format!("Off by {} (RMS)", duration(fit.rms_error_ms / 1e3)),
                    "residual",
                    -reach..reach,
                ),
                false => (format!("R² {:.3}", fit.r_squared), "measured", 0.0..most),
            };
            Self {
                name: NAMES[place][usize::from(residuals)].into(),
                topic: format!("{}: {}", TERMS[place], fit.describe()),
                title,
                dots: rows.iter().map(dot).collect(),
                axes: [
                    Axis { name: "fitted".into(), units: Units::Time, range: 0.0..most },
                    Axis { name: y_name.into(), units: Units::Time, range: y_range },
                ],
                ideal: if residuals { 0.0 } else { 1.0 },
                height: if residuals { 72.0 } else { 140.0 },
                noun: "Micro-batch".into(),
                inks: Vec::new(),
            }
        };
        (0..fits.len()).map(|place| [chart(place, false), chart(place, true)]).collect()
    }
}
