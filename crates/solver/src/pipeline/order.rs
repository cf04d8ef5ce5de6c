//! The order of micro-batches that ends a pipeline soonest.

use oorandom::Rand32;

use super::{Action, Kind, Pass, Passes, Pipeline};
use crate::exchange::below;
use crate::{ascending, key_of};

/// Up to so many micro-batches, every order is tried or ruled out.
const EXHAUSTIVE: usize = 8;
/// The search starts by taking orders that are worse by this share, and ends by taking none.
const TOLERANCE: f64 = 0.004;
/// Keeps rounding from passing for a gain.
const GAIN: f64 = 1.0 - 1e-12;

/// The micro-batches by their numbers, first to last, and when they end.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    /// Each once.
    pub micro_batches: Vec<u32>,
    /// When the last action ends.
    pub makespan: f64,
}

impl Pipeline {
    /// The better of the given order and verl's, which has the cheapest at both ends.
    pub fn quick_order(&self, costs: &[Passes]) -> Order {
        let totals = costs.chunks(self.shape.chunks()).map(|own| own.as_flattened().iter().sum());
        let ranked = ascending(&mut totals.map(|total: f64| !key_of(total)));
        let small_ends = ranked.iter().step_by(2).rev().chain(ranked.iter().skip(1).step_by(2));
        let mut search = Search::new(self, costs, (0..ranked.len() as u32).collect());
        search.consider(0, f64::INFINITY);
        search.order = small_ends.copied().collect();
        search.consider(0, f64::INFINITY);
        search.best
    }

    /// An order no worse than `start`, found by timing about `work` actions. The search ends early
    /// with any that takes no more than `enough`.
    pub fn best_order(&self, costs: &[Passes], start: Order, enough: f64, work: usize) -> Order {
        let mut search = Search::new(self, costs, start.micro_batches.clone());
        search.enough = search.enough.max(enough);
        search.best = start;
        match search.order.len() {
            count @ 0..=EXHAUSTIVE => search.try_all(0, count),
            count => search.wander((work / self.nodes.len()).min(60 * count * count)),
        }
        search.best
    }
}

struct Search<'a> {
    pipeline: &'a Pipeline,
    costs: &'a [Passes],
    order: Vec<u32>,
    /// For each node: its end, and how long its stage has waited until then.
    ends: Vec<f64>,
    waits: Vec<f64>,
    /// For each stage: its work, and the least that must follow it on the stages before.
    floors: Vec<f64>,
    best: Order,
    enough: f64,
}

impl<'a> Search<'a> {
    fn new(pipeline: &'a Pipeline, costs: &'a [Passes], order: Vec<u32>) -> Self {
        let shape = pipeline.shape;
        let mut floors = vec![0.0; shape.stages];
        for (place, passes) in costs.iter().enumerate() {
            floors[place % shape.stages] += passes.iter().sum::<f64>();
        }
        // A stage that ends with the weights' gradients has no one waiting for it.
        let mut drains = vec![0.0; order.len() * usize::from(shape.kind != Kind::ZeroBubble)];
        for (chunk, floor) in (0..).zip(&mut floors) {
            *floor += drains.iter().copied().reduce(f64::min).unwrap_or(0.0);
            for (micro_batch, drain) in (0..).zip(&mut drains) {
                let action = Action { pass: Pass::Backward, micro_batch, chunk };
                *drain += pipeline.duration(action, micro_batch, costs);
            }
        }
        Self {
            pipeline,
            costs,
            best: Order { micro_batches: order.clone(), makespan: f64::INFINITY },
            order,
            ends: vec![0.0; pipeline.nodes.len()],
            waits: vec![0.0; pipeline.nodes.len()],
            enough: floors.iter().copied().fold(0.0, f64::max),
            floors,
        }
    }

    fn is_done(&self) -> bool {
        self.best.makespan * GAIN <= self.enough
    }

    /// Times the nodes of these places in the order, after those before them. False as soon as the
    /// makespan is sure to reach `limit`.
    fn advance(&mut self, places: std::ops::Range<usize>, limit: f64) -> bool {
        let pipeline = self.pipeline;
        for place in pipeline.first_nodes[places.start]..pipeline.first_nodes[places.end] {
            let node = &pipeline.nodes[place];
            let (start, previous) = (node.start(&self.ends), node.after[0] as usize);
            let micro_batch = self.order[node.action.micro_batch as usize];
            self.ends[place] = start + pipeline.duration(node.action, micro_batch, self.costs);
            self.waits[place] = self.waits[previous] + (start - self.ends[previous]);
            if self.waits[place] + self.floors[node.stage as usize] >= limit {
                return false;
            }
        }
        true
    }

    /// The makespan of the order, if it is under `limit`. Its places before `first` are timed already.
    fn consider(&mut self, first: usize, limit: f64) -> Option<f64> {
        let count = self.order.len();
        self.advance(first..count, limit).then_some(())?;
        let last = self.pipeline.first_nodes[count.saturating_sub(1)];
        let makespan = self.ends[last..].iter().copied().fold(0.0, f64::max);
        if makespan < self.best.makespan * GAIN {
            self.best = Order { micro_batches: self.order.clone(), makespan };
        }
        (makespan < limit).then_some(makespan)
    }

    /// Branch and bound over the places from `first`.
    fn try_all(&mut self, first: usize, count: usize) {
        if first == count {
            self.consider(count, f64::INFINITY);
        }
        let (costs, chunks) = (self.costs, self.pipeline.shape.chunks());
        let of = |micro_batch: u32| &costs[micro_batch as usize * chunks..][..chunks];
        for other in first..count {
            let is_tried =
                self.order[first..other].iter().any(|&one| of(one) == of(self.order[other]));
            self.order.swap(first, other);
            if !is_tried
                && !self.is_done()
                && self.advance(first..first + 1, self.best.makespan * GAIN)
            {
                self.try_all(first + 1, count);
            }
            self.order.swap(first, other);
        }
    }

    /// Threshold accepting: swaps two micro-batches or moves one, so many times.
    fn wander(&mut self, moves: usize) {
        let (mut random, count) = (Rand32::new(0), self.order.len());
        let (mut current, mut timed) = (self.best.makespan, 0);
        for left in (0..moves).rev() {
            if self.is_done() {
                return;
            }
            let [one, other] = [(); 2].map(|()| below(&mut random, count));
            let (first, kind) = (one.min(other), below(&mut random, 3));
            let places = first..=one.max(other);
            rearrange(&mut self.order[places.clone()], kind);
            let slack = TOLERANCE * left as f64 / moves as f64;
            let limit = (current * (1.0 + slack / 4.0)).min(self.best.makespan * (1.0 + slack));
            match self.consider(first.min(timed), limit.max(current) / GAIN) {
                Some(makespan) => (current, timed) = (makespan, count),
                None => {
                    rearrange(&mut self.order[places], (3 - kind) % 3);
                    timed = timed.min(first);
                }
            }
        }
    }
}

/// Kinds 1 and 2 undo each other, and kind 0 undoes itself.
fn rearrange(run: &mut [u32], kind: usize) {
    match kind {
        0 => run.swap(0, run.len() - 1),
        1 => run.rotate_left(1),
        _ => run.rotate_right(1),
    }
}
