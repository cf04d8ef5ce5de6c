//! Ways to pack a dataset into bins, with no thought for ranks.

mod chunk;
mod unpacked;

use flopsheet_solver::{Group, Pattern, best_fit_decreasing, first_fit_decreasing, tightest};

use super::first_fit::first_fit;
use super::{Bin, Fit, on_counts};
use crate::choice::{Choice, choice};

choice! {
    /// A way to pack sequences into bins.
    #[derive(Default)]
    pub enum Packer {
        #[default]
        Best = "best", "Best", "The fewest bins that Flopsheet's own search can find.";
        FirstFitDecreasing = "ffd", "First-fit decreasing",
            "Longest first, each sequence enters the first bin with room.";
        BestFitDecreasing = "bfd", "Best-fit decreasing",
            "Longest first, each sequence enters the fullest bin with room.";
        FirstFit = "first-fit", "First fit", "As they come, each sequence enters the first bin with room.";
        NextFit = "next-fit", "Next fit", "As they come, sequences fill one bin until one does not fit.";
        Chunk = "chunk", "Concatenate and chunk", "All sequences are joined, and cut wherever a bin is full.";
        PadToLongest = "pad-to-longest", "None, padded to longest",
            "A row for each sequence, padded to the longest of its micro-batch, and as many rows as fit.";
        PadToMax = "none", "None, padded to max",
            "A row for each sequence, padded to the max length or else the capacity, and as many rows as fit.";
    }
}

/// What a packer works on: sequences, or pieces of them, that each fit a bin.
#[derive(Default)]
pub(crate) struct Pieces {
    /// Where each comes from.
    pub(crate) sources: Vec<u32>,
    pub(crate) tokens: Vec<u32>,
    /// Its tokens and its padding.
    pub(crate) rooms: Vec<u32>,
    /// The sources of those that the packer itself cut in two.
    pub(crate) cut: Vec<u32>,
}

impl Pieces {
    pub(crate) fn total(&self) -> u64 {
        self.tokens.iter().map(|&tokens| u64::from(tokens)).sum()
    }

    fn push(&mut self, source: u32, tokens: u32, room: u32) {
        self.sources.push(source);
        self.tokens.push(tokens);
        self.rooms.push(room);
    }
}

pub(crate) type OnCounts = fn(&[Group], u32) -> Vec<Pattern>;

impl Packer {
    /// Its name within a sentence.
    pub fn name(self) -> String {
        match self {
            Self::Best => "best packer".into(),
            _ => self.label().to_lowercase().replace("none,", "no packing,"),
        }
    }

    /// The room that a piece takes before any bin is filled.
    pub(crate) fn room(self, fit: Fit, tokens: u32) -> u32 {
        match self {
            Self::PadToMax => fit.room(fit.limit),
            Self::Chunk => tokens,
            _ => fit.room(tokens),
        }
    }

    /// None for a packer that depends on the order in which samples come.
    pub(crate) fn on_counts(self) -> Option<OnCounts> {
        match self {
            Self::Best => Some(|groups, capacity| tightest(groups, capacity, 0)),
            Self::FirstFitDecreasing | Self::PadToMax => Some(first_fit_decreasing),
            Self::BestFitDecreasing => Some(best_fit_decreasing),
            Self::FirstFit | Self::NextFit | Self::Chunk | Self::PadToLongest => None,
        }
    }

    /// Packs `buffer` pieces at a time, or all at once. It may pad them further, or cut them.
    pub(crate) fn pack(self, pieces: &mut Pieces, capacity: u32, buffer: Option<u32>) -> Vec<Bin> {
        let buffer = buffer.map_or(usize::MAX, |buffer| buffer as usize);
        if self == Self::Chunk {
            return chunk::chunk(pieces, capacity, buffer);
        }
        let mut bins = Vec::new();
        for (number, rooms) in pieces.rooms.chunks_mut(buffer).enumerate() {
            let mut packed = match (self, self.on_counts()) {
                (_, Some(pack)) => on_counts(rooms, &|groups| pack(groups, capacity)),
                (Self::FirstFit, _) => first_fit(rooms, capacity),
                (Self::PadToLongest, _) => unpacked::pad_to_longest(rooms, capacity),
                _ => next_fit(rooms, capacity),
            };
            if number == 0 {
                bins = packed;
            } else {
                packed.iter_mut().flatten().for_each(|place| *place += (number * buffer) as u32);
                bins.append(&mut packed);
            }
        }
        bins
    }
}

fn next_fit(tokens: &[u32], capacity: u32) -> Vec<Bin> {
    let (mut bins, mut room) = (Vec::<Bin>::new(), 0);
    for (&needed, place) in tokens.iter().zip(0..) {
        match bins.last_mut() {
            Some(bin) if needed <= room => bin.push(place),
            _ => {
                bins.push(vec![place]);
                room = capacity;
            }
        }
        room -= needed;
    }
    bins
}
