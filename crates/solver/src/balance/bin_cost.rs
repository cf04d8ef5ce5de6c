//! What a bin costs, and the exchange that levels two of them.

use crate::exchange::{Exchanger, Transfer};
use crate::load::Load;

/// The cost that a bin's samples share, at even steps of its tokens. Empty if there is none.
pub(super) struct BinCost {
    shared: Vec<f64>,
    steps_per_token: f64,
}

impl BinCost {
    pub(super) fn new(shared: Option<&dyn Fn(u32) -> f64>, capacity: u32) -> Self {
        let steps = capacity.min(1024);
        let tokens = |step: u32| {
            (u64::from(capacity) * u64::from(step.min(steps)) / u64::from(steps)) as u32
        };
        let table = shared.map(|shared| (0..steps + 2).map(|step| shared(tokens(step))).collect());
        Self {
            shared: table.unwrap_or_default(),
            steps_per_token: f64::from(steps) / f64::from(capacity),
        }
    }

    pub(super) fn of(&self, load: &Load) -> f64 {
        load.cost + self.shared(load.tokens)
    }

    fn shared(&self, tokens: i32) -> f64 {
        if self.shared.is_empty() || tokens == 0 {
            return 0.0;
        }
        let at = f64::from(tokens) * self.steps_per_token;
        let step = (at as usize).min(self.shared.len() - 2);
        self.shared[step] + (self.shared[step + 1] - self.shared[step]) * (at - step as f64)
    }

    /// Lowers the larger of the first bin's cost less `lead` and the second's.
    #[inline(never)]
    pub(super) fn level(
        &self,
        pair: [&mut Load; 2],
        lead: f64,
        capacity: i32,
        exchanger: &mut Exchanger,
    ) {
        /// Keeps rounding from passing for a gain.
        const GAIN: f64 = 1.0 - 1e-9;
        let [(tokens, cost), (other_tokens, other_cost)] =
            [(pair[0].tokens, pair[0].cost - lead), (pair[1].tokens, pair[1].cost)];
        let (least, span) = (tokens - capacity, (2 * capacity - tokens - other_tokens) as u32);
        let fits = |moved: Transfer| (moved.tokens - least) as u32 <= span;
        if self.shared.is_empty() {
            let wanted = (cost - other_cost) / 2.0;
            // Without a branch, which would be mispredicted half the time.
            let miss = |moved: Transfer| {
                let barred = u64::from(!fits(moved)) * f64::INFINITY.to_bits();
                f64::from_bits((moved.cost - wanted).abs().to_bits().max(barred))
            };
            return exchanger.exchange(pair, wanted.abs() * GAIN, miss);
        }
        let larger = |moved: Transfer| {
            if !fits(moved) {
                return f64::INFINITY;
            }
            let first = cost - moved.cost + self.shared(tokens - moved.tokens);
            first.max(other_cost + moved.cost + self.shared(other_tokens + moved.tokens))
        };
        let now = larger(Transfer { tokens: 0, cost: 0.0 });
        exchanger.work += 300;
        exchanger.exchange(pair, now - now.abs() * (1.0 - GAIN), larger);
    }
}
