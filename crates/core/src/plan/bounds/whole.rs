//! Floors that know that a sample is whole, and how many micro-batches a rank runs.

use flopsheet_solver::{SmallStep, least_cost};

use super::{Floors, Samples, Stream, crowded_ranks};
use crate::count::Cost;
use crate::plan::SyncModel;

impl Samples {
    /// More floors, for plans of `slots` micro-batches per rank.
    pub(crate) fn floors_at(&self, slots: usize, sync: SyncModel) -> Floors {
        let mut floors = vec![
            self.floor(
                "The most expensive sequences, and the tokens that their ranks must also take",
                self.busiest_ranks(slots, 0),
            ),
            self.floor(
                "The ranks that must take one more expensive sequence than the others",
                crowded_ranks(&self.by_cost, self.ranks, self.ranks),
            ),
        ];
        if sync == SyncModel::Microbatch {
            let label =
                "The most expensive micro-batches, less the room beside their longest sequences";
            floors.push(self.floor(label, self.slots_of_whole_samples()));
        }
        self.all(floors)
    }

    /// The cost of the cheapest plan of `slots` micro-batches per rank, if the step is small enough
    /// to try them all. `known` is the cost of one such plan, and `bound` is a floor under all.
    pub(crate) fn searched(
        &self,
        slots: usize,
        sync: SyncModel,
        known: Cost,
        bound: Cost,
    ) -> Floors {
        let samples: Vec<_> =
            self.by_cost.samples.iter().map(|one| (one.tokens, one.cost)).collect();
        let (capacity, ranks, waits) = (self.capacity, self.ranks, sync.waits());
        let step = SmallStep { samples: &samples, capacity, ranks, slots, waits };
        let [known, bound] = [known, bound].map(|cost| cost.amount_in(self.unit).get());
        let least = (known > bound).then(|| least_cost(&step, known)).flatten();
        self.all(
            least.into_iter().map(|cost| self.floor("The cheapest of all plans", cost)).collect(),
        )
    }

    /// Some k ranks hold the k most expensive samples. They must also hold whatever tokens the
    /// other ranks have no room for, at best the cheapest. Each bin that they need costs `row` more.
    pub(super) fn busiest_ranks(&self, slots: usize, row: u128) -> u128 {
        let rank_tokens = u64::from(self.capacity) * slots.max(1) as u64;
        let each = |holders: usize| {
            let (tokens, cost) = self.by_cost.first(holders);
            let passed =
                ((self.ranks - holders) as u64).saturating_mul(rank_tokens).saturating_add(tokens);
            let bins =
                (tokens + self.tokens().saturating_sub(passed)).div_ceil(self.capacity.into());
            (cost + self.by_rate.cost_after(passed) + row * u128::from(bins))
                .div_ceil(holders as u128)
        };
        (1..=self.ranks.min(self.by_cost.samples.len())).map(each).max().unwrap_or(0)
    }

    /// As `most_expensive_slots`, for whole samples. Take j bins of the first k slots, with all of the j most
    /// expensive samples that lie there. No bin costs more than the first slot, so their free room is of little use.
    fn slots_of_whole_samples(&self) -> u128 {
        /// More change little, and each takes a pass over the samples.
        const MOST_HELD: usize = 8;
        let floors = self.slot_floors();
        let (mut best, mut held, mut others) = (0, 0, self.by_rate.samples.clone());
        for (last, bins) in self.by_cost.samples.iter().zip(1..self.ranks as u64).take(MOST_HELD) {
            held += last.cost;
            if let Some(at) = others.iter().position(|one| one == last) {
                others.remove(at);
            }
            let (others, mut first) = (Stream::new(others.clone()), 0);
            for (floor, slots) in floors.iter().zip(1..) {
                first += floor;
                let room = slots * self.slot_tokens() - bins * u64::from(self.capacity);
                let rest =
                    (held + others.cost_after(room)).saturating_sub(floors[0] * u128::from(bins));
                best = best.max(first + rest.div_ceil(self.ranks as u128));
            }
        }
        best
    }
}
