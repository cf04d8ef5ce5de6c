//! A measured speed, in any of its units.

use crate::choice::choice;
use crate::error::{Error, Field, Result, quoted};
use crate::number::{read_real, reals};

choice! {
    /// What a measured speed is given as.
    pub enum RateUnit {
        JobTokens = "job-tokens", "Tokens/s, whole job", "Each token counts once, whatever the model parallelism.";
        GpuTokens = "gpu-tokens", "Tokens/s per GPU", "The whole job's tokens, over all its GPUs.";
        StepSeconds = "step-seconds", "Seconds per step", "One optimizer step, with all its micro-batches.";
        Timers = "timers", "Timers, in ms", "Forward, backward and optimizer time, each over all of a step's micro-batches.";
    }
}

impl RateUnit {
    /// Whether the speed in tokens then depends on the size of a step.
    pub(super) fn is_a_time(self) -> bool {
        matches!(self, Self::StepSeconds | Self::Timers)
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
    /// Reads one number, or three for timers.
    pub(super) fn read(unit: RateUnit, text: &str) -> Result<Self> {
        let refuse = |problem: &str, advice| Error::new(Field::Rate, problem, advice);
        if text.trim().is_empty() {
            return Err(refuse("There is no speed yet.", "Give the one that your run measured."));
        }
        let one = || {
            let problem = format!("{} is not a number.", quoted(text.trim()));
            read_real(text).ok_or_else(|| refuse(&problem, "Type one such as 50,419, 50k or 1.28."))
        };
        Ok(match unit {
            RateUnit::JobTokens => Self::TokensPerSecond(one()?),
            RateUnit::GpuTokens => Self::TokensPerSecondPerGpu(one()?),
            RateUnit::StepSeconds => Self::StepSeconds(one()?),
            RateUnit::Timers => Self::TimersMs(reals(text).ok_or_else(|| {
                refuse(
                    "These are not three times.",
                    "Give forward, backward and optimizer, as in 400,800,80.",
                )
            })?),
        })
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
