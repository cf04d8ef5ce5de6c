//! Costs that no plan beats, if it keeps every sample whole and every bin within capacity.

use super::{SyncModel, descending};
use crate::count::{Cost, CostUnit, Count};
use crate::formula::{Term, largest};

/// A step's samples, as the bounds see them. A cost times 2^28 must fit 128 bits.
pub(crate) struct Samples {
    /// The most expensive first.
    by_cost: Vec<Costed>,
    /// The most expensive per token first.
    by_rate: Vec<Costed>,
    capacity: u32,
    ranks: usize,
    unit: CostUnit,
}

#[derive(Clone, Copy)]
struct Costed {
    tokens: u32,
    cost: u128,
}

/// Costs that no plan gets below, each with its reason.
#[derive(Clone, Debug)]
pub(crate) struct Floors {
    unit: CostUnit,
    terms: Vec<Term>,
}

/// What a padded row costs at the least: each of its tokens, and all of it.
#[derive(Clone, Copy)]
pub(crate) struct PaddedRow {
    pub(crate) token: Cost,
    pub(crate) whole: Cost,
}

impl Floors {
    /// The largest of them.
    pub(crate) fn bound(&self) -> Cost {
        self.unit.of(largest(&self.terms))
    }

    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(crate) fn and(mut self, more: &Self) -> Self {
        assert!(self.unit == more.unit, "floors in {} and in {}", self.unit, more.unit);
        self.terms.extend_from_slice(&more.terms);
        self
    }
}

impl Samples {
    pub(crate) fn new(
        tokens: &[u32],
        costs: &[u128],
        unit: CostUnit,
        capacity: u32,
        ranks: usize,
    ) -> Self {
        let costed =
            |place: u32| Costed { tokens: tokens[place as usize], cost: costs[place as usize] };
        let by_cost: Vec<Costed> = descending(costs).into_iter().map(costed).collect();
        let mut by_rate = by_cost.clone();
        crate::order::sort(&mut by_rate, |one, other| {
            (other.cost * u128::from(one.tokens)).cmp(&(one.cost * u128::from(other.tokens)))
        });
        Self { by_cost, by_rate, capacity, ranks, unit }
    }

    /// Floors under the step's cost; the largest is the bound.
    pub(crate) fn floors(&self, sync: SyncModel) -> Floors {
        let highest = self.by_cost.first().map_or(0, |one| one.cost);
        let mut floors = vec![
            self.floor("All the work, shared evenly", self.work().div_ceil(self.ranks as u128)),
            self.floor("The most expensive sequence", highest),
            self.floor(
                "Expensive sequences that must share a rank",
                crowded_rank(&self.by_cost, self.ranks),
            ),
        ];
        if sync == SyncModel::Microbatch {
            let label = "The most expensive micro-batches, then the rest shared evenly";
            floors.push(self.floor(label, self.most_expensive_slots()));
        }
        self.all(floors)
    }

