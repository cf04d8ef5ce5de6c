//! Of plans that are equally fast when ranks wait at every micro-batch, one that is fast when they
//! wait once, in case that is what they really do.

use super::Task;
use super::search::Search;
use crate::exchange::Transfer;
use crate::load::Load;

/// Moves work off the busiest rank, into bins that stay at or below the most expensive of their slot.
pub(super) fn ease_busiest_rank(search: &mut Search, loads: &mut [Load], work: u64) {
    let (&Task { ranks, slots, .. }, capacity) = (search.task, search.capacity);
    let most =
        |slot| loads.iter().skip(slot).step_by(slots).map(|load| load.cost).fold(0.0, f64::max);
    let ceilings: Vec<f64> = (0..slots).map(most).collect();
    let mut totals: Vec<f64> = loads.chunks(slots).map(|rank| search.total(rank)).collect();
    let mean = totals.iter().sum::<f64>() / ranks as f64;
    let exchanger = &mut search.exchanger;
    let deadline = exchanger.work + work;
    while exchanger.work < deadline {
        let busier =
            |most: usize, rank: usize| if totals[rank] > totals[most] { rank } else { most };
        let (busiest, other) = ((0..ranks).fold(0, busier), exchanger.below(ranks));
        if totals[busiest] <= mean * 1.001 {
            return;
        }
        exchanger.work += ranks as u64;
        let places = [exchanger.below(slots), exchanger.below(slots)];
        let bins = [busiest * slots + places[0], other * slots + places[1]];
        let Ok([giver, taker]) = loads.get_disjoint_mut(bins) else { continue };
        let (wanted, before) = ((totals[busiest] - totals[other]) / 2.0, giver.cost);
        let (headroom, tokens) =
            (ceilings[places[1]] - taker.cost, giver.tokens - capacity..=capacity - taker.tokens);
        let miss = |moved: Transfer| match tokens.contains(&moved.tokens) && moved.cost <= headroom
        {
            true => (moved.cost - wanted).abs(),
            false => f64::INFINITY,
        };
        exchanger.exchange([giver, taker], wanted, miss);
        totals[busiest] -= before - giver.cost;
        totals[other] += before - giver.cost;
    }
}
