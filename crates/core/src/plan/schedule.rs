//! When each micro-batch runs, as timed events. Time is measured in the plan's cost.
//!
//! Only `Schedule::new` knows why an event waits. Every figure is read from the events.

use std::cmp::Reverse;

use super::SyncModel;
use crate::count::{Cost, CostUnit, Count};
use crate::formula::Term;

pub(crate) struct Schedule {
    unit: CostUnit,
    ranks: usize,
    /// Each rank's are in the order that it runs them.
    events: Vec<Event>,
    /// The place of the event that ends the step, unless nothing runs.
    last: Option<usize>,
}

/// One rank's run of one micro-batch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub(crate) rank: usize,
    pub(crate) micro_batch: usize,
    pub(crate) start: Count,
    end: Count,
    is_filler: bool,
    /// The place of the event whose end lets this one start.
    after: Option<usize>,
}

/// A micro-batch that has no start yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unscheduled {
    pub(crate) cost: Cost,
    pub(crate) is_filler: bool,
}

impl Event {
    pub(crate) fn duration(&self) -> Count {
        self.end.excess_over(self.start)
    }

    /// Its duration, unless it is a filler.
    fn work(&self) -> Count {
        if self.is_filler { Count::ZERO } else { self.duration() }
    }
}

impl Schedule {
    /// `plan` is rank → micro-batch, with equally many on every rank.
    pub(crate) fn new(plan: &[Vec<Unscheduled>], unit: CostUnit, sync: SyncModel) -> Self {
        let micro_batches = plan.first().map_or(0, Vec::len);
        let events = Vec::with_capacity(plan.len() * micro_batches);
        let mut schedule = Self { unit, ranks: plan.len(), events, last: None };
        // Between two meetings each rank runs on its own.
        let between_meetings = if sync == SyncModel::Step { micro_batches.max(1) } else { 1 };
        for first in (0..micro_batches).step_by(between_meetings) {
            let runs = plan.iter().enumerate().map(|(rank, own)| {
                schedule.run(rank, first, &own[first..first + between_meetings])
            });
            let latest = runs.min_by_key(|run| Reverse((run.end, run.work)));
            schedule.last = latest.and_then(|run| run.last);
        }
        schedule
    }

    /// Adds a rank's micro-batches from number `first`, back to back after the latest meeting.
    fn run(&mut self, rank: usize, first: usize, micro_batches: &[Unscheduled]) -> RankRun {
        let mut run = RankRun { last: self.last, end: self.end(), work: Count::ZERO };
        for (&Unscheduled { cost, is_filler }, micro_batch) in micro_batches.iter().zip(first..) {
            let (start, end) = (run.end, run.end + cost.amount_in(self.unit));
            let event = Event { rank, micro_batch, start, end, is_filler, after: run.last };
            run = RankRun { last: Some(self.events.len()), end, work: run.work + event.work() };
            self.events.push(event);
        }
        run
    }

    pub(crate) fn events(&self) -> &[Event] {
        &self.events
    }

    pub(crate) fn step_cost(&self) -> Cost {
        self.unit.of(self.end())
    }

    /// The cost of all bins, fillers aside.
    pub(crate) fn work(&self) -> Cost {
        self.unit.of(self.events.iter().map(Event::work).sum::<Count>())
    }

    /// How long each rank runs, fillers included.
    pub(crate) fn rank_costs(&self) -> Vec<Count> {
        self.by_rank(&self.events)
    }

    /// The first of the ranks that run the most of the critical path.
    pub(crate) fn slowest_rank(&self) -> usize {
        let shares = self.by_rank(&self.critical_path());
        (0..self.ranks).min_by_key(|&rank| Reverse(shares[rank])).unwrap_or(0)
    }

