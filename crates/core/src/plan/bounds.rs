//! Costs that no plan beats, if it keeps every sample whole and every bin within capacity.

use super::{SyncModel, descending};
use crate::count::Count;
use crate::formula::Term;

/// A step's samples, as the bounds see them. A cost times 2^28 must fit 128 bits.
pub(crate) struct Samples {
    /// Tokens and cost.
    costliest: Vec<(u32, u128)>,
    /// The same, by their cost a token.
    by_rate: Vec<(u32, u128)>,
    capacity: u32,
    ranks: usize,
    /// What costs are counted in.
    pub(crate) unit: &'static str,
}

/// What a padded row costs at the least: each of its tokens, and all of it.
#[derive(Clone, Copy)]
pub(crate) struct PaddedRow {
    pub(crate) token: Count,
    pub(crate) whole: Count,
}

impl Samples {
    pub(crate) fn new(tokens: &[u32], costs: &[u128], capacity: u32, ranks: usize) -> Self {
        let costliest: Vec<(u32, u128)> = descending(costs)
            .into_iter()
            .map(|i| (tokens[i as usize], costs[i as usize]))
            .collect();
        let mut by_rate = costliest.clone();
        crate::order::sort(&mut by_rate, |&(n, cost), &(m, other)| {
            (other * u128::from(n)).cmp(&(cost * u128::from(m)))
        });
        Self { costliest, by_rate, capacity, ranks, unit: "" }
    }

    /// Floors under the step's cost; the largest is the bound.
    pub(crate) fn floors(&self, sync: SyncModel) -> Vec<Term> {
        let costliest = self.costliest.first().map_or(0, |&(_, cost)| cost);
        let mut floors = vec![
            self.floor("All the work, shared evenly", self.work().div_ceil(self.ranks as u128)),
            self.floor("The costliest sequence", costliest),
            self.floor(
                "Costly sequences that must share a rank",
                crowded_rank(&self.costliest, self.ranks),
            ),
        ];
        if sync == SyncModel::Microbatch {
            let label = "The costliest micro-batches, then the rest shared evenly";
            floors.push(self.floor(label, self.costliest_slots()));
        }
        floors
    }

    /// The same, for plans of `slots` micro-batches a rank.
    pub(crate) fn floors_at(&self, slots: usize, sync: SyncModel) -> Vec<Term> {
        [self.floors(sync), vec![self.floor_at(slots)]].concat()
    }

    /// Some k ranks hold the k costliest samples. They must also hold whatever tokens the other ranks
    /// have no room for, at best the cheapest.
    pub(crate) fn floor_at(&self, slots: usize) -> Term {
        let rank_tokens = u64::from(self.capacity) * slots.max(1) as u64;
        let (all, mut by_rate) = (self.tokens(), Walk::new(&self.by_rate));
        let holders = self.ranks.min(self.costliest.len());
        let (mut tokens, mut cost) = (0, 0);
        let mut held = Vec::new();
        for &(length, own) in &self.costliest[..holders] {
            (tokens, cost) = (tokens + u64::from(length), cost + own);
            held.push((tokens, cost));
        }
        let mut best = 0;
        for (k, &(tokens, cost)) in (1..holders + 1).zip(&held).rev() {
            let passed = ((self.ranks - k) as u64)
                .saturating_mul(rank_tokens)
                .saturating_add(tokens)
                .min(all);
            best = (cost + by_rate.cost_after(passed)).div_ceil(k as u128).max(best);
        }
        self.floor("The costliest sequences, and the tokens that their ranks must also take", best)
    }

    /// More floors, for when every bin is padded to the capacity.
    pub(crate) fn padded_floors(&self, row: PaddedRow) -> [Term; 2] {
        let (bins, ranks) = (self.fewest_bins(), self.ranks as u64);
        let padding = (Count::from(bins) * self.capacity).excess_over(self.tokens().into());
        let work = padding * row.token + self.work();
        [
            self.floor(
                "All the work and the least padding, shared evenly",
                work.get().div_ceil(ranks.into()),
            ),
            Term::new("The padded rows that some rank must run")
                .times(bins.div_ceil(ranks), "rows")
                .times(row.whole, self.unit),
        ]
    }

