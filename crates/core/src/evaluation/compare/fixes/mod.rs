//! The smallest changes that give a job room in memory. Each is planned before it is offered.

mod levers;
mod screening;

use std::collections::VecDeque;

pub use self::levers::Change;
use self::screening::{Candidate, LeverSet, Screen, lever_sets};
use super::run::{Notes, Run, shortened};
use crate::cost::ScoreBy;
use crate::evaluation::{JobMemory, Steps};
use crate::job::{Scenario, Settings};
use crate::memory::{MemoryFit, StepMemory};
use crate::plan::OverlongReport;

const MOST_FIXES: usize = 6;
const MOST_RUNS: usize = 16;

/// Some changes under which a job has more room, and none of which can be left out.
#[derive(Clone, Debug, PartialEq)]
pub struct MemoryFix {
    /// One for each setting.
    pub changes: Vec<Change>,
    /// The fullest GPU then.
    pub memory: StepMemory,
    /// What they add to the mean step, for as many tokens.
    pub added_seconds: f64,
    /// That as a share of the step.
    pub added_share: f64,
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
    own: Option<Pace>,
    runs: usize,
    found: Vec<MemoryFix>,
}

#[derive(Clone, Copy)]
struct Pace {
    step_seconds: f64,
    token_seconds: f64,
}

impl Scenario {
    /// For a job whose `memory` is tight or does not fit. For any other there is nothing to look for.
    #[doc(hidden)]
    pub fn search_for_room(&self, memory: &JobMemory) -> FixSearch {
        let (fit, bins) = (memory.fullest.fit().unwrap_or(MemoryFit::Fits), &memory.bins);
        let fullest = memory.fullest.tokens * u64::from(self.settings.parallelism.cp);
        // A rank that needs several micro-batches can fill one.
        let tokens = if bins.count > 1 { fullest.max(bins.capacity.into()) } else { fullest };
        let is_wanted = fit != MemoryFit::Fits;
        FixSearch {
            screen: Screen { scenario: self.clone(), tokens, count: bins.count },
            fit,
            sets: if is_wanted { lever_sets().into() } else { VecDeque::new() },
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

    /// Those that keep all sequences come first, then those with the whole margin, and then the cheapest.
    pub fn fixes(&self) -> Vec<MemoryFix> {
        let mut fixes = self.found.clone();
        let class = |fix: &MemoryFix| (fix.cuts.is_some(), fix.memory.tight);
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
        let seconds: f64 = run.planned().filter_map(|step| step.estimated_seconds).sum();
        let (steps, tokens) = (run.planned().count(), run.sum(&|step| step.tokens.into()).to_f64());
        let pace = (seconds > 0.0).then(|| Pace {
            step_seconds: seconds / steps as f64,
            token_seconds: seconds / tokens,
        });
        let Some(Candidate { changes, settings, memory: screened, cuts }) = candidate else {
            self.own = pace;
            return;
        };
        let (Some(own), Some(pace), Some(memory), Some(&set)) =
            (self.own, pace, run.memory.clone(), self.sets.front())
        else {
            return;
        };
        // The steps that were left out are known only by the job's fullest micro-batch.
        let is_short =
            run.settings.steps != settings.steps && run.settings.steps == Some(steps as u64);
        let memory = if is_short { memory.fuller(screened) } else { memory };
        if steps == run.outcomes.len() && self.is_better(set, &memory, cuts.is_some()) {
            let added_share = pace.token_seconds / own.token_seconds - 1.0;
            self.found.retain(|fix| fix.set != set);
            self.found.push(MemoryFix {
                changes,
                memory,
                added_seconds: added_share * own.step_seconds,
                added_share,
                cuts,
                set,
            });
        }
    }
}
