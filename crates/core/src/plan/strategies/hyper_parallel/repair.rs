//! The window mode's repairs: deal two bins again, and keep that if the objective falls.

use super::PartialBin;
use super::window::Ranking;
use crate::plan::{Bin, Problem, descending};

const REPAIRS: usize = 64;
/// The most bits of subset-sum table for one repair. Past it a sample needs only room for itself.
const TABLE_BITS: u64 = 1 << 27;

pub(super) fn repair(bins: &mut [Bin], problem: &Problem) {
    let mut costs: Vec<u128> = bins.iter().map(|bin| problem.estimate(bin)).collect();
    let mut attempts = 0..REPAIRS;
    'improved: loop {
        let order = descending(&costs);
        let ranked: Vec<u128> = order.iter().map(|&bin| costs[bin as usize]).collect();
        let mut ranking = Ranking::new(ranked.clone(), problem.ranks);
        let present = ranking.objective();
        let mut objective_with = |old: [u128; 2], new: [u128; 2]| {
            (0..2).for_each(|side| ranking.replace(old[side], new[side]));
            let objective = ranking.objective();
            (0..2).for_each(|side| ranking.replace(new[side], old[side]));
            objective
        };
        let pairs = candidates(order.len(), problem.ranks);
        let gain = |&[head, partner]: &[usize; 2]| {
            let even = ranked[head].midpoint(ranked[partner]);
            u128::MAX - objective_with([ranked[head], ranked[partner]], [even; 2])
        };
        let gains: Vec<u128> = pairs.iter().map(gain).collect();
        for (candidate, _) in descending(&gains).into_iter().zip(&mut attempts) {
            let pair = pairs[candidate as usize].map(|place| order[place] as usize);
            for dealt in deal_again(pair.map(|bin| &bins[bin][..]).concat(), problem) {
                let new = dealt.each_ref().map(|bin| problem.estimate(bin));
                if objective_with(pair.map(|bin| costs[bin]), new) < present {
                    for ((number, bin), cost) in pair.into_iter().zip(dealt).zip(new) {
                        (bins[number], costs[number]) = (bin, cost);
                    }
                    continue 'improved;
                }
            }
        }
        return;
    }
}

/// Places in the order of cost: each slot's most expensive bin, with the four most expensive of
/// all, the four cheapest, and the four after it.
fn candidates(bins: usize, ranks: usize) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for head in (0..bins).step_by(ranks) {
        let first = pairs.len();
        for partner in (0..4).chain(bins.saturating_sub(4)..bins).chain(head + 1..head + 5) {
            if partner < bins && partner != head && !pairs[first..].contains(&[head, partner]) {
                pairs.push([head, partner]);
            }
        }
    }
    pairs
}

/// Two greedy deals, most expensive first, since which one hyper-parallel makes is not known here:
/// into the first bin until that has half the cost, and into the cheaper bin.
fn deal_again(samples: Bin, problem: &Problem) -> Vec<[Bin; 2]> {
    let weights: Vec<u128> =
        samples.iter().map(|&sample| problem.weights[sample as usize]).collect();
    let samples: Bin =
        descending(&weights).into_iter().map(|place| samples[place as usize]).collect();
    let (sums, half) = (subset_sums(&samples, problem), weights.iter().sum::<u128>() / 2);
    let up_to_half =
        |bins: &[PartialBin; 2], weight: u128| bins[0].tokens > 0 && bins[0].weight + weight > half;
    let cheaper = |bins: &[PartialBin; 2], _| bins[1].weight < bins[0].weight;
    let rules: [Prefers; 2] = [&up_to_half, &cheaper];
    rules.into_iter().filter_map(|rule| deal(&samples, &sums, rule, problem)).collect()
}

/// Whether a sample of this weight should enter the second of two bins.
type Prefers<'a> = &'a dyn Fn(&[PartialBin; 2], u128) -> bool;

/// Each sample enters the bin that is preferred, unless the rest would then not fit.
fn deal(
    samples: &[u32],
    sums: &[Vec<u64>],
    prefers: Prefers,
    problem: &Problem,
) -> Option<[Bin; 2]> {
    let mut left = problem.tokens_in(samples) as u32;
    let mut bins = [PartialBin::empty(problem), PartialBin::empty(problem)];
    for (place, &sample) in samples.iter().enumerate() {
        let tokens = problem.tokens[sample as usize];
        left -= tokens;
        let leaves_room = |&side: &usize| {
            let Some(room) = (problem.capacity - bins[side].tokens).checked_sub(tokens) else {
                return false;
            };
            let least = left.saturating_sub(problem.capacity - bins[1 - side].tokens);
            sums.get(place + 1).is_none_or(|sums| any_between(sums, least, room))
        };
        let preferred = usize::from(prefers(&bins, problem.weights[sample as usize]));
        let side = [preferred, 1 - preferred].into_iter().find(leaves_room)?;
        bins[side].add(sample, problem);
    }
    Some(bins.map(|filled| filled.bin)).filter(|bins| bins.iter().all(|bin| !bin.is_empty()))
}

/// For each place, a bit for each total of tokens that some of the samples from there on make.
fn subset_sums(samples: &[u32], problem: &Problem) -> Vec<Vec<u64>> {
    if samples.len() as u64 * u64::from(problem.capacity) > TABLE_BITS {
        return Vec::new();
    }
    let mut sums = vec![vec![0u64; problem.capacity as usize / 64 + 1]];
    sums[0][0] = 1;
    for &sample in samples.iter().rev() {
        let (without, tokens) = (&sums[sums.len() - 1], problem.tokens[sample as usize]);
        let (mut with, mut carried) = (without.clone(), 0);
        for (word, &lower) in with[tokens as usize / 64..].iter_mut().zip(without) {
            *word |= lower << (tokens % 64) | carried;
            carried = lower.unbounded_shr(64 - tokens % 64);
        }
        sums.push(with);
    }
    sums.reverse();
    sums
}

fn any_between(bits: &[u64], least: u32, most: u32) -> bool {
    (least / 64..=most / 64).any(|word| {
        let from = u64::MAX << least.saturating_sub(word * 64);
        let to = u64::MAX >> (word * 64 + 63).saturating_sub(most);
        bits[word as usize] & from & to != 0
    })
}
