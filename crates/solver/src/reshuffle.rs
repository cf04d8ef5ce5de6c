//! Improves a plan whose bins cost what no sum over their samples can say, as when the order within
//! a bin decides its busiest shard.

use oorandom::Rand32;

use crate::exchange::below;
use crate::{Grid, Waits};

const MOVES_PER_SAMPLE: usize = 150;
const MOST_MOVES: usize = 12_000;

/// Tries random moves, and keeps those that lower a smooth stand-in for the step's cost. `tokens`
/// are the room that each sample takes.
pub fn reshuffle(
    grid: &Grid,
    tokens: &[u32],
    capacity: u32,
    waits: Waits,
    cost: &dyn Fn(&[u32]) -> f64,
) -> Grid {
    let (slots, mut bins) = (grid[0].len(), grid.concat());
    let mut costs: Vec<f64> = bins.iter().map(|bin| cost(bin)).collect();
    let scale = costs.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    // Of the slot or the rank that a bin is in. The 16th power lets all but the largest count a little.
    let strain = |costs: &[f64], bin: usize| {
        let power = |cost: f64| (0..4).fold(cost / scale, |power, _| power * power);
        match waits {
            Waits::EachSlot => {
                let sum = costs[bin % slots..].iter().step_by(slots).map(|&one| power(one)).sum();
                (0..4).fold(sum, |root: f64, _| root.sqrt())
            }
            Waits::Once => power(costs[bin - bin % slots..][..slots].iter().sum()),
        }
    };
    let fits = |bin: &Vec<u32>| {
        bin.iter().map(|&sample| u64::from(tokens[sample as usize])).sum::<u64>() <= capacity.into()
    };
    let mut random = Rand32::new(0);
    let mut draw = |bound| below(&mut random, bound);
    for _ in 0..(tokens.len() * MOVES_PER_SAMPLE).min(MOST_MOVES) {
        // The more expensive of two, since that is likelier to be waited for.
        let [one, rival, other] = [(); 3].map(|()| draw(bins.len()));
        let one = if costs[rival] > costs[one] { rival } else { one };
        let (kind, mut first, mut second) = (draw(5), bins[one].clone(), bins[other].clone());
        if first.is_empty() || one == other && kind > 1 {
            continue;
        }
        let from = draw(first.len());
        match kind {
            0 | 1 => {
                let sample = first.remove(from);
                first.insert(draw(first.len() + 1), sample);
            }
            2 if !second.is_empty() => {
                let to = draw(second.len());
                std::mem::swap(&mut first[from], &mut second[to]);
            }
            2 | 3 => second.insert(draw(second.len() + 1), first.remove(from)),
            _ => std::mem::swap(&mut first, &mut second),
        }
        if !fits(&first) || !fits(&second) {
            continue;
        }
        let both = |costs: &[f64]| strain(costs, one) + strain(costs, other);
        let (before, kept) = (both(&costs), [costs[one], costs[other]]);
        if kind > 1 {
            costs[other] = cost(&second);
        }
        costs[one] = cost(&first);
        if both(&costs) <= before {
            bins[other] = second;
            bins[one] = first;
        } else {
            [costs[one], costs[other]] = kept;
        }
    }
    bins.chunks(slots).map(<[_]>::to_vec).collect()
}
