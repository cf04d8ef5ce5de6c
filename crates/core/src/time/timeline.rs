//! A whole step in seconds: every rank's pipeline, simulated with the real cost of each micro-batch.

use std::sync::Arc;

use flopsheet_solver::pipeline::{Event, Pass, Passes};

use super::{Estimator, MicroBatchTime, TimeBreakdown};
use crate::error::Result;
use crate::lengths::Sample;
use crate::plan::{BySync, SyncModel};

/// Less than this share of a step is the noise of adding up in another order.
const NOISE: f64 = 1e-12;

/// When each pass of a step runs.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(super) estimator: Arc<Estimator>,
    /// Rank → micro-batch.
    pub(super) plan: Vec<Vec<MicroBatchTime>>,
    sync: SyncModel,
    /// Each time that it gives out is multiplied by this.
    anchor: f64,
    /// When each rank's passes would end if it waited for no other.
    alone: Vec<f64>,
    /// When all passes end.
    makespan: BySync<f64>,
}

/// One rank's step, on average over its stages.
#[derive(Clone, Debug, PartialEq)]
pub struct RankTime {
    /// The start and the seconds of each micro-batch. A pipeline's overlap, and are laid end to end.
    pub micro_batches: Vec<[f64; 2]>,
    /// How long its stages wait for each other.
    pub bubble: f64,
    /// How long it waits in all: for stages, shards and other ranks.
    pub idle: f64,
}

impl Estimator {
    /// A step in which every rank runs `row` so many times, so that one rank stands for all.
    pub(crate) fn repeating(self, row: &[Sample], times: usize, anchor: f64) -> Result<Timeline> {
        let mut rank = vec![self.micro_batch(row); times];
        rank.resize(self.mesh.runnable(times)?, MicroBatchTime::default());
        Ok(Timeline::new(Arc::new(self), vec![rank], SyncModel::Step, anchor))
    }

    /// What each action takes when `ranks` run it together: as long as on the slowest of them.
    pub(super) fn pace(&self, ranks: &[Vec<MicroBatchTime>]) -> Vec<Passes> {
        ranks.iter().map(|rank| self.costs(rank)).reduce(slowest).unwrap_or_default()
    }
}

fn slowest(mut one: Vec<Passes>, other: Vec<Passes>) -> Vec<Passes> {
    let both = one.as_flattened_mut().iter_mut().zip(other.as_flattened());
    both.for_each(|(own, other)| *own = own.max(*other));
    one
}

impl Timeline {
    pub(crate) fn new(
        estimator: Arc<Estimator>,
        plan: Vec<Vec<MicroBatchTime>>,
        sync: SyncModel,
        anchor: f64,
    ) -> Self {
        let (pipeline, mut alone) = (estimator.pipeline(plan[0].len()), Vec::new());
        let costs = plan.iter().map(|rank| estimator.costs(rank));
        let pace = costs.inspect(|costs| alone.push(pipeline.makespan(costs))).reduce(slowest);
        let makespan = BySync {
            microbatch: pipeline.makespan(&pace.unwrap_or_default()),
            step: alone.iter().copied().fold(0.0, f64::max),
        };
        Self { estimator, plan, sync, anchor, alone, makespan }
    }

    /// Of the whole step, if ranks wait as `sync` says.
    pub(crate) fn seconds_under(&self, sync: SyncModel) -> f64 {
        let makespan = *self.makespan.get(sync);
        (makespan + self.estimator.ending(makespan).total()) * self.anchor
    }

    /// Of the whole step.
    pub fn seconds(&self) -> f64 {
        self.seconds_under(self.sync)
    }

    /// When the last pass ends. Gradients are then reduced, and weights updated.
    pub fn makespan(&self) -> f64 {
        self.makespan.get(self.sync) * self.anchor
    }

    pub(crate) fn breakdown(&self, sync: SyncModel) -> TimeBreakdown {
        let mut mean = TimeBreakdown::default();
        for rank in 0..self.plan.len() {
            mean.add(&self.parts_of(rank, sync), self.anchor / self.plan.len() as f64);
        }
        mean.add(&self.estimator.ending(*self.makespan.get(sync)), self.anchor);
        mean
    }

