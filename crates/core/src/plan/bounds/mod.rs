//! Costs that no plan beats, if it keeps every sample whole and every bin within capacity.

mod across;
mod padded;
mod stream;
mod whole;

pub(crate) use self::padded::PaddedRow;
use self::stream::Stream;
use super::{SyncModel, descending};
use crate::count::{Cost, CostUnit};
use crate::formula::{Term, largest};

/// A step's samples, as the bounds see them. A cost times 2^28 must fit 128 bits.
pub(crate) struct Samples {
    /// The most expensive first.
    by_cost: Stream,
    /// The most expensive per token first.
    by_rate: Stream,
    capacity: u32,
    ranks: usize,
    unit: CostUnit,
}

#[derive(Clone, Copy, PartialEq)]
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
        Self { by_cost: Stream::new(by_cost), by_rate: Stream::new(by_rate), capacity, ranks, unit }
    }

    /// These samples, each at the cost that `cost` gives it.
    fn costing(&self, cost: impl Fn(&Costed) -> u128) -> Self {
        let (tokens, costs): (Vec<_>, Vec<_>) =
            self.by_cost.samples.iter().map(|one| (one.tokens, cost(one))).unzip();
        Self::new(&tokens, &costs, self.unit, self.capacity, self.ranks)
    }

    /// Floors under the step's cost; the largest is the bound.
    pub(crate) fn floors(&self, sync: SyncModel) -> Floors {
        let highest = self.by_cost.first(1).1;
        let mut floors = vec![
            self.floor("All the work, shared evenly", self.work().div_ceil(self.ranks as u128)),
            self.floor("The most expensive sequence", highest),
            self.floor(
                "Expensive sequences that must share a rank",
                crowded_ranks(&self.by_cost, self.ranks, 1),
            ),
        ];
        if sync == SyncModel::Microbatch {
            let label = "The most expensive micro-batches, then the rest shared evenly";
            floors.push(self.floor(label, self.most_expensive_slots()));
        }
        self.all(floors)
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
        self.by_cost.first(usize::MAX).1
    }

    fn tokens(&self) -> u64 {
        self.by_cost.first(usize::MAX).0
    }

    /// The samples above half the capacity, no two of which fit one bin.
    fn over_half(&self) -> impl Iterator<Item = &Costed> {
        self.by_cost.samples.iter().filter(|one| 2 * one.tokens > self.capacity)
    }

    fn fewest_bins(&self) -> u64 {
        self.tokens().div_ceil(self.capacity.into()).max(self.over_half().count() as u64)
    }

    fn slot_tokens(&self) -> u64 {
        u64::from(self.capacity) * self.ranks as u64
    }

    /// A floor under each slot that must run, the most expensive first.
    fn slot_floors(&self) -> Vec<u128> {
        let mut over_half = self.over_half().map(|one| one.cost).step_by(self.ranks);
        // Whatever is at least as expensive as this sample does not fit the slots before this one.
        let overflowing = |slot| Some(self.by_cost.sample_after(slot * self.slot_tokens())?.cost);
        (0..).map_while(|slot| overflowing(slot).max(over_half.next())).collect()
    }

    /// The k most expensive slots each cost at least a floor. They hold at most k·R·C tokens, so
    /// the other slots share at least the cheapest tokens that are left.
    fn most_expensive_slots(&self) -> u128 {
        let (mut floors, mut best) = (0, 0);
        for (floor, slots) in self.slot_floors().into_iter().zip(1..) {
            floors += floor;
            let rest = self.by_rate.cost_after(slots * self.slot_tokens());
            best = best.max(floors + rest.div_ceil(self.ranks as u128));
        }
        best
    }
}

/// Of the k·R + r most expensive samples, some r ranks hold k + 1 each: at best the cheapest of them.
/// This is the most that one of those ranks must cost, for any r up to `crowded`.
fn crowded_ranks(by_cost: &Stream, ranks: usize, crowded: usize) -> u128 {
    let mean = |last: usize| {
        let (each, holders) = (last / ranks + 1, last % ranks + 1);
        let cheapest = by_cost.first(last + 1).1 - by_cost.first(last + 1 - each * holders).1;
        cheapest.div_ceil(holders as u128)
    };
    let lasts = (ranks..by_cost.samples.len()).filter(|last| last % ranks < crowded);
    lasts.map(mean).max().unwrap_or(0)
}
