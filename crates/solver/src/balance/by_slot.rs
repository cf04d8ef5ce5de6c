//! Shortening a step whose ranks wait at every micro-batch.
//!
//! Each slot has a level a little under its most expensive bin, so that a set amount of cost stands
//! above it. Exchanges even out how high bins stand over their slots' levels. That amount starts
//! large, which lets slots trade work, and shrinks until only the most expensive bins count.

use super::search::{Plan, Search};
use crate::load::Load;

/// `heat` is the amount at the start, as a share of the mean bin's cost.
pub(super) fn improve(search: &mut Search, mut loads: Vec<Load>, deadline: u64, heat: f64) -> Plan {
    let (ranks, bins, start) = (search.task.ranks, loads.len(), search.exchanger.work);
    let at_first = heat * search.total(&loads) / bins as f64 * (ranks as f64).sqrt();
    let (mut best, mut least) = (Vec::new(), f64::INFINITY);
    let mut levels = vec![0.0; bins];
    loop {
        let left =
            deadline.saturating_sub(search.exchanger.work) as f64 / (deadline - start + 1) as f64;
        let mut path = 0.0;
        for slot in search.by_cost(&loads).chunks(ranks) {
            let cost = |&bin: &u32| search.bin_cost.of(&loads[bin as usize]);
            let level = level_under(slot.iter().map(cost), at_first * left * left * left);
            path += cost(&slot[0]);
            slot.iter().for_each(|&bin| levels[bin as usize] = level);
        }
        search.exchanger.work += 20 * bins as u64;
        if path < least {
            best.clone_from(&loads);
            least = path;
        }
        if left == 0.0 || search.is_done(least) {
            return search.arranged(best);
        }
        for _ in 0..bins.div_ceil(2) {
            let mut draw = || {
                let bin = search.exchanger.below(bins);
                (search.bin_cost.of(&loads[bin]) - levels[bin], bin)
            };
            let higher =
                |one: (f64, usize), other: (f64, usize)| if other.0 > one.0 { other } else { one };
            let lower =
                |one: (f64, usize), other: (f64, usize)| if other.0 < one.0 { other } else { one };
            let (_, high) = higher(higher(draw(), draw()), draw());
            let (_, low) = lower(draw(), draw());
            if let Ok(pair) = loads.get_disjoint_mut([high, low]) {
                search.level(pair, levels[high] - levels[low]);
            }
        }
    }
}

/// The level that `descending` costs pass by `above` in all.
fn level_under(descending: impl Iterator<Item = f64>, above: f64) -> f64 {
    let (mut sum, mut level) = (0.0, f64::NEG_INFINITY);
    for (cost, count) in descending.zip(1u32..) {
        if cost < level {
            break;
        }
        sum += cost;
        level = (sum - above) / f64::from(count);
    }
    level
}