    /// The share of the step in which GPUs wait for each other.
    pub(crate) fn idle_share(&self, sync: SyncModel) -> f64 {
        self.breakdown(sync).idle() / self.seconds_under(sync).max(f64::MIN_POSITIVE)
    }

    /// Until the last pass ends, and before the anchor.
    fn parts_of(&self, rank: usize, sync: SyncModel) -> TimeBreakdown {
        let (mut parts, alone) = (TimeBreakdown::default(), self.alone[rank]);
        self.plan[rank].iter().for_each(|time| parts.add(&time.parts, 1.0));
        let beyond =
            |end: f64, start: f64| if end - start > NOISE * end { end - start } else { 0.0 };
        if self.stages() > 1 {
            parts.bubble = beyond(alone, parts.total());
        }
        parts.waiting_for_rank += beyond(*self.makespan.get(sync), alone);
        parts
    }

    /// Each rank in turn.
    pub fn ranks(&self) -> Vec<RankTime> {
        let longest =
            |slot: usize| self.plan.iter().map(|rank| rank[slot].seconds()).fold(0.0, f64::max);
        let starts_together = self.sync == SyncModel::Microbatch && self.stages() == 1;
        let slots: Vec<f64> = (0..self.plan[0].len()).map(longest).collect();
        let rank = |(rank, times): (usize, &Vec<MicroBatchTime>)| {
            let spans = times.iter().zip(&slots).scan(0.0, |next, (time, &slot)| {
                let start = *next;
                *next += if starts_together { slot } else { time.seconds() };
                Some([start, time.seconds()].map(|seconds| seconds * self.anchor))
            });
            let parts = self.parts_of(rank, self.sync);
            RankTime {
                micro_batches: spans.collect(),
                bubble: parts.bubble * self.anchor,
                idle: parts.idle() * self.anchor,
            }
        };
        self.plan.iter().enumerate().map(rank).collect()
    }

    /// The first of the ranks that would take longest on their own.
    pub fn slowest_rank(&self) -> usize {
        self.alone.iter().position(|&alone| alone == self.makespan.step).unwrap_or(0)
    }

    /// Where one micro-batch's seconds go, on one stage on average.
    pub fn parts_of_micro_batch(&self, rank: usize, micro_batch: usize) -> TimeBreakdown {
        let mut parts = TimeBreakdown::default();
        parts.add(&self.plan[rank][micro_batch].parts, self.anchor);
        parts
    }

    /// The layers of each chunk. Chunk c runs on stage c mod the number of stages.
    pub fn split(&self) -> &[u32] {
        &self.estimator.split
    }

    /// Of each rank's pipeline.
    pub fn stages(&self) -> usize {
        self.estimator.mesh.pp as usize
    }

    /// For each stage, the most forward passes of a chunk whose activations it holds at once.
    pub fn in_flight(&self) -> Vec<usize> {
        let shape = self.estimator.pipeline(self.plan[0].len()).shape();
        (0..shape.stages).map(|stage| shape.in_flight(stage)).collect()
    }

    /// The actions of each of `ranks`, each stage's in order.
    pub fn events(&self, ranks: std::ops::Range<usize>) -> impl Iterator<Item = Vec<Event>> {
        let pipeline = self.estimator.pipeline(self.plan[0].len());
        let shared = (self.sync == SyncModel::Microbatch).then(|| self.estimator.pace(&self.plan));
        self.plan[ranks].iter().map(move |rank| {
            let costs = self.estimator.costs(rank);
            let events = pipeline.events(&costs, shared.as_ref().unwrap_or(&costs)).into_iter();
            let runs =
                |event: &Event| event.action.pass == Pass::Forward || self.estimator.backward > 0.0;
            let anchored = |event: Event| Event {
                start: event.start * self.anchor,
                duration: event.duration * self.anchor,
                ..event
            };
            events.filter(runs).map(anchored).collect()
        })
    }
}
