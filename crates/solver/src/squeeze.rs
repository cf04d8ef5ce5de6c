//! Making samples fit a given number of bins: let the bins overflow, then trade the excess away.

use crate::exchange::{Exchanger, Transfer};
use crate::load::Load;

/// Exchanges samples until no bin overflows, or until the exchanger's work reaches `deadline`.
/// Returns whether all fit.
pub(crate) fn relieve(
    loads: &mut [Load],
    capacity: i32,
    exchanger: &mut Exchanger,
    deadline: u64,
) -> bool {
    let (mut overflowing, mut roomy) = (Vec::new(), Vec::new());
    loop {
        overflowing.clear();
        roomy.clear();
        for (bin, load) in loads.iter().enumerate().filter(|(_, load)| load.tokens != capacity) {
            if load.tokens > capacity { &mut overflowing } else { &mut roomy }.push(bin);
        }
        exchanger.work += loads.len() as u64;
        if overflowing.is_empty() || roomy.is_empty() || exchanger.work >= deadline {
            return overflowing.is_empty();
        }
        for _ in 0..loads.len().div_ceil(16) {
            let first = if exchanger.below(3) == 0 { &roomy } else { &overflowing };
            let one = first[exchanger.below(first.len())];
            let other = match exchanger.below(2) {
                0 => roomy[exchanger.below(roomy.len())],
                _ => exchanger.below(loads.len()),
            };
            if let Ok(pair) = loads.get_disjoint_mut([one, other]) {
                share_excess(pair, capacity, exchanger);
            }
        }
    }
}

/// Spreads excess and room thinly, since small amounts of the two cancel most easily. Noise keeps
/// the search from standing still.
fn share_excess(pair: [&mut Load; 2], capacity: i32, exchanger: &mut Exchanger) {
    const NOISE: f64 = 5.0;
    let [over, other_over] = [pair[0].tokens - capacity, pair[1].tokens - capacity];
    let (steepness, salt) = (100.0 / f64::from(capacity), exchanger.below(1 << 16) as i32 | 1);
    let strain = |over: i32| f64::from(over) * f64::from(over) * steepness + f64::from(over.max(0));
    let both = |tokens: i32| strain(over - tokens) + strain(other_over + tokens);
    exchanger.exchange(pair, both(0) + NOISE, |Transfer { tokens, cost }| {
        let hash = tokens.wrapping_add((cost.to_bits() >> 40) as i32).wrapping_mul(salt) >> 6;
        both(tokens) + f64::from(hash & 1023) * (NOISE / 1024.0)
    });
}

/// Empties bins, one after another, until only `target` are left or the `budget` of work is spent.
pub(crate) fn squeeze(loads: &mut Vec<Load>, capacity: i32, target: usize, budget: u64) {
    let mut exchanger = Exchanger::new();
    while loads.len() > target.max(1) {
        let emptiest =
            |loads: &[Load]| (0..loads.len()).min_by_key(|&bin| loads[bin].tokens).unwrap_or(0);
        let mut fewer = loads.clone();
        for item in fewer.swap_remove(emptiest(&fewer)).items {
            let bin = emptiest(&fewer);
            fewer[bin].add(&[item]);
            exchanger.work += fewer.len() as u64;
        }
        exchanger.work += 40 * fewer.len() as u64;
        if exchanger.work > budget || !relieve(&mut fewer, capacity, &mut exchanger, budget) {
            return;
        }
        *loads = fewer;
    }
}