    /// The critical path as terms that add up to the step's cost.
    pub(crate) fn critical_terms(&self) -> Vec<Term> {
        /// More would make a formula too long to read.
        const NAMED: usize = 16;
        let path = self.critical_path();
        let (named, rest) = path.split_at(path.len().min(NAMED));
        let term = |label: String, cost: Count| Term::new(label).times_cost(self.unit.of(cost));
        let named = named.iter().map(|event| {
            let label = format!("Micro-batch {}, on rank {}", event.micro_batch + 1, event.rank);
            term(label, event.duration())
        });
        let later =
            || term("The later micro-batches".into(), rest.iter().map(Event::duration).sum());
        named.chain((!rest.is_empty()).then(later)).collect()
    }

    /// The events that the step waits for, first to last.
    fn critical_path(&self) -> Vec<Event> {
        let places = std::iter::successors(self.last, |&place| self.events[place].after);
        let mut path: Vec<Event> = places.map(|place| self.events[place]).collect();
        path.reverse();
        path
    }

    fn end(&self) -> Count {
        self.last.map_or(Count::ZERO, |place| self.events[place].end)
    }

    fn by_rank(&self, events: &[Event]) -> Vec<Count> {
        let mut sums = vec![Count::ZERO; self.ranks];
        events.iter().for_each(|event| sums[event.rank] += event.duration());
        sums
    }
}

/// How one rank reaches a meeting. Of those that arrive together, the others are said to wait for
/// the one that did the most work, so that a filler is not blamed.
struct RankRun {
    last: Option<usize>,
    end: Count,
    work: Count,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A negative cost is a filler's.
    fn schedule(costs: &[&[i32]], sync: SyncModel) -> Schedule {
        let one = |cost: &i32| Unscheduled {
            cost: CostUnit::Flops.of(cost.unsigned_abs()),
            is_filler: *cost < 0,
        };
        let plan: Vec<Vec<_>> = costs.iter().map(|rank| rank.iter().map(one).collect()).collect();
        Schedule::new(&plan, CostUnit::Flops, sync)
    }

    fn starts(schedule: &Schedule, rank: usize) -> Vec<u128> {
        let own = schedule.events.iter().filter(|event| event.rank == rank);
        own.map(|event| event.start.get()).collect()
    }

    const COSTS: &[&[i32]] = &[&[5, 1, 4], &[2, 7, -2]];

    #[test]
    fn ranks_that_wait_at_each_micro_batch_start_together() {
        let schedule = schedule(COSTS, SyncModel::Microbatch);
        assert_eq!([starts(&schedule, 0), starts(&schedule, 1)], [[0, 5, 12]; 2]);
        assert_eq!(schedule.step_cost(), CostUnit::Flops.of(16u8));
        assert_eq!(schedule.work(), CostUnit::Flops.of(19u8));
        assert_eq!(schedule.slowest_rank(), 0);
    }

    #[test]
    fn ranks_that_wait_once_run_back_to_back() {
        let schedule = schedule(COSTS, SyncModel::Step);
        assert_eq!([starts(&schedule, 0), starts(&schedule, 1)], [[0, 5, 6], [0, 2, 9]]);
        assert_eq!(schedule.step_cost(), CostUnit::Flops.of(11u8));
        assert_eq!(schedule.rank_costs(), [10u8, 11].map(Count::from));
        assert_eq!(schedule.slowest_rank(), 1);
    }

    #[test]
    fn the_critical_path_spans_the_step_with_no_gap() {
        for sync in [SyncModel::Microbatch, SyncModel::Step] {
            let schedule = schedule(COSTS, sync);
            let mut now = Count::ZERO;
            for event in schedule.critical_path() {
                assert_eq!(event.start, now);
                now = event.end;
            }
            assert_eq!(schedule.events.iter().map(|event| event.end).max(), Some(now));
        }
    }

    #[test]
    fn a_filler_is_not_blamed_for_a_tie() {
        for sync in [SyncModel::Microbatch, SyncModel::Step] {
            assert_eq!(schedule(&[&[-3], &[3]], sync).slowest_rank(), 1);
        }
    }

    #[test]
    fn a_step_with_no_micro_batches_costs_nothing() {
        let schedule = schedule(&[&[], &[]], SyncModel::Step);
        assert_eq!(schedule.step_cost(), CostUnit::Flops.of(0u8));
        assert_eq!(schedule.rank_costs(), [Count::ZERO; 2]);
    }
}
