//! What becomes of a sequence that is longer than a bin.

use serde::{Deserialize, Serialize};

use crate::Count;
use crate::choice::choice;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::lengths::Sample;

choice! {
    /// What becomes of a sequence above the bin capacity. One that equals it fits.
    #[derive(Default)]
    pub enum Overlong {
        #[default]
        Truncate = "truncate", "Truncate", "Keep the first tokens, as many as fit.";
        Drop = "drop", "Drop", "Leave the whole sequence out.";
        Split = "split", "Split", "Break it into full bins and a remainder.";
        Refuse = "refuse", "Refuse", "Stop with an error.";
    }
}

/// What the capacity does to the whole input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OverlongReport {
    /// What was done with them.
    pub policy: Overlong,
    /// Sequences above the capacity.
    pub sequences: u64,
    /// Sequences left out.
    pub sequences_lost: u64,
    /// Tokens cut off or left out.
    pub tokens_lost: Count,
}

impl OverlongReport {
    /// A sentence to put before any other finding, if a quarter of `tokens` or more is lost.
    pub fn alarm(&self, tokens: Count) -> Option<String> {
        let share = self.tokens_lost.share_of(tokens);
        (share >= 0.25).then(|| {
            format!("This capacity loses {} of the tokens.", crate::display::percent(share))
        })
    }

    /// The report as a sentence, given the tokens of the whole input.
    pub fn describe(&self, tokens: Count) -> String {
        let (sequences, lost) =
            (counted(self.sequences, "sequence"), counted(self.tokens_lost, "token"));
        let share = crate::display::percent(self.tokens_lost.share_of(tokens));
        match self.policy {
            _ if self.sequences == 0 => {
                "Every sequence fits: no sequences or tokens are lost.".into()
            }
            Overlong::Drop => format!("{sequences} dropped: {lost} lost ({share})."),
            Overlong::Split => format!("{sequences} split: no sequences or tokens are lost."),
            _ => format!("{sequences} truncated: {lost} lost ({share})."),
        }
    }
}

/// Samples that each fit a bin.
#[derive(Default)]
pub(crate) struct Fitted {
    pub(crate) samples: Vec<Sample>,
    /// For each, the index of the sequence that it is, or is a piece of.
    pub(crate) indices: Vec<u32>,
    pub(crate) dropped: Vec<u32>,
}

impl Fitted {
    pub(crate) fn tokens(&self) -> Vec<u32> {
        self.samples.iter().map(|sample| sample.tokens).collect()
    }

    pub(crate) fn row(&self, bin: &[u32]) -> Vec<Sample> {
        bin.iter().map(|&place| self.samples[place as usize]).collect()
    }
}

impl Overlong {
    /// Counts the losses over a whole input, or refuses it.
    pub(crate) fn assess(
        self,
        samples: impl Iterator<Item = (Sample, u64)>,
        capacity: u32,
    ) -> Result<OverlongReport> {
        let (mut sequences, mut tokens, mut longest) = (0, Count::ZERO, 0);
        let (mut any_fits, mut all_text) = (false, true);
        for (sample, times) in samples {
            any_fits |= sample.tokens <= capacity;
            if sample.tokens > capacity {
                sequences += times;
                tokens += Count::from(sample.tokens) * times;
                longest = longest.max(sample.tokens);
                all_text &= sample.is_text();
            }
        }
        let refuse = |reason: &str, otherwise: &str| {
            let (above, capacity) = (counted(sequences, "sequence"), grouped(capacity));
            let problem = format!("The capacity of {capacity} is too small for {above}{reason}.");
            let advice = format!("Raise it to {}, or {otherwise} them.", grouped(longest));
            Err(Error::new(Field::Capacity, problem, advice))
        };
        let (sequences_lost, tokens_lost) = match self {
            Self::Refuse if sequences > 0 => return refuse("", "truncate, drop or split"),
            Self::Drop if !any_fits => {
                return refuse(", so all would be dropped", "truncate or split");
            }
            Self::Truncate | Self::Split if !all_text => {
                return refuse(
                    ", and a sample with images or diffusion tokens cannot be cut",
                    "drop",
                );
            }
            Self::Truncate => (0, tokens.excess_over(Count::from(capacity) * sequences)),
            Self::Drop => (sequences, tokens),
            Self::Split | Self::Refuse => (0, Count::ZERO),
        };
        Ok(OverlongReport { policy: self, sequences, sequences_lost, tokens_lost })
    }

    /// Applies the policy to samples that [`Self::assess`] has let through, and leaves out empty
    /// rows. Splitting may make no more than `most` pieces.
    pub(crate) fn apply(
        self,
        samples: impl Iterator<Item = (u32, Sample)>,
        capacity: u32,
        most: u64,
    ) -> Result<Fitted> {
        let mut fitted = Fitted::default();
        for (index, sample) in samples.filter(|(_, sample)| sample.tokens > 0) {
            let pieces = match self {
                _ if sample.tokens <= capacity => 1,
                Self::Split => sample.tokens.div_ceil(capacity),
                Self::Truncate => 1,
                Self::Drop | Self::Refuse => {
                    fitted.dropped.push(index);
                    0
                }
            };
            if fitted.samples.len() as u64 + u64::from(pieces) > most {
                let problem =
                    format!("Splitting makes more than the limit of {}.", counted(most, "piece"));
                return Err(Error::new(
                    Field::Capacity,
                    problem,
                    "Raise the capacity, or truncate.",
                ));
            }
            for piece in 0..pieces {
                let tokens = (sample.tokens - piece * capacity).min(capacity);
                fitted.samples.push(Sample { tokens, ..sample });
                fitted.indices.push(index);
            }
        }
        Ok(fitted)
    }
}
