//! Which numbers of micro-batches a pipeline's schedule runs with, as in PyTorch 2.16 and Megatron-LM at d98e8a64.

use flopsheet_solver::pipeline::{Kind, Shape};

use crate::choice::Choice;
use crate::cluster::{Mesh, PpSchedule};
use crate::display::{counted, grouped};
use crate::error::{Error, Result};

/// Who can run a pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named for its implementation")]
pub struct Implementations {
    pub torch: bool,
    pub megatron: bool,
}

/// For `count` micro-batches in groups of `group`.
pub fn runs_in(schedule: PpSchedule, stages: usize, count: usize, group: usize) -> Implementations {
    let in_torch = group * (count / stages).max(1) == count;
    let in_megatron = (stages..=count).contains(&group) && !(1..stages).contains(&(count % group));
    let (torch, megatron) = match schedule {
        PpSchedule::Gpipe => (true, false),
        PpSchedule::OneForwardOneBackward => (count >= stages, true),
        PpSchedule::Interleaved => (in_torch, in_megatron),
        PpSchedule::ZeroBubble => (in_torch, false),
    };
    Implementations { torch, megatron }
}

impl Mesh {
    /// The pipeline of `count` micro-batches, with the least group that runs. None if none does.
    pub(crate) fn pipeline(&self, count: usize) -> Option<Shape> {
        let stages = self.pp as usize;
        let runs = |&group: &usize| {
            let Implementations { torch, megatron } = runs_in(self.schedule, stages, count, group);
            torch || megatron
        };
        let group = match self.group {
            _ if !self.schedule.has_groups() || count == 0 => count,
            Some(group) => Some(group as usize).filter(runs)?,
            None => (stages.min(count)..=count).find(runs)?,
        };
        let kind = match self.schedule {
            PpSchedule::Gpipe => Kind::Gpipe,
            PpSchedule::OneForwardOneBackward => Kind::OneForwardOneBackward,
            PpSchedule::Interleaved => Kind::Interleaved,
            PpSchedule::ZeroBubble => Kind::ZeroBubble,
        };
        let virtual_stages = self.virtual_stages as usize;
        Some(Shape { kind, stages, virtual_stages, micro_batches: count, group })
    }

    /// The least number of micro-batches from `count` up that the schedule runs.
    pub(crate) fn runnable(&self, count: usize) -> Result<usize> {
        let reach = self.pp.max(self.group.unwrap_or(0)) as usize;
        let found = (count..count + reach).find(|&count| self.pipeline(count).is_some());
        found.ok_or_else(|| self.cannot_run(count))
    }

    /// Says what would run in place of `count` micro-batches.
    pub(super) fn cannot_run(&self, count: usize) -> Error {
        let groups = self.group.map(|group| format!(" in groups of {}", grouped(group)));
        let problem = format!(
            "Neither PyTorch nor Megatron runs the {} schedule with {}{} on {}.",
            self.schedule.label().to_lowercase(),
            counted(count as u64, "micro-batch"),
            groups.unwrap_or_default(),
            counted(self.pp, "stage")
        );
        let ungrouped = Self { group: None, ..self.clone() };
        match ungrouped.pipeline(count) {
            Some(shape) => {
                Error::of_input("pp_group", problem, format!("Use groups of {}.", shape.group))
            }
            None if self.group.is_some() => {
                Error::of_input("pp_group", problem, "Leave the size of a group out.")
            }
            None => {
                let more = self.runnable(count).unwrap_or(count) as u64;
                Error::of_input("micro_batches", problem, format!("Use {}.", grouped(more)))
            }
        }
    }
}
