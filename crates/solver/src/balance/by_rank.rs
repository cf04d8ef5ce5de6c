//! Shortening a step whose ranks wait only at its end: even out the ranks' totals.

use super::Task;
use super::search::{Plan, Search};
use crate::load::Load;

pub(super) fn improve(search: &mut Search, mut loads: Vec<Load>, deadline: u64) -> Plan {
    let Task { ranks, slots, .. } = *search.task;
    let mut totals: Vec<f64> = loads.chunks(slots).map(|rank| search.total(rank)).collect();
    loop {
        let busier =
            |most: usize, rank: usize| if totals[rank] > totals[most] { rank } else { most };
        let busiest = (0..ranks).fold(0, busier);
        search.exchanger.work += ranks as u64;
        if search.exchanger.work >= deadline || search.is_done(totals[busiest]) {
            return Plan { loads, cost: totals[busiest] };
        }
        for _ in 0..ranks.div_ceil(32) {
            let exchanger = &mut search.exchanger;
            let one = if exchanger.below(2) == 0 { busiest } else { exchanger.below(ranks) };
            let other = if exchanger.below(16) == 0 { one } else { exchanger.below(ranks) };
            let bins = [one, other].map(|rank| rank * slots + exchanger.below(slots));
            let Ok([first, second]) = loads.get_disjoint_mut(bins) else { continue };
            let before = [search.bin_cost.of(first), search.bin_cost.of(second)];
            if one == other {
                // Within a rank, to move its free room to where an exchange can use it.
                search.perturb_within_rank([first, second]);
            } else {
                let rests = [totals[one] - before[0], totals[other] - before[1]];
                search.level([first, second], rests[1] - rests[0]);
            }
            totals[one] += search.bin_cost.of(first) - before[0];
            totals[other] += search.bin_cost.of(second) - before[1];
        }
    }
}

/// Evens out the bins of each rank, which leaves its total alone and no bin needlessly empty.
pub(super) fn even_out(search: &mut Search, loads: &mut [Load]) {
    for rank in loads.chunks_mut(search.task.slots) {
        for _ in 0..4 {
            let order = search.by_cost(rank);
            for (&high, &low) in order.iter().zip(order.iter().rev()).take(order.len() / 2) {
                if let Ok(pair) = rank.get_disjoint_mut([high as usize, low as usize]) {
                    search.level(pair, 0.0);
                }
            }
        }
    }
}
