//! A measured speed, in any of its units.

use crate::choice::choice;
use crate::error::{Error, Field, Result, quoted};

choice! {
    /// What a measured speed is given as.
    pub enum RateUnit {
        JobTokens = "job-tokens", "Tokens/s, whole job", "Each token counts once, whatever the model parallelism.";
        GpuTokens = "gpu-tokens", "Tokens/s per GPU", "The whole job's tokens, over all its GPUs.";
        StepSeconds = "step-seconds", "Seconds per step", "One optimizer step, with all its micro-batches.";
        Timers = "timers", "Timers, in ms", "Forward, backward and optimizer time, each over all of a step's micro-batches.";
    }
}

/// A measured speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rate {
    /// For the whole job.
    TokensPerSecond(f64),
    /// The whole job's, over all its GPUs.
    TokensPerSecondPerGpu(f64),
    /// One optimizer step, with all its micro-batches.
    StepSeconds(f64),
    /// Forward, backward and optimizer time, each over all of a step's micro-batches.
    TimersMs([f64; 3]),
}

impl Rate {
    /// Reads one number, or three for timers. Commas part timers, and otherwise group thousands.
    pub(super) fn read(unit: RateUnit, text: &str) -> Result<Self> {
        let number = |word: &str| {
            let word = word.trim_end_matches([',', ';']);
            let is_grouped = crate::number::is_grouped(word.split('.').next().unwrap_or(word), ',');
            if is_grouped { word.replace(',', "").parse().ok() } else { word.parse().ok() }
        };
        match (
            unit,
            text.split(|c: char| c.is_whitespace() || (c == ',' && unit == RateUnit::Timers))
                .filter(|word| !word.is_empty())
                .map(number)
                .collect::<Option<Vec<f64>>>()
                .as_deref(),
        ) {
            (RateUnit::JobTokens, Some(&[rate])) => Ok(Self::TokensPerSecond(rate)),
            (RateUnit::GpuTokens, Some(&[rate])) => Ok(Self::TokensPerSecondPerGpu(rate)),
            (RateUnit::StepSeconds, Some(&[seconds])) => Ok(Self::StepSeconds(seconds)),
            (RateUnit::Timers, Some(&[forward, backward, step])) => {
                Ok(Self::TimersMs([forward, backward, step]))
            }
            (RateUnit::Timers, _) => Err(Error::new(
                Field::Rate,
                "These are not three times.",
                "Give forward, backward and optimizer, as in 400,800,80.",
            )),
            _ => Err(Error::new(
                Field::Rate,
                format!("{} is not a number.", quoted(text.trim())),
                "Type one such as 50419 or 1.28.",
            )),
        }
    }

    pub(super) fn is_possible(self) -> bool {
        let is_measurable = |value: f64| (1e-6..=1e15).contains(&value);
        match self {
            Self::TokensPerSecond(value)
            | Self::TokensPerSecondPerGpu(value)
            | Self::StepSeconds(value) => is_measurable(value),
            Self::TimersMs([forward, rest @ ..]) => {
                is_measurable(forward) && rest.into_iter().all(|ms| ms == 0.0 || is_measurable(ms))
            }
        }
    }
}
