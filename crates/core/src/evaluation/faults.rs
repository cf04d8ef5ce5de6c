//! Where a trainer's plan breaks the rules. These are findings: nothing fixes them.

use serde::{Deserialize, Serialize};

use super::planning::Planned;
use crate::display::{counted, grouped};

/// The rules that a plan breaks, or that some plans break in all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Faults {
    /// Bins above the capacity.
    pub overflowing_bins: u64,
    /// The tokens in the fullest of them.
    pub fullest_bin: u64,
    /// Sequences that fit, and that the strategy left out.
    pub dropped_sequences: u64,
    /// Their tokens.
    pub dropped_tokens: u64,
    /// Steps for which it gave no plan.
    pub refused_steps: u64,
    /// Why it refused the first.
    pub refusal: Option<String>,
}

impl Faults {
    pub(super) fn of(planned: &Planned, capacity: u32) -> Self {
        let (samples, left_out) = (&planned.batch.fitted.samples, planned.left_out());
        let room =
            |bin: &[u32]| bin.iter().map(|&place| u64::from(samples[place as usize].room())).sum();
        let overflowing: Vec<u64> =
            planned.bins().map(room).filter(|&room| room > capacity.into()).collect();
        Self {
            overflowing_bins: overflowing.len() as u64,
            fullest_bin: overflowing.into_iter().max().unwrap_or(0),
            dropped_sequences: left_out.len() as u64,
            dropped_tokens: left_out
                .into_iter()
                .map(|place| u64::from(samples[place].tokens))
                .sum(),
            refused_steps: planned.refusal.is_some().into(),
            refusal: planned.refusal.clone(),
        }
    }

    pub(super) fn add(mut self, other: &Self) -> Self {
        self.overflowing_bins += other.overflowing_bins;
        self.fullest_bin = self.fullest_bin.max(other.fullest_bin);
        self.dropped_sequences += other.dropped_sequences;
        self.dropped_tokens += other.dropped_tokens;
        self.refused_steps += other.refused_steps;
        self.refusal = self.refusal.or_else(|| other.refusal.clone());
        self
    }

    /// Whether there are none. Only such a plan can be set against the bound, or against another.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Each in a few words, such as `drops 3 sequences`.
    pub fn describe(&self) -> Vec<String> {
        let all = [
            (self.refused_steps, format!("refuses {}", counted(self.refused_steps, "step"))),
            (
                self.overflowing_bins,
                format!(
                    "overflows {} (up to {} tokens)",
                    counted(self.overflowing_bins, "bin"),
                    grouped(self.fullest_bin)
                ),
            ),
            (
                self.dropped_sequences,
                format!("drops {}", counted(self.dropped_sequences, "sequence")),
            ),
        ];
        all.into_iter().filter(|&(count, _)| count > 0).map(|(_, words)| words).collect()
    }
}
