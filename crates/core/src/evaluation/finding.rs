//! A step's figures in words, so that the page and the command say the same.

use super::StepFigures;
use crate::display::{counted, percent};
use crate::plan::SyncModel;

/// What a step shows. The wording is for people and may change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// One sentence.
    pub headline: String,
    /// Why, and what could be done.
    pub detail: String,
}

impl StepFigures {
    /// Its finding.
    pub fn finding(&self) -> Finding {
        if let Some(reason) = &self.faults.refusal {
            return Finding {
                headline: "The strategy refuses this step.".into(),
                detail: reason.clone(),
            };
        }
        let (headline, detail) = if self.bins == 0 && !self.faults.is_empty() {
            (
                "The strategy drops this whole step.".into(),
                "It has too few sequences for these ranks.".into(),
            )
        } else if !self.faults.is_empty() {
            let (faults, idle) = (self.faults.describe().join(" and "), percent(self.idle_share));
            (
                format!("This plan {faults}."),
                format!(
                    "So it cannot be set against the bound or other plans. Ranks sit idle for {idle} of the step."
                ),
            )
        } else if self.bins == 0 {
            (
                "This step is empty.".into(),
                "All its sequences were dropped or have no tokens.".into(),
            )
        } else if self.bins + self.fillers == self.micro_batches {
            ("One rank waits for no one.".into(), "Add ranks to see how the work divides.".into())
        } else if self.idle_share == 0.0 {
            ("No rank waits in this step.".into(), "Every rank has exactly the same work.".into())
        } else {
            (
                format!("Ranks sit idle for {} of this step.", percent(self.idle_share)),
                self.headroom(),
            )
        };
        let sentences =
            [Some(detail), self.fillers_note(), self.other_sync_note(), self.waste_note()];
        Finding { headline, detail: sentences.into_iter().flatten().collect::<Vec<_>>().join(" ") }
    }

    /// How far its cost lies above the bound for plans of as many micro-batches, as a share of that.
    /// None for a plan that breaks the rules, since the bound does not hold for it.
    pub fn above_bound(&self) -> Option<f64> {
        let bound = self.lower_bound_at_this_count;
        self.faults.is_empty().then(|| self.step_cost.excess_over(bound).share_of(bound))
    }

    fn waste_note(&self) -> Option<String> {
        let share = percent(self.wasted_share);
        (self.wasted_share > 0.0)
            .then(|| format!("Padding or attention between sequences wastes {share} of the FLOPs."))
    }

    fn headroom(&self) -> String {
        let saving = self.most_saving;
        let one_sequence = self.lower_bound == self.costliest_sequence_cost;
        match (saving == 0.0, one_sequence) {
            (true, true) => "One sequence takes the whole step, so no plan is faster.".into(),
            (true, false) => "No plan is faster.".into(),
            (false, true) => format!(
                "One sequence alone sets the bound: a better plan could shorten the step by at most {}.",
                percent(saving)
            ),
            (false, false) => {
                format!("A better plan could shorten it by at most {}.", percent(saving))
            }
        }
    }

    fn fillers_note(&self) -> Option<String> {
        (self.fillers > 0).then(|| {
            format!(
                "The idle time includes {}, run only to keep ranks in step.",
                counted(self.fillers, "filler")
            )
        })
    }

    fn other_sync_note(&self) -> Option<String> {
        let when =
            if self.sync == SyncModel::Step { "at each micro-batch" } else { "only once a step" };
        let idle = percent(self.by_sync.get(self.sync.other()).idle_share);
        (idle != percent(self.idle_share))
            .then(|| format!("If ranks waited {when}, they would idle {idle}."))
    }
}
