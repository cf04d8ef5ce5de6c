//! A step's figures in words, so that the page and the command say the same.

use super::StepFigures;
use crate::SyncModel;
use crate::display::{counted, percent};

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
        let (headline, detail) = if self.bins == 0 {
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
        let (other, when) = match self.sync {
            SyncModel::Microbatch => (&self.by_sync.step, "only once a step"),
            SyncModel::Step => (&self.by_sync.microbatch, "at each micro-batch"),
        };
        let idle = percent(other.idle_share);
        (idle != percent(self.idle_share))
            .then(|| format!("If ranks waited {when}, they would idle {idle}."))
    }
}
