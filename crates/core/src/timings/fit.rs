//! Least squares with no negative coefficient.

use serde::{Deserialize, Serialize};

use super::{Timing, Timings};
use crate::display::percent;

pub(super) const FEWEST_ROWS: usize = 4;

/// A micro-batch is taken to last `fixed_ms` + `ms_per_token`·Σn + `ms_per_token_squared`·Σn².
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimeFit {
    /// For any micro-batch.
    pub fixed_ms: f64,
    /// For each token.
    pub ms_per_token: f64,
    /// For each sequence's length, squared.
    pub ms_per_token_squared: f64,
    /// The share of the times' variance that it explains.
    pub r_squared: f64,
    /// The root of the mean squared residual.
    pub rms_error_ms: f64,
}

/// The fit, and two with one term fewer. In JSON the fit's own keys stand at the top.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// With both terms.
    #[serde(flatten)]
    pub fit: TimeFit,
    /// With no term for Σn².
    pub tokens_alone: TimeFit,
    /// With no term for Σn.
    pub squares_alone: TimeFit,
    /// What was fitted.
    pub measured: Vec<Measured>,
    /// What the text was taken to be.
    pub read_as: String,
    /// Reasons not to trust it.
    pub warnings: Vec<String>,
}

/// One measured micro-batch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured {
    /// Its time.
    pub ms: f64,
    /// Σn.
    pub tokens: f64,
    /// Σn².
    pub squares: f64,
}

impl TimeFit {
    /// The time that it gives a micro-batch, in milliseconds.
    pub fn predict(&self, of: Measured) -> f64 {
        self.fixed_ms + self.ms_per_token * of.tokens + self.ms_per_token_squared * of.squares
    }

    /// `2.10 ms + 51.2 µs·Σn + 39.1 ns·Σn²`.
    pub fn describe(&self) -> String {
        let terms =
            [(self.fixed_ms, ""), (self.ms_per_token, "·Σn"), (self.ms_per_token_squared, "·Σn²")];
        let terms = terms.into_iter().filter(|&(ms, _)| ms > 0.0);
        let terms: Vec<_> =
            terms.map(|(ms, of)| format!("{}{of}", crate::display::duration(ms / 1e3))).collect();
        terms.join(" + ")
    }
}

impl Calibration {
    /// Its finding, in a sentence.
    pub fn headline(&self) -> String {
        let [both, tokens, squares] =
            [&self.fit, &self.tokens_alone, &self.squares_alone].map(|fit| percent(fit.r_squared));
        format!(
            "The fit explains {both} of the variance; tokens alone explain {tokens}, and n² alone {squares}"
        )
    }
}

impl Timings {
    /// The fit, beside those on tokens alone and on n² alone.
    pub fn calibration(&self) -> Calibration {
        let measured = measured(&self.rows);
        let doubts = [
            (
                solve(&measured, FIXED | TOKENS | SQUARES).is_none(),
                "These micro-batches cannot tell the three terms apart. Measure some with other numbers of tokens and other lengths.",
            ),
            (
                self.fit.r_squared < 0.8,
                "The lengths explain these times poorly. Leave out warm-up, and time spent waiting for other ranks.",
            ),
            (measured.len() < 10, "So few micro-batches fit almost anything. Measure some dozens."),
        ];
        Calibration {
            fit: self.fit.clone(),
            tokens_alone: best_of(&measured, FIXED | TOKENS),
            squares_alone: best_of(&measured, FIXED | SQUARES),
            read_as: self.read_as.clone(),
            warnings: doubts
                .into_iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, doubt)| doubt.into())
                .collect(),
            measured,
        }
    }
}

/// A set of terms is some of these bits. Of sets that fit equally well, the lowest is taken.
const TOKENS: u8 = 1;
const SQUARES: u8 = 2;
const FIXED: u8 = 4;

pub(super) fn both_terms(rows: &[Timing]) -> TimeFit {
    best_of(&measured(rows), FIXED | TOKENS | SQUARES)
}

fn measured(rows: &[Timing]) -> Vec<Measured> {
    let one = |row: &Timing| {
        let lengths = row.lengths.iter().map(|&tokens| f64::from(tokens));
        Measured {
            ms: row.ms,
            tokens: lengths.clone().sum(),
            squares: lengths.map(|n| n * n).sum(),
        }
    };
    rows.iter().map(one).collect()
}

/// The constrained optimum is the free one over some subset of the terms, so try them all.
fn best_of(rows: &[Measured], allowed: u8) -> TimeFit {
    let count = rows.len() as f64;
    let mean = rows.iter().map(|row| row.ms).sum::<f64>() / count;
    let variance: f64 = rows.iter().map(|row| (row.ms - mean) * (row.ms - mean)).sum();
    let mut best = TimeFit {
        fixed_ms: mean,
        ms_per_token: 0.0,
        ms_per_token_squared: 0.0,
        r_squared: 0.0,
        rms_error_ms: (variance / count).sqrt(),
    };
    for solved in
        (1..=allowed).filter(|terms| terms & !allowed == 0).filter_map(|terms| solve(rows, terms))
    {
        let [ms_per_token, ms_per_token_squared, fixed_ms] = solved;
        let fit = TimeFit { fixed_ms, ms_per_token, ms_per_token_squared, ..best };
        let error: f64 =
            rows.iter().map(|&row| row.ms - fit.predict(row)).map(|miss| miss * miss).sum();
        let r_squared = 1.0 - error / variance;
        if solved.iter().all(|&one| one >= 0.0) && r_squared > best.r_squared + 1e-14 {
            best = TimeFit { r_squared, rms_error_ms: (error / count).sqrt(), ..fit };
        }
    }
    best
}

/// Free least squares, by Gram-Schmidt. None if one of the terms is a mix of the others.
fn solve(rows: &[Measured], terms: u8) -> Option<[f64; 3]> {
    let mut table: Vec<[f64; 4]> =
        rows.iter().map(|row| [row.tokens, row.squares, 1.0, row.ms]).collect();
    let dot = |table: &[[f64; 4]], one: usize, other: usize| {
        table.iter().map(|row| row[one] * row[other]).sum::<f64>()
    };
    let (sizes, used) = (
        [0, 1, 2].map(|term| dot(&table, term, term)),
        (0..3).filter(|term| terms >> term & 1 == 1),
    );
    let mut shares = [[0.0; 4]; 3];
    for term in used.clone() {
        let size = Some(dot(&table, term, term)).filter(|&left| left > sizes[term] * 1e-12)?;
        for later in term + 1..4 {
            shares[term][later] = dot(&table, term, later) / size;
            table.iter_mut().for_each(|row| row[later] -= row[term] * shares[term][later]);
        }
    }
    let mut solved = [0.0; 3];
    for term in used.rev() {
        solved[term] = shares[term][3]
            - (term + 1..3).map(|later| shares[term][later] * solved[later]).sum::<f64>();
    }
    Some(solved)
}
