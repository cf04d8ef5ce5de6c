//! The cost of the cheapest plan of a small step, by branch and bound.

use crate::Waits;

/// With more, the search never ends within its budget.
const MOST_SAMPLES: usize = 24;
/// The most bins that it looks at, over the whole search.
const BUDGET: u64 = 400_000;

/// A step whose bins cost just what their samples do.
pub struct SmallStep<'a> {
    /// The tokens and the cost of each, the most expensive first.
    pub samples: &'a [(u32, u128)],
    /// Tokens in a bin.
    pub capacity: u32,
    /// How many ranks there are.
    pub ranks: usize,
    /// Micro-batches per rank.
    pub slots: usize,
    /// What to make small.
    pub waits: Waits,
}

/// The least that any plan costs, given that one costs `known`. None if that takes too long to prove.
pub fn least_cost(step: &SmallStep, known: u128) -> Option<u128> {
    let count = step.samples.len();
    if count > MOST_SAMPLES {
        return None;
    }
    // No plan uses more ranks or slots than there are samples.
    let (ranks, slots) = (step.ranks.min(count), step.slots.min(count));
    let (groups, width) = if step.waits == Waits::Once { (ranks, slots) } else { (slots, ranks) };
    let mut search = Search {
        step,
        bins: vec![Bin::default(); groups * width],
        groups: vec![0; groups],
        width,
        least: known,
        work: 0,
    };
    search.place(step.samples, 0);
    (search.work < BUDGET).then_some(search.least)
}

#[derive(Clone, Copy, Default)]
struct Bin {
    tokens: u32,
    cost: u128,
}

/// A group is a rank if ranks wait once, and otherwise a slot. Groups are alike, and so are the bins
/// of one, so a sample tries only the first that is empty.
struct Search<'a> {
    step: &'a SmallStep<'a>,
    /// Group after group.
    bins: Vec<Bin>,
    /// The cost of each.
    groups: Vec<u128>,
    width: usize,
    least: u128,
    work: u64,
}

impl Search<'_> {
    /// Tries every place for the first of `left`, where the samples before it make a step of `cost`.
    fn place(&mut self, left: &[(u32, u128)], cost: u128) {
        let Some((&(tokens, own), rest)) = left.split_first() else {
            self.least = cost;
            return;
        };
        self.work += self.bins.len() as u64;
        if self.work >= BUDGET || !self.has_room_for(left, cost) {
            return;
        }
        for group in 0..self.groups.len() {
            let (before, first) = (self.groups[group], group * self.width);
            for place in first..first + self.width {
                let bin = self.bins[place];
                let (after, step) = match self.step.waits {
                    Waits::Once => (before + own, cost.max(before + own)),
                    Waits::EachSlot => {
                        let after = before.max(bin.cost + own);
                        (after, cost + after - before)
                    }
                };
                if bin.tokens + tokens <= self.step.capacity && step < self.least {
                    self.bins[place] = Bin { tokens: bin.tokens + tokens, cost: bin.cost + own };
                    self.groups[group] = after;
                    self.place(rest, step);
                    (self.bins[place], self.groups[group]) = (bin, before);
                }
                if bin.tokens == 0 {
                    break;
                }
            }
            if self.bins[first].tokens == 0 {
                break;
            }
        }
    }

    /// False if the bins cannot take all the tokens that are `left`, or their cost, in a cheaper plan.
    fn has_room_for(&self, left: &[(u32, u128)], cost: u128) -> bool {
        let shortest = left.iter().map(|&(tokens, _)| tokens).min().unwrap_or(0);
        let cheapest = left.last().map_or(0, |&(_, cost)| cost);
        let (mut tokens, mut work) = (0, 0);
        for (bins, &group) in self.bins.chunks(self.width).zip(&self.groups) {
            let headroom = |bin: &Bin| match self.step.waits {
                Waits::Once => self.least.saturating_sub(group),
                Waits::EachSlot => (self.least + group).saturating_sub(cost + bin.cost),
            };
            let open = bins.iter().filter(|bin| {
                bin.tokens + shortest <= self.step.capacity && headroom(bin) > cheapest
            });
            tokens +=
                open.clone().map(|bin| u64::from(self.step.capacity - bin.tokens)).sum::<u64>();
            work += match self.step.waits {
                Waits::Once => open.map(headroom).next().unwrap_or(0),
                Waits::EachSlot => open.map(|bin| group - bin.cost).sum(),
            };
        }
        if self.step.waits == Waits::EachSlot {
            work += self.least.saturating_sub(cost) * self.width as u128;
        }
        tokens >= left.iter().map(|&(tokens, _)| u64::from(tokens)).sum()
            && work >= left.iter().map(|&(_, cost)| cost).sum()
    }
}
