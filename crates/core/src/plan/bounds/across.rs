//! A floor for rows whose attention spans all their samples.

use super::{Floors, Samples};
use crate::plan::SyncModel;

impl Samples {
    /// One more floor under plans of `slots` micro-batches per rank, where a bin costs at least `row` of
    /// its tokens. That is convex, so even bins are the cheapest, as far as long samples allow them.
    pub(crate) fn across_rows_at(
        &self,
        slots: usize,
        sync: SyncModel,
        row: &dyn Fn(u64) -> u128,
    ) -> Floors {
        let (by_length, ranks) = (self.costing(|one| one.tokens.into()), self.ranks as u64);
        let longest = by_length.by_cost.samples.iter().map(|one| one.cost);
        let bins = evenly(self.tokens(), slots as u64 * ranks, longest, row);
        let mut floor = bins.div_ceil(ranks.into());
        if sync == SyncModel::Microbatch {
            let fullest = by_length.slot_floors().into_iter();
            floor = floor.max(evenly(self.tokens().div_ceil(ranks), slots as u64, fullest, row));
        }
        self.all(vec![self.floor("Rows as even as the longest sequences allow", floor)])
    }
}

/// The cost of `tokens` in so many `rows`, where the fullest hold at least `floors` and the rest are even.
fn evenly(
    mut tokens: u64,
    mut rows: u64,
    floors: impl Iterator<Item = u128>,
    row: &dyn Fn(u64) -> u128,
) -> u128 {
    let mut cost = 0;
    for floor in floors.map(|floor| floor as u64) {
        if rows == 0 || floor * rows <= tokens {
            break;
        }
        (cost, tokens, rows) = (cost + row(floor), tokens.saturating_sub(floor), rows - 1);
    }
    let Some(level) = tokens.checked_div(rows) else { return cost };
    let fuller = tokens % rows;
    cost + row(level) * u128::from(rows - fuller) + row(level + 1) * u128::from(fuller)
}
