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
        let finding = |headline: &str, detail: &str| Finding {
            headline: headline.into(),
            detail: detail.into(),
        };
        if self.bins == 0 {
            return finding(
                "This step is empty.",
                "All its sequences were dropped or have no tokens.",
            );
        }
        if self.bins + self.fillers == self.micro_batches {
            return finding("One rank waits for no one.", "Add ranks to see how the work divides.");
        }
        if self.idle_share == 0.0 {
            return finding("No rank waits in this step.", "Every rank has exactly the same work.");
        }
        let sentences = [Some(self.headroom()), self.fillers_note(), self.other_sync_note()];
        Finding {
            headline: format!("Ranks sit idle for {} of this step.", percent(self.idle_share)),
            detail: sentences.into_iter().flatten().collect::<Vec<_>>().join(" "),
        }
    }

    fn headroom(&self) -> String {
        let saving = self.step_cost.excess_over(self.lower_bound).share_of(self.step_cost);
        let one_sequence = self.lower_bound == self.dearest_sequence_cost;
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
