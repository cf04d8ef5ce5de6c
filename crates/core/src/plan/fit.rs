//! Making sequences fit a bin: cut to the length limit, then padded to a multiple.

use super::{Overlong, OverlongReport};
use crate::count::Count;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::lengths::{Sample, SampleCount, SharedTable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    pub(crate) overlong: Overlong,
    /// The capacity, or a lower max length.
    pub(crate) max_length: u32,
    /// The longest that a sequence may be: that, less what the packer keeps free.
    pub(crate) limit: u32,
    /// Where padding stops, so that it never makes a sequence too long.
    pub(crate) most_room: u32,
    pub(crate) capacity: u32,
    pub(crate) multiple: u32,
}

/// Samples that each fit a bin.
#[derive(Clone, Default)]
pub(crate) struct Fitted {
    pub(crate) samples: Vec<Sample>,
    /// For each, the index of the sequence that it is, or is a piece of.
    pub(crate) indices: Vec<u32>,
    pub(crate) dropped: Vec<u32>,
}

/// What is kept of a sequence.
pub(crate) struct Kept {
    /// So many pieces of the longest length allowed.
    pub(crate) full: u32,
    /// The tokens of one more piece, or 0.
    pub(crate) rest: u32,
}

impl Fitted {
    pub(crate) fn rooms(&self) -> Vec<u32> {
        self.samples.iter().map(|sample| sample.room()).collect()
    }

    pub(crate) fn row(&self, bin: &[u32]) -> Vec<Sample> {
        bin.iter().map(|&place| self.samples[place as usize]).collect()
    }
}

/// The setting that limits a sequence, for a refusal to name.
pub(crate) struct LimitName {
    pub(crate) field: Field,
    pub(crate) name: &'static str,
}

impl Fit {
    #[inline(always)]
    pub(crate) fn cut(self, tokens: u32) -> Kept {
        match self.overlong {
            _ if tokens <= self.limit => Kept { full: 0, rest: tokens },
            Overlong::Truncate => Kept { full: 1, rest: 0 },
            Overlong::Split => Kept { full: tokens / self.limit, rest: tokens % self.limit },
            Overlong::Drop | Overlong::Refuse => Kept { full: 0, rest: 0 },
        }
    }

    /// How many rows of the max length a micro-batch holds.
    pub(crate) fn rows(self) -> u32 {
        self.capacity / self.max_length
    }

    /// The room that a piece takes.
    pub(crate) fn room(self, tokens: u32) -> u32 {
        tokens.next_multiple_of(self.multiple).min(self.most_room)
    }

    /// Counts the losses over a whole input, or refuses it.
    pub(crate) fn assess(self, table: &SharedTable) -> Result<OverlongReport> {
        let (mut sequences, mut tokens, mut longest, mut all_text) = (0, Count::ZERO, 0, true);
        let summary = table.summary();
        for SampleCount { sample, count } in
            summary.samples().filter(|one| one.sample.tokens > self.limit)
        {
            sequences += count;
            tokens += Count::from(sample.tokens) * count;
            longest = longest.max(sample.tokens);
            all_text &= sample.is_text();
        }
        let max_length = Some(self.max_length).filter(|&limit| limit < self.capacity);
        let needed = longest + (self.max_length - self.limit);
        let refuse = |reason: &str, otherwise: &str| {
            let (above, limit) = (counted(sequences, "sequence"), grouped(self.max_length));
            let LimitName { field, name } = self.limit_name();
            let problem = format!("The {name} of {limit} is too small for {above}{reason}.");
            let advice = format!("Raise it to {}, or {otherwise} them.", grouped(needed));
            Err(Error::new(field, problem, advice))
        };
        let (sequences_lost, tokens_lost) = match self.overlong {
            _ if self.limit == 0 => {
                let (LimitName { field, name }, problem) =
                    (self.limit_name(), "This packer keeps one token of each row free.");
                return Err(Error::new(field, problem, format!("Raise the {name}.")));
            }
            Overlong::Refuse if sequences > 0 => {
                return refuse(", which are set to be refused", "truncate, drop or split");
            }
            Overlong::Drop if sequences == summary.sequences => {
                return refuse(", so all would be dropped", "truncate or split");
            }
            Overlong::Truncate | Overlong::Split if !all_text => {
                return refuse(
                    ", and a sample with images or diffusion tokens cannot be cut",
                    "drop",
                );
            }
            Overlong::Truncate => (0, tokens.excess_over(Count::from(self.limit) * sequences)),
            Overlong::Drop => (sequences, tokens),
            Overlong::Split | Overlong::Refuse => (0, Count::ZERO),
        };
        Ok(OverlongReport {
            policy: self.overlong,
            max_length,
            sequences,
            sequences_lost,
            tokens_lost,
        })
    }

    /// Fits samples that [`Self::assess`] has let through, and leaves out empty rows. Splitting may
    /// make no more than `most` pieces.
    pub(crate) fn apply(
        self,
        samples: impl Iterator<Item = (u32, Sample)>,
        most: u64,
    ) -> Result<Fitted> {
        let mut fitted = Fitted::default();
        for (index, sample) in samples.filter(|(_, sample)| sample.tokens > 0) {
            let Kept { full, rest } = self.cut(sample.tokens);
            if (full, rest) == (0, 0) {
                fitted.dropped.push(index);
            }
            if fitted.samples.len() as u64 + u64::from(full + rest.min(1)) > most {
                return Err(self.too_many_pieces(most));
            }
            for tokens in (0..full).map(|_| self.limit).chain(Some(rest).filter(|&rest| rest > 0)) {
                fitted.samples.push(sample.piece(tokens, self.room(tokens)));
                fitted.indices.push(index);
            }
        }
        Ok(fitted)
    }

    pub(crate) fn too_many_pieces(self, most: u64) -> Error {
        let LimitName { field, name } = self.limit_name();
        let problem = format!("Splitting makes more than the limit of {}.", counted(most, "piece"));
        Error::new(field, problem, format!("Raise the {name}, or truncate."))
    }

    pub(crate) fn limit_name(self) -> LimitName {
        if self.max_length < self.capacity {
            LimitName { field: Field::MaxLength, name: "max length" }
        } else {
            LimitName { field: Field::Capacity, name: "capacity" }
        }
    }
}