    /// One more floor, for plans of `slots` micro-batches per rank.
    ///
    /// Some k ranks hold the k most expensive samples. They must also hold whatever tokens the
    /// other ranks have no room for, at best the cheapest.
    pub(crate) fn floor_at(&self, slots: usize) -> Floors {
        let rank_tokens = u64::from(self.capacity) * slots.max(1) as u64;
        let (all, mut by_rate) = (self.tokens(), Cursor::new(&self.by_rate));
        let holders = self.ranks.min(self.by_cost.len());
        let (mut tokens, mut cost) = (0, 0);
        let mut held = Vec::new();
        for &Costed { tokens: length, cost: own } in &self.by_cost[..holders] {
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
        let label = "The most expensive sequences, and the tokens that their ranks must also take";
        self.all(vec![self.floor(label, best)])
    }

    /// More floors, for when every bin is padded to the capacity.
    pub(crate) fn padded_floors(&self, row: PaddedRow) -> Floors {
        let (bins, ranks) = (self.fewest_bins(), self.ranks as u64);
        let padding = (Count::from(bins) * self.capacity).excess_over(self.tokens().into());
        let work = row.token.amount_in(self.unit) * padding + self.work();
        self.all(vec![
            self.floor(
                "All the work and the least padding, shared evenly",
                work.get().div_ceil(ranks.into()),
            ),
            Term::new("The padded rows that some rank must run")
                .times(bins.div_ceil(ranks), "rows")
                .times_cost(row.whole),
        ])
    }

    /// One more floor, for when every bin also has a `fixed` cost and the rest cannot be below `bound`.
    pub(crate) fn with_fixed(&self, bound: Cost, fixed: Cost, sync: SyncModel) -> Floors {
        let (bound, fixed) = (bound.amount_in(self.unit), fixed.amount_in(self.unit));
        let (bins, ranks) = (self.fewest_bins(), self.ranks as u64);
        let floor = match sync {
            SyncModel::Microbatch => (bound + fixed * bins.div_ceil(ranks)).get(),
            SyncModel::Step => (bound + fixed * bins.min(1))
                .get()
                .max((fixed * bins + self.work()).get().div_ceil(ranks.into())),
        };
        self.all(vec![self.floor("The largest of those, with the least fixed time", floor)])
    }

    fn floor(&self, label: &str, cost: u128) -> Term {
        Term::new(label).times_cost(self.unit.of(cost))
    }

    fn all(&self, terms: Vec<Term>) -> Floors {
        Floors { unit: self.unit, terms }
    }

    fn work(&self) -> u128 {
        self.by_cost.iter().map(|one| one.cost).sum()
    }

    fn tokens(&self) -> u64 {
        self.by_cost.iter().map(|one| u64::from(one.tokens)).sum()
    }

    /// The costs of the samples above half the capacity, no two of which fit one bin.
    fn over_half(&self) -> impl Iterator<Item = u128> {
        self.by_cost.iter().filter(|one| 2 * one.tokens > self.capacity).map(|one| one.cost)
    }

    fn fewest_bins(&self) -> u64 {
        self.tokens().div_ceil(self.capacity.into()).max(self.over_half().count() as u64)
    }

    /// The k most expensive slots each cost at least a floor. They hold at most k·R·C tokens, so
    /// the other slots share at least the cheapest tokens that are left.
    fn most_expensive_slots(&self) -> u128 {
        let slot_tokens = u64::from(self.capacity) * self.ranks as u64;
        let mut over_half = self.over_half().step_by(self.ranks);
        let (mut by_cost, mut by_rate) = (Cursor::new(&self.by_cost), Cursor::new(&self.by_rate));
        let (mut floors, mut best) = (0, 0);
        for slot in 0.. {
            // Whatever is at least as expensive as this sample does not fit the slots before this one.
            let overflowing = by_cost.advance_to(slot * slot_tokens).map(|one| one.cost);
            let Some(floor) = overflowing.max(over_half.next()) else { break };
            floors += floor;
            let rest = by_rate.cost_after((slot + 1) * slot_tokens);
            best = best.max(floors + rest.div_ceil(self.ranks as u128));
        }
        best
    }
}

/// Of the k·R + 1 most expensive samples, some rank holds k + 1: at best the cheapest of them.
fn crowded_rank(by_cost: &[Costed], ranks: usize) -> u128 {
    let mut sums = vec![0];
    for Costed { cost, .. } in by_cost {
        sums.push(sums[sums.len() - 1] + cost);
    }
    let ends = (ranks..by_cost.len()).step_by(ranks).zip(1..);
    ends.map(|(last, k)| sums[last + 1] - sums[last - k]).max().unwrap_or(0)
}

/// A place in a row of samples, counted in tokens. It only moves forwards.
struct Cursor<'a> {
    ahead: &'a [Costed],
    tokens_behind: u64,
    cost_ahead: u128,
}

impl<'a> Cursor<'a> {
    fn new(samples: &'a [Costed]) -> Self {
        Self {
            ahead: samples,
            tokens_behind: 0,
            cost_ahead: samples.iter().map(|one| one.cost).sum(),
        }
    }

    /// The sample that holds the token after the first `tokens`.
    fn advance_to(&mut self, tokens: u64) -> Option<Costed> {
        while let Some((&sample, rest)) = self.ahead.split_first() {
            if self.tokens_behind + u64::from(sample.tokens) > tokens {
                return Some(sample);
            }
            self.ahead = rest;
            self.tokens_behind += u64::from(sample.tokens);
            self.cost_ahead -= sample.cost;
        }
        None
    }

    /// The cost of all but the first `tokens`, with a cut sample priced by the token.
    fn cost_after(&mut self, tokens: u64) -> u128 {
        self.advance_to(tokens).map_or(0, |Costed { tokens: length, cost }| {
            let passed = u128::from(tokens - self.tokens_behind);
            self.cost_ahead - (cost * passed).div_ceil(length.into())
        })
    }
}