    /// One more floor, for when every bin also has a `fixed` cost and the rest cannot be below `bound`.
    pub(crate) fn with_fixed(&self, bound: Count, fixed: Count, sync: SyncModel) -> Term {
        let (bins, ranks) = (self.fewest_bins(), self.ranks as u64);
        let floor = match sync {
            SyncModel::Microbatch => (bound + fixed * bins.div_ceil(ranks)).get(),
            SyncModel::Step => (bound + fixed * bins.min(1))
                .get()
                .max((fixed * bins + self.work()).get().div_ceil(ranks.into())),
        };
        self.floor("The largest of those, with the least fixed time", floor)
    }

    fn floor(&self, label: &str, cost: u128) -> Term {
        Term::new(label).times(cost, self.unit)
    }

    fn work(&self) -> u128 {
        self.costliest.iter().map(|(_, cost)| cost).sum()
    }

    fn tokens(&self) -> u64 {
        self.costliest.iter().map(|&(tokens, _)| u64::from(tokens)).sum()
    }

    /// The samples that no two of fit one bin.
    fn loners(&self) -> impl Iterator<Item = u128> {
        self.costliest
            .iter()
            .filter(|&&(tokens, _)| 2 * tokens > self.capacity)
            .map(|&(_, cost)| cost)
    }

    fn fewest_bins(&self) -> u64 {
        self.tokens().div_ceil(self.capacity.into()).max(self.loners().count() as u64)
    }

    /// The k costliest slots each cost at least a floor. They hold at most k·R·C tokens, so the other
    /// slots share at least the cheapest tokens that are left.
    fn costliest_slots(&self) -> u128 {
        let slot_tokens = u64::from(self.capacity) * self.ranks as u64;
        let mut loners = self.loners().step_by(self.ranks);
        let (mut by_cost, mut by_rate) = (Walk::new(&self.costliest), Walk::new(&self.by_rate));
        let (mut floors, mut best) = (0, 0);
        for slot in 0.. {
            // Whatever is at least as costly as this sample does not fit the slots before this one.
            let overflowing = by_cost.advance_to(slot * slot_tokens).map(|(_, cost)| cost);
            let Some(floor) = overflowing.max(loners.next()) else { break };
            floors += floor;
            let rest = by_rate.cost_after((slot + 1) * slot_tokens);
            best = best.max(floors + rest.div_ceil(self.ranks as u128));
        }
        best
    }
}

/// Of the k·R + 1 costliest samples, some rank holds k + 1: at best the cheapest of them.
fn crowded_rank(costliest: &[(u32, u128)], ranks: usize) -> u128 {
    let mut sums = vec![0];
    for (_, cost) in costliest {
        sums.push(sums[sums.len() - 1] + cost);
    }
    let ends = (ranks..costliest.len()).step_by(ranks).zip(1..);
    ends.map(|(last, k)| sums[last + 1] - sums[last - k]).max().unwrap_or(0)
}

/// A place in a row of samples, counted in tokens. It only moves forwards.
struct Walk<'a> {
    ahead: &'a [(u32, u128)],
    tokens_behind: u64,
    cost_ahead: u128,
}

impl<'a> Walk<'a> {
    fn new(samples: &'a [(u32, u128)]) -> Self {
        Self {
            ahead: samples,
            tokens_behind: 0,
            cost_ahead: samples.iter().map(|(_, cost)| cost).sum(),
        }
    }

    /// The sample that holds the token after the first `tokens`.
    fn advance_to(&mut self, tokens: u64) -> Option<(u32, u128)> {
        while let Some((&(length, cost), rest)) = self.ahead.split_first() {
            if self.tokens_behind + u64::from(length) > tokens {
                return Some((length, cost));
            }
            self.ahead = rest;
            self.tokens_behind += u64::from(length);
            self.cost_ahead -= cost;
        }
        None
    }

    /// The cost of all but the first `tokens`, with a cut sample priced by the token.
    fn cost_after(&mut self, tokens: u64) -> u128 {
        self.advance_to(tokens).map_or(0, |(length, cost)| {
            let passed = u128::from(tokens - self.tokens_behind);
            self.cost_ahead - (cost * passed).div_ceil(length.into())
        })
    }
}
