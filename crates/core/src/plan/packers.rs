//! Ways to pack a dataset into bins, with no thought for ranks.

use super::Bin;
use super::first_fit::first_fit_decreasing;
use crate::choice::choice;

choice! {
    /// A way to pack sequences into bins.
    #[derive(Default)]
    pub enum Packer {
        #[default]
        Best = "best", "Best", "The best packer that this release has: first-fit decreasing.";
        FirstFitDecreasing = "ffd", "First-fit decreasing",
            "Longest first, each sequence enters the first bin with room.";
    }
}

impl Packer {
    pub(crate) fn pack(self, tokens: &[u32], capacity: u32) -> Vec<Bin> {
        match self {
            Self::Best | Self::FirstFitDecreasing => first_fit_decreasing(tokens, capacity),
        }
    }
}
