//! Samples as one stream of tokens, which a bound may cut anywhere.

use super::Costed;

pub(super) struct Stream {
    pub(super) samples: Vec<Costed>,
    /// For each sample, the tokens and the cost up to its end.
    ends: Vec<(u64, u128)>,
}

impl Stream {
    pub(super) fn new(samples: Vec<Costed>) -> Self {
        let ends = samples.iter().scan((0, 0), |(tokens, cost), one| {
            (*tokens, *cost) = (*tokens + u64::from(one.tokens), *cost + one.cost);
            Some((*tokens, *cost))
        });
        Self { ends: ends.collect(), samples }
    }

    /// The tokens and the cost of the first `count` samples, or of all if there are fewer.
    pub(super) fn first(&self, count: usize) -> (u64, u128) {
        self.ends[..count.min(self.ends.len())].last().copied().unwrap_or_default()
    }

    /// The sample that holds the token after the first `tokens`.
    pub(super) fn sample_after(&self, tokens: u64) -> Option<Costed> {
        self.samples.get(self.place_after(tokens)).copied()
    }

    /// The cost of all but the first `tokens`, with a cut sample priced by the token.
    pub(super) fn cost_after(&self, tokens: u64) -> u128 {
        let place = self.place_after(tokens);
        self.samples.get(place).map_or(0, |cut| {
            let ((tokens_before, cost_before), (_, all)) =
                (self.first(place), self.first(usize::MAX));
            let passed = u128::from(tokens - tokens_before);
            all - cost_before - (cut.cost * passed).div_ceil(cut.tokens.into())
        })
    }

    fn place_after(&self, tokens: u64) -> usize {
        self.ends.partition_point(|&(end, _)| end <= tokens)
    }
}
