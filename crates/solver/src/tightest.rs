//! The fewest bins that a bounded search can find.

use crate::least_slack::least_slack;
use crate::load::{Item, Load};
use crate::squeeze::squeeze;
use crate::{Group, Pattern, best_fit_decreasing, fewest_bins, first_fit_decreasing};

/// Above this many samples, one bin more or less is not worth a search sample by sample.
const SEARCHED: u64 = 1 << 15;
const BUDGET: u64 = 40_000_000;

/// Packs into as few bins as it can, but stops trying once there are no more than `enough`.
pub fn tightest(groups: &[Group], capacity: u32, enough: u64) -> Vec<Pattern> {
    let enough = enough.max(fewest_bins(groups, capacity));
    let retries = (BUDGET / 100 / (groups.len() as u64 + 1)).clamp(8, 2000);
    let mut best = best_fit_decreasing(groups, capacity);
    for searches in [false, true] {
        if Pattern::total(&best) > enough {
            let other = match searches {
                true => least_slack(groups, capacity, retries),
                false => first_fit_decreasing(groups, capacity),
            };
            best = std::cmp::min_by_key(best, other, |patterns| Pattern::total(patterns));
        }
    }
    if Pattern::total(&best) <= enough || groups.iter().map(|one| one.count).sum::<u64>() > SEARCHED
    {
        return best;
    }
    // Here an item's place is its group's, and its cost only tells it from others.
    let items: Vec<Item> = (groups.iter().zip(0..))
        .map(|(group, place)| Item {
            place,
            tokens: group.tokens as i32,
            cost: f64::from(place).sqrt(),
        })
        .collect();
    let mut loads = Vec::new();
    for pattern in &best {
        let places =
            pattern.holds.iter().flat_map(|&(group, times)| (0..times).map(move |_| group));
        let load = Load::of(&places.collect::<Vec<_>>(), &items);
        loads.resize(loads.len() + pattern.bins as usize, load);
    }
    let (before, budget) = (loads.len(), BUDGET.min(400_000 * loads.len() as u64));
    squeeze(&mut loads, capacity as i32, enough as usize, budget);
    let pattern = |load: &Load| Pattern {
        holds: load.items.iter().map(|item| (item.place, 1)).collect(),
        bins: 1,
    };
    if loads.len() < before { loads.iter().map(pattern).collect() } else { best }
}
