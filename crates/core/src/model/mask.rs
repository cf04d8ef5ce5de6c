//! Which keys a query sees.

use std::ops::Range;

use crate::count::Count;
use crate::display::grouped;

/// Windows count the query itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mask {
    Causal,
    /// The latest keys.
    Sliding(u64),
    /// Some chosen keys, from anywhere earlier.
    Sparse(u64),
    /// The earlier keys of its own chunk.
    Chunked(u64),
    Bidirectional,
}

impl Mask {
    /// Query-key pairs in one sequence.
    pub(crate) fn pairs(self, tokens: u64) -> Count {
        match self {
            Self::Causal => triangle(tokens),
            Self::Sliding(window) | Self::Sparse(window) => {
                triangle(tokens.min(window)) + Count::from(tokens.saturating_sub(window)) * window
            }
            Self::Chunked(chunk) => triangle(chunk) * (tokens / chunk) + triangle(tokens % chunk),
            Self::Bidirectional => Count::from(tokens) * tokens,
        }
    }

    /// The pairs between some queries and some keys of one sequence, by their positions in it.
    /// Chosen keys are taken to be the latest.
    pub(crate) fn pairs_between(self, queries: &Range<u64>, keys: &Range<u64>) -> u64 {
        let area = (queries.end - queries.start) * (keys.end - keys.start);
        match self {
            Self::Bidirectional => area,
            _ if keys.start >= queries.end => 0,
            Self::Causal if keys.end <= queries.start => area,
            _ => {
                let before = |key| {
                    self.pairs_before(queries.end, key) - self.pairs_before(queries.start, key)
                };
                before(keys.end) - before(keys.start)
            }
        }
    }

    /// The pairs whose query is before position `query`, and whose key is before position `key`.
    fn pairs_before(self, query: u64, key: u64) -> u64 {
        let key = key.min(query);
        let causal = |query, key| Self::Causal.pairs_before(query, key);
        match self {
            Self::Causal | Self::Bidirectional => key * (key + 1) / 2 + (query - key) * key,
            Self::Sliding(window) | Self::Sparse(window) => {
                causal(query, key) - causal(query.saturating_sub(window), key)
            }
            Self::Chunked(chunk) => {
                let first = key - key % chunk;
                key / chunk * causal(chunk, chunk) + causal((query - first).min(chunk), key - first)
            }
        }
    }

    /// A mask with no more pairs at any length, in which no query sees fewer keys than the one before.
    pub(crate) fn convex(self) -> Self {
        if let Self::Chunked(chunk) = self { Self::Sliding(chunk.div_ceil(2)) } else { self }
    }

    pub(crate) fn describe(self) -> String {
        match self {
            Self::Causal => "causal".into(),
            Self::Sliding(window) => format!("window {}", grouped(window)),
            Self::Sparse(keys) => format!("top {} keys", grouped(keys)),
            Self::Chunked(chunk) => format!("chunks of {}", grouped(chunk)),
            Self::Bidirectional => "bidirectional".into(),
        }
    }
}

fn triangle(tokens: u64) -> Count {
    (u128::from(tokens) * u128::from(tokens + 1) / 2).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_convex_mask_has_no_more_pairs_than_its_chunks() {
        for (chunk, n) in (1..12).flat_map(|chunk| (0..60).map(move |n| (chunk, n))) {
            assert!(Mask::Chunked(chunk).convex().pairs(n) <= Mask::Chunked(chunk).pairs(n));
        }
    }

    #[test]
    fn pairs_equal_a_count_of_the_mask_cell_by_cell() {
        type Sees = fn(u64, u64) -> bool;
        let masks: [(Mask, Sees); 4] = [
            (Mask::Causal, |query, key| key <= query),
            (Mask::Sliding(5), |query, key| key <= query && query - key < 5),
            (Mask::Chunked(5), |query, key| key <= query && query / 5 == key / 5),
            (Mask::Bidirectional, |_, _| true),
        ];
        for (mask, sees) in masks {
            for n in 0..20 {
                let seen = (0..n * n).filter(|cell| sees(cell / n, cell % n)).count();
                assert_eq!(mask.pairs(n).get(), seen as u128, "{mask:?} at {n}");
            }
            let ranges = || (0..14).flat_map(|start| (start..14).map(move |end| start..end));
            for (queries, keys) in
                ranges().flat_map(|one| ranges().map(move |two| (one.clone(), two)))
            {
                let seen = |query| keys.clone().filter(|&key| sees(query, key)).count() as u64;
                assert_eq!(
                    mask.pairs_between(&queries, &keys),
                    queries.clone().map(seen).sum::<u64>()
                );
            }
        }
    }
}
