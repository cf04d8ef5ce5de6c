//! Floors for rows that are padded to the capacity.

use super::{Floors, Samples};
use crate::count::{Cost, Count};
use crate::formula::Term;
use crate::plan::SyncModel;

/// What a padded row costs at the least: each of its tokens, and all of it.
#[derive(Clone, Copy)]
pub(crate) struct PaddedRow {
    pub(crate) token: Cost,
    pub(crate) whole: Cost,
}

/// One way to spend the room that the samples leave.
struct SpareRoom {
    /// The bins that hold nothing.
    empty: u128,
    /// The tokens of padding in the others.
    padded: u64,
    /// The least that a slot costs.
    level: u128,
}

impl Samples {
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

    /// One more floor under padded plans of `slots` micro-batches per rank. Every row pays for all its
    /// tokens, and for attention on top. `padding` is the attention of so much padding, and is convex.
    pub(crate) fn padded_floor_at(
        &self,
        slots: usize,
        sync: SyncModel,
        token: Cost,
        padding: &dyn Fn(u64) -> u128,
    ) -> Floors {
        let token = token.amount_in(self.unit).get();
        let attention = self.costing(|one| one.cost.saturating_sub(token * u128::from(one.tokens)));
        let (row, ranks) = (token * u128::from(self.capacity), self.ranks as u64);
        let floor = match sync {
            SyncModel::Microbatch => {
                let scores = attention.floors(sync).and(&attention.floors_at(slots, sync));
                let scores = scores.bound().amount().get();
                // A plan may also run one more slot, and pay for its row.
                let scores = attention.with_spare_room(padding).clamp(scores, scores + row);
                row * u128::from(self.fewest_bins().div_ceil(ranks)) + scores
            }
            SyncModel::Step => attention
                .at_the_best_row_count(slots, row, padding)
                .max(attention.busiest_ranks(slots, row)),
        };
        self.all(vec![self.floor("The padded rows, and the least attention on top", floor)])
    }

    /// The least that the busiest rank costs, however many rows run, if each costs `row` and its attention.
    fn at_the_best_row_count(
        &self,
        slots: usize,
        row: u128,
        padding: &dyn Fn(u64) -> u128,
    ) -> u128 {
        let (ranks, capacity) = (self.ranks as u64, u64::from(self.capacity));
        let mut least = None;
        for rows in self.fewest_bins().max(1)..=slots as u64 * ranks {
            let unused = rows * capacity - self.tokens();
            let all = (row + padding(unused / rows)) * u128::from(rows) + self.work();
            let mean = all.div_ceil(ranks.into());
            // More rows only raise the mean.
            if least.is_some_and(|least| least <= mean) {
                break;
            }
            // So many ranks run `each` rows or more, and the other rows cannot hold all the tokens.
            let each = rows.div_ceil(ranks);
            let fullest = rows - (each - 1) * ranks;
            let forced = self.by_rate.cost_after((rows - fullest * each) * capacity);
            let floor = mean.max(row * u128::from(each) + forced.div_ceil(fullest.into()));
            least = Some(least.unwrap_or(floor).min(floor));
        }
        least.unwrap_or(0)
    }

    /// The least attention on the critical path of a plan of the fewest slots. Those have room to spare.
    /// It is padding, which attends too, or an empty bin, whose rank waits while the others run.
    fn with_spare_room(&self, padding: &dyn Fn(u64) -> u128) -> u128 {
        let (ranks, capacity) = (self.ranks as u64, u64::from(self.capacity));
        let slots = self.fewest_bins().div_ceil(ranks);
        let spare = slots * self.slot_tokens() - self.tokens();
        let ways = (0..=slots * ranks - self.fewest_bins()).map(|empty| {
            let (padded, running) = (spare - empty * capacity, ranks - empty);
            let held = (running * capacity).saturating_sub(padded).min(self.tokens());
            let level = self.by_rate.cost_after(self.tokens() - held) / u128::from(running);
            SpareRoom { empty: empty.into(), padded, level }
        });
        let (ways, mut floors, mut best): (Vec<_>, _, _) = (ways.collect(), 0, 0);
        for (floor, first) in [0].into_iter().chain(self.slot_floors()).zip(0..slots) {
            floors += floor;
            let (room, bins) = (first * self.slot_tokens(), (slots - first) * ranks);
            // Spare room in the first slots pushes tokens of at least this cost out of them.
            let rate =
                self.by_rate.sample_after(room).map_or(0, |one| one.cost / u128::from(one.tokens));
            let lost = |&SpareRoom { empty, padded, level }: &SpareRoom| {
                // Each bin is charged padding only while a token more of it costs less than that rate.
                let mut amounts = std::iter::successors(Some(padded / bins), |each| Some(each / 2));
                let each =
                    amounts.find(|&each| padding(each) - padding(each.saturating_sub(1)) <= rate);
                empty * level.min(rate * u128::from(capacity))
                    + padding(each.unwrap_or(0)) * u128::from(bins)
            };
            let rest = self.by_rate.cost_after(room) + ways.iter().map(lost).min().unwrap_or(0);
            best = best.max(floors + rest.div_ceil(ranks.into()));
        }
        best
    }
}
