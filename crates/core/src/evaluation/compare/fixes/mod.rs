//! The smallest changes that give a job room in memory. Each is planned before it is offered.

mod levers;
mod screening;

use std::collections::VecDeque;

pub use self::levers::Change;
use self::screening::{Candidate, LeverSet, Screen};
use super::run::{Notes, Run, shortened};
use crate::cost::ScoreBy;
use crate::evaluation::{JobMemory, Steps};
use crate::job::{Scenario, Settings};
use crate::memory::{MemoryFit, StepMemory};
use crate::plan::OverlongReport;
use crate::statistics;

const MOST_FIXES: usize = 6;
const MOST_RUNS: usize = 16;

/// Some changes under which a job has more room, and whose verdict is worse without any one of them.
#[derive(Clone, Debug, PartialEq)]
pub struct MemoryFix {
    /// One for each setting.
    pub changes: Vec<Change>,
    /// The fullest GPU then.
    pub memory: StepMemory,
    /// What they add to the mean step.
    pub added_seconds: f64,
    /// That as a share of the step.
    pub added_share: f64,
    /// Whether full bins would fit too. The planned steps may have none.
    pub holds_full_bins: bool,
    /// What they do to the whole input, if they cut more of it than the job does.
    pub cuts: Option<OverlongReport>,
    set: LeverSet,
}

/// Looks for fixes, one planned step at a time.
pub struct FixSearch {
    screen: Screen,
    /// That of the job as it is. A fix must better it.
    fit: MemoryFit,
    /// Those still to try, and the candidates of the first of them.
    sets: VecDeque<LeverSet>,
    waiting: Option<VecDeque<Candidate>>,
    /// The job as it is. Once that is done, each candidate in turn.
    run: Option<(Run, Option<Candidate>)>,
    steps: Option<Steps>,
    own: Option<Outcome>,
    runs: usize,
    found: Vec<MemoryFix>,
}

#[derive(Clone, Copy)]
struct Outcome {
    /// The mean of the steps that have a plan.
    seconds: f64,
    refused_steps: usize,
}

impl Scenario {
    /// For a job whose `memory` is tight or does not fit. For any other there is nothing to look for.
    #[doc(hidden)]
    pub fn search_for_room(&self, memory: &JobMemory) -> FixSearch {
        let fit = memory.fullest.fit().unwrap_or(MemoryFit::Fits);
        let screen =
            Screen { scenario: self.clone(), tokens: memory.most_tokens, count: memory.bins.count };
        let is_wanted = fit != MemoryFit::Fits;
        FixSearch {
            fit,
            sets: if is_wanted { screen.lever_sets().into() } else { VecDeque::new() },
            screen,
            waiting: None,
            run: is_wanted.then(|| (run_of(&self.settings), None)),
            steps: None,
            own: None,
            runs: 0,
            found: Vec::new(),
        }
    }
}

/// A fitted time knows nothing of these changes, so they are timed by the estimate.
fn run_of(settings: &Settings) -> Run {
    Run::new(shortened(Settings { score_by: ScoreBy::Flops, ..settings.clone() }), Notes::Costs)
}

impl FixSearch {
    /// Does a little more. False once there is nothing left.
    pub fn advance(&mut self) -> bool {
        match &mut self.run {
            Some((run, _)) => {
                self.steps = run.advance(&self.screen.scenario, self.steps.take());
                if let Some((run, candidate)) = self.run.take_if(|_| self.steps.is_none()) {
                    self.conclude(&run, candidate);
                }
            }
            None => self.start_next(),
        }
        !self.is_done()
    }

    /// Whether nothing more will be found.
    pub fn is_done(&self) -> bool {
        self.run.is_none() && self.sets.is_empty()
    }

    /// Those that keep all sequences come first, then those with the whole margin, then those that hold full bins, and then the cheapest.
    pub fn fixes(&self) -> Vec<MemoryFix> {
        let mut fixes = self.found.clone();
        let class = |fix: &MemoryFix| (fix.cuts.is_some(), fix.memory.tight, !fix.holds_full_bins);
        crate::order::sort(&mut fixes, |one, other| {
            class(one).cmp(&class(other)).then(one.added_seconds.total_cmp(&other.added_seconds))
        });
        fixes
    }

    fn start_next(&mut self) {
        let Some(&set) = self.sets.front() else { return };
        let whole = || self.found.iter().filter(|fix| fix.cuts.is_none() && !fix.memory.tight);
        // One change more than the fewest can still be much cheaper.
        let has_enough = whole().any(|fix| fix.set.count_ones() + 1 < set.count_ones());
        if has_enough
            || self.found.len() >= MOST_FIXES && whole().count() > 0
            || self.runs >= MOST_RUNS
        {
            return self.sets.clear();
        }
        let is_needless = whole().any(|fix| fix.set & set == fix.set);
        let waiting = self.waiting.get_or_insert_with(|| {
            if is_needless { VecDeque::new() } else { self.screen.candidates(set).into() }
        });
        match waiting.pop_front().filter(|_| !is_needless) {
            Some(candidate) if self.is_better(set, &candidate.memory, candidate.cuts.is_some()) => {
                self.run = Some((run_of(&candidate.settings), Some(candidate)));
                self.runs += 1;
            }
            Some(_) => {}
            None => (self.waiting, _) = (None, self.sets.pop_front()),
        }
    }

    /// Whether `memory` betters the job's verdict, and that of each fix that `set` holds and that cuts no more.
    fn is_better(&self, set: LeverSet, memory: &StepMemory, cuts: bool) -> bool {
        let within = self
            .found
            .iter()
            .filter(|fix| fix.set & set == fix.set && (cuts || fix.cuts.is_none()));
        let best = within.filter_map(|fix| fix.memory.fit()).fold(self.fit, MemoryFit::min);
        memory.fit().is_some_and(|fit| fit < best)
    }

    fn conclude(&mut self, run: &Run, candidate: Option<Candidate>) {
        let seconds: Vec<f64> = run.planned().filter_map(|step| step.estimated_seconds).collect();
        let outcome = Outcome {
            seconds: statistics::mean(&seconds),
            refused_steps: run.outcomes.len() - seconds.len(),
        };
        let Some(Candidate { changes, settings, memory: screened, holds_full_bins, cuts }) =
            candidate
        else {
            self.own = Some(outcome).filter(|own| own.seconds > 0.0);
            return;
        };
        let (Some(own), Some(memory), Some(&set)) =
            (self.own, run.memory.clone(), self.sets.front())
        else {
            return;
        };
        // The steps that were left out are known only by the job's fullest micro-batch.
        let is_short = run.settings.steps != settings.steps
            && run.settings.steps == Some(run.outcomes.len() as u64);
        let memory = if is_short { memory.fuller(screened) } else { memory };
        if outcome.refused_steps <= own.refused_steps
            && self.is_better(set, &memory, cuts.is_some())
        {
            let added_seconds = outcome.seconds - own.seconds;
            let added_share = added_seconds / own.seconds;
            self.found.retain(|fix| fix.set != set);
            self.found.push(MemoryFix {
                changes,
                memory,
                added_seconds,
                added_share,
                holds_full_bins,
                cuts,
                set,
            });
        }
    }
}
