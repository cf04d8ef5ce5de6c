//! How many tokens and query-key pairs some samples come to.

use super::{AttentionSpan, Mask, Training};
use crate::Count;
use crate::lengths::Sample;

/// What a cost is paid for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Token,
    Pair(Mask),
}

/// How many there are of each unit that a model pays for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Work(pub(super) Vec<(Unit, Count)>);

impl Work {
    pub(super) fn of(&self, unit: Unit) -> Count {
        self.0.iter().filter(|(known, _)| *known == unit).map(|&(_, amount)| amount).sum()
    }
}

/// How the samples of one row are run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RowRule {
    timestep_token: bool,
    block_mask: bool,
    across_documents: bool,
    padded_to: Option<u32>,
}

impl RowRule {
    pub(crate) fn new(training: &Training, capacity: u32) -> Self {
        Self {
            across_documents: training.attention == AttentionSpan::Row,
            padded_to: training.pad.then_some(capacity),
            ..Self::useful(training)
        }
    }

    /// Each sample on its own: the work that training needs.
    pub(crate) fn useful(training: &Training) -> Self {
        let Training { timestep_token, block_mask, .. } = *training;
        Self { timestep_token, block_mask, across_documents: false, padded_to: None }
    }

    pub(crate) fn unpadded(self) -> Self {
        Self { padded_to: None, ..self }
    }

    pub(crate) fn amount(self, unit: Unit, row: &[Sample]) -> Count {
        let tokens: u64 = row.iter().map(|&sample| self.tokens(sample)).sum();
        let padding = self.padded_to.map_or(0, |capacity| {
            let packed: u64 = row.iter().map(|sample| u64::from(sample.tokens)).sum();
            u64::from(capacity).saturating_sub(packed)
        });
        let Unit::Pair(mask) = unit else { return (tokens + padding).into() };
        if self.across_documents {
            mask.pairs(tokens + padding)
                + row.iter().map(|&one| self.extra_pairs(mask, one)).sum::<Count>()
        } else {
            // The padding is one more document.
            mask.pairs(padding) + row.iter().map(|&one| self.pairs(mask, one)).sum::<Count>()
        }
    }

    /// The tokens that run, which a timestep token makes one more than were packed.
    pub(crate) fn tokens(self, sample: Sample) -> u64 {
        u64::from(sample.tokens) + u64::from(self.timestep_token && sample.diffusion > 0)
    }

    /// A masked prefix, then diffusion tokens that see the whole sample.
    fn pairs(self, mask: Mask, sample: Sample) -> Count {
        let tokens = self.tokens(sample);
        if mask == Mask::Bidirectional {
            return mask.pairs(tokens);
        }
        let prefix = u64::from(sample.tokens - sample.diffusion);
        let images = if self.block_mask { sample.image_pairs } else { 0 };
        mask.pairs(prefix) + (tokens - prefix) * tokens + images
    }

    /// The pairs beyond those of plain text of the same length.
    pub(crate) fn extra_pairs(self, mask: Mask, sample: Sample) -> Count {
        self.pairs(mask, sample).excess_over(mask.pairs(self.tokens(sample)))
    }
}
