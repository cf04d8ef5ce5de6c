//! A step's figures in words, so that the page and the command say the same.

use super::{StepFigures, StepTime};
use crate::display::{duration, percent};
use crate::markup::{MarkedFinding, Text, Value, text};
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

impl From<MarkedFinding> for Finding {
    fn from(marked: MarkedFinding) -> Self {
        Self { headline: marked.headline.to_string(), detail: marked.detail.to_string() }
    }
}

impl StepFigures {
    /// Its finding.
    pub fn finding(&self) -> Finding {
        self.marked_finding().into()
    }

    /// Its finding, in which a figure that has a formula is named for it.
    #[doc(hidden)]
    pub fn marked_finding(&self) -> MarkedFinding {
        if let Some(reason) = &self.faults.refusal {
            return MarkedFinding::new("The strategy refuses this step.", reason);
        }
        if let Some(time) = self.estimate().filter(|_| self.faults.is_empty() && self.bins > 0) {
            let notes = [Some(time.losses()), self.fillers_note(), time.other_sync_note(self.sync)];
            return MarkedFinding::new(time.headline(), Text::join(notes, " "));
        }
        let MarkedFinding { headline, detail } = self.main_finding();
        let notes = [Some(detail), self.fillers_note(), self.other_sync_note(), self.waste_note()];
        MarkedFinding::new(headline, Text::join(notes, " "))
    }

    /// How far its cost lies above the bound for plans of as many micro-batches, as a share of that.
    /// None for a plan that breaks the rules, since the bound does not hold for it.
    pub fn above_bound(&self) -> Option<f64> {
        let bound = self.lower_bound_at_this_count;
        self.faults.is_empty().then(|| self.step_cost.excess_over(bound).share_of(bound))
    }

    fn main_finding(&self) -> MarkedFinding {
        let idle = Value::fraction(self.idle_share);
        if self.bins == 0 && !self.faults.is_empty() {
            MarkedFinding::new(
                "The strategy drops this whole step.",
                "It has too few sequences for these ranks.",
            )
        } else if !self.faults.is_empty() {
            MarkedFinding::new(
                text!("This plan {}.", self.faults.describe().join(" and ")),
                text!(
                    "So it cannot be set against the bound or other plans. Ranks sit idle for {} of the step.",
                    idle
                ),
            )
        } else if self.bins == 0 {
            MarkedFinding::new(
                "This step is empty.",
                "All its sequences were dropped or have no tokens.",
            )
        } else if self.bins + self.fillers == self.micro_batches {
            MarkedFinding::new(
                "One rank waits for no one.",
                "Add ranks to see how the work divides.",
            )
        } else if self.idle_share == 0.0 {
            MarkedFinding::new(
                "No rank waits in this step.",
                "Every rank has exactly the same work.",
            )
        } else {
            MarkedFinding::new(text!("Ranks sit idle for {} of this step.", idle), self.headroom())
        }
    }

    fn waste_note(&self) -> Option<Text> {
        let share = Value::fraction(self.wasted_share);
        (self.wasted_share > 0.0)
            .then(|| text!("Padding or attention between sequences wastes {} of the FLOPs.", share))
    }

    fn headroom(&self) -> Text {
        let saving = Value::fraction(self.most_saving).named("most_saving");
        let is_set_by_a_sequence = self.lower_bound == self.costliest_sequence_cost;
        let sequences = match self.costliest_sequences {
            0 | 1 => "One sequence".into(),
            several => text!("Each of {}", Value::counted(several, "sequence")),
        };
        let headroom = match (self.most_saving == 0.0, is_set_by_a_sequence) {
            (true, true) => text!(
                "{} takes the whole step, so no plan that keeps it whole is faster.",
                sequences
            ),
            (true, false) => "No plan is faster.".into(),
            (false, true) => text!(
                "{} alone sets the bound: a better plan could shorten the step by at most {}.",
                sequences,
                saving
            ),
            (false, false) => text!("A better plan could shorten it by at most {}.", saving),
        };
        Text::join([Some(headroom), self.count_note()], " ")
    }

    /// Where much of the saving that the bound allows would take more micro-batches.
    fn count_note(&self) -> Option<Text> {
        /// As a share of the step.
        const WORTH_SAYING: f64 = 0.01;
        let saving =
            self.step_cost.excess_over(self.lower_bound_at_this_count).share_of(self.step_cost);
        (self.most_saving - saving >= WORTH_SAYING).then(|| match saving {
            0.0 => "With as many micro-batches, none is faster.".into(),
            _ => text!("With as many micro-batches, by at most {}.", Value::fraction(saving)),
        })
    }

    fn fillers_note(&self) -> Option<Text> {
        let fillers = Value::counted(self.fillers, "filler");
        (self.fillers > 0)
            .then(|| text!("The idle time includes {}, run only to keep ranks in step.", fillers))
    }

    fn other_sync_note(&self) -> Option<Text> {
        let when =
            if self.sync == SyncModel::Step { "at each micro-batch" } else { "only once per step" };
        let idle = Value::fraction(self.by_sync.get(self.sync.other()).idle_share)
            .named("other_idle_share");
        (idle.shown != percent(self.idle_share))
            .then(|| text!("If ranks waited {}, they would idle {}.", when, idle))
    }
}

impl StepTime {
    fn headline(&self) -> Text {
        let (seconds, idle) = (Value::seconds(self.seconds), Value::fraction(self.idle_share));
        match self.breakdown.idle() {
            0.0 => text!("A step takes about {}, and no GPU waits for another.", seconds),
            all if all == self.breakdown.waiting_for_rank => {
                text!("A step takes about {}, and ranks wait for {} of it.", seconds, idle)
            }
            _ => text!("A step takes about {}, and GPUs sit idle for {} of it.", seconds, idle),
        }
    }

    /// The useful share, and the largest of the others.
    fn losses(&self) -> Text {
        /// Of the step.
        const WORTH_NAMING: f64 = 0.01;
        let mut parts = self.breakdown.parts();
        let share = |seconds: f64| Value::fraction(seconds / self.seconds);
        let useful = share(parts.remove(0).seconds);
        parts.retain(|part| part.seconds >= WORTH_NAMING * self.seconds);
        crate::order::sort(&mut parts, |one, other| other.seconds.total_cmp(&one.seconds));
        let named = parts
            .iter()
            .take(3)
            .map(|part| text!("{} ({})", part.label.to_lowercase(), share(part.seconds)));
        let losses = Some(Text::join(named, ", ")).filter(|losses| !losses.is_empty());
        text!(
            "Useful compute is {} of the time.{}",
            useful,
            losses.map(|all| text!(" Main losses: {}.", all))
        )
    }

    fn other_sync_note(&self, sync: SyncModel) -> Option<Text> {
        let other = Value::seconds(*self.by_sync.get(sync.other()));
        (other.shown != duration(self.seconds)).then(|| {
            text!(
                "If ranks waited {} and nothing else changed, it would take {}.",
                sync.other().when(),
                other
            )
        })
    }
}
