//! What a click on a timeline opens.

/// A rank, and perhaps one of its micro-batches. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the struct's comment names both")]
pub struct Opened {
    pub rank: usize,
    pub micro_batch: Option<usize>,
}

impl Opened {
    /// As a link holds it: `3`, or `3.2`.
    pub fn id(self) -> String {
        self.micro_batch.map_or(self.rank.to_string(), |place| format!("{}.{place}", self.rank))
    }

    /// None for any other text.
    pub fn from_id(id: &str) -> Option<Self> {
        let (rank, micro_batch) =
            id.split_once('.').map_or((id, None), |(rank, place)| (rank, Some(place)));
        Some(Self {
            rank: rank.parse().ok()?,
            micro_batch: micro_batch.map(str::parse).transpose().ok()?,
        })
    }
}
