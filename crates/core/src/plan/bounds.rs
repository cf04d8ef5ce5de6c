//! Costs that no plan beats, if it keeps every sample whole and every bin within capacity.

use super::{BySync, SyncModel, descending};
use crate::Count;
use crate::formula::Term;

/// The fewest bins that any packing needs.
pub(crate) fn fewest_bins(tokens: &[u32], capacity: u32) -> u64 {
    let total: u64 = tokens.iter().map(|&one| u64::from(one)).sum();
    let loners = tokens.iter().filter(|&&one| 2 * one > capacity).count() as u64;
    total.div_ceil(capacity.into()).max(loners)
}

/// Floors under a step's cost; the largest is the bound. A cost times 2^28 must fit 128 bits.
pub(crate) fn step_floors(
    tokens: &[u32],
    costs: &[u128],
    capacity: u32,
    ranks: usize,
) -> BySync<Vec<Term>> {
    let costliest: Vec<(u32, u128)> =
        descending(costs).into_iter().map(|i| (tokens[i as usize], costs[i as usize])).collect();
    let floor = |label: &str, cost: u128| Term::new(label).times(Count::from(cost), "FLOPs");
    let even = costs.iter().sum::<u128>().div_ceil(ranks as u128);
    let either = [
        floor("All the work, shared evenly", even),
        floor("The costliest sequence", costliest.first().map_or(0, |&(_, cost)| cost)),
        floor("Costly sequences that must share a rank", crowded_rank(&costliest, ranks)),
    ];
    BySync::from_fn(|sync| {
        let slots = (sync == SyncModel::Microbatch).then(|| {
            let cost = costliest_slots(&costliest, capacity, ranks);
            floor("The costliest micro-batches, then the rest shared evenly", cost)
        });
        either.iter().cloned().chain(slots).collect()
    })
}

/// What a padded row costs at the least: each of its tokens, and all of it.
#[derive(Clone, Copy)]
pub(crate) struct PaddedRow {
    pub(crate) token: Count,
    pub(crate) whole: Count,
}

/// More floors, for when every bin is padded to the capacity.
pub(crate) fn padded_floors(
    tokens: &[u32],
    costs: &[u128],
    capacity: u32,
    ranks: u32,
    row: PaddedRow,
) -> [Term; 2] {
    let bins = fewest_bins(tokens, capacity);
    let padding = (Count::from(bins) * capacity).excess_over(tokens.iter().copied().sum());
    let work = costs.iter().copied().sum::<Count>() + padding * row.token;
    [
        Term::new("All the work and the least padding, shared evenly")
            .times(work.get().div_ceil(ranks.into()), "FLOPs"),
        Term::new("The padded rows that some rank must run")
            .times(bins.div_ceil(ranks.into()), "rows")
            .times(row.whole, "FLOPs"),
    ]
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

/// The k costliest slots each cost at least a floor. They hold at most k·R·C tokens, so the other
/// slots share at least the cheapest tokens that are left.
fn costliest_slots(costliest: &[(u32, u128)], capacity: u32, ranks: usize) -> u128 {
    let slot_tokens = u64::from(capacity) * ranks as u64;
    let mut by_rate = costliest.to_vec();
    crate::order::sort(&mut by_rate, |&(n, cost), &(m, other)| {
        (other * u128::from(n)).cmp(&(cost * u128::from(m)))
    });
    let loners = costliest.iter().filter(|&&(tokens, _)| 2 * tokens > capacity);
    let mut loners = loners.step_by(ranks).map(|&(_, cost)| cost);

    let (mut by_cost, mut by_rate) = (Walk::new(costliest), Walk::new(&by_rate));
    let (mut floors, mut best) = (0, 0);
    for slot in 0.. {
        // Whatever is at least as costly as this sample does not fit the slots before this one.
        let overflowing = by_cost.advance_to(slot * slot_tokens).map(|(_, cost)| cost);
        let Some(floor) = overflowing.max(loners.next()) else { break };
        floors += floor;
        best =
            best.max(floors + by_rate.cost_after((slot + 1) * slot_tokens).div_ceil(ranks as u128));
    }
    best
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
