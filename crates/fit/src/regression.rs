//! The constants that make some runs' estimates nearest to their measured times.

use flopsheet_core::time::{FITTED, Fitted, TimedRun};
use rmpfit::{MPFitter, MPResult};

/// An error of this share counts in full, and a larger one for less and less: some runs are just slow.
const USUAL_ERROR: f64 = 0.06;
/// A constant that is e times its prior costs as much as a run that is off by this share.
const PRIOR_WEIGHT: f64 = 0.06;

struct Regression<'a>(&'a [&'a TimedRun]);

/// It starts from the priors, so the last fit has no say in it.
pub(crate) fn fit(runs: &[&TimedRun]) -> Result<Fitted, String> {
    let mut logs = vec![0.0; constants_count()];
    Regression(runs).mpfit(&mut logs).map_err(|fault| fault.to_string())?;
    Ok(constants(&logs))
}

fn constants_count() -> usize {
    { FITTED }.entries().len()
}

/// From the logarithm of each over its prior, which keeps it positive.
fn constants(logs: &[f64]) -> Fitted {
    let mut fitted = FITTED;
    for ((_, value, prior), &log) in fitted.entries().into_iter().zip(logs) {
        *value = prior.unwrap_or(1.0) * libm::exp(log);
    }
    fitted
}

/// Its square is the soft-L1 loss of `error`.
fn robust(error: f64) -> f64 {
    error * (2.0 / (1.0 + libm::hypot(1.0, error / USUAL_ERROR))).sqrt()
}

impl MPFitter for Regression<'_> {
    fn eval(&mut self, logs: &[f64], residuals: &mut [f64]) -> MPResult<()> {
        let fitted = constants(logs);
        let errors =
            self.0.iter().map(|run| robust(libm::log(run.estimate(&fitted) / run.seconds)));
        let all = errors.chain(logs.iter().map(|log| PRIOR_WEIGHT * log));
        residuals.iter_mut().zip(all).for_each(|(residual, value)| *residual = value);
        Ok(())
    }

    fn number_of_points(&self) -> usize {
        self.0.len() + constants_count()
    }
}
