//! What Flopsheet's own planner would make of a step.

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::cost::femtoseconds;
use crate::display::near_the_bound;
use crate::evaluation::StepFigures;
use crate::job::Scenario;
use crate::markup::{Text, Value, text};
use crate::memory::StepMemory;
use crate::plan::Strategy;

/// Less than this is no reason to change.
const WORTH_TAKING: f64 = 0.0005;

/// Another plan of a step, by `best`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offer {
    /// `best`, or `best-plus-one` where the step's own plan has more micro-batches and that helps.
    pub strategy: Strategy,
    /// Its figures for the step.
    pub figures: StepFigures,
    /// The share that it saves of the step's cost, or of its estimated time. None if the step's own plan breaks a rule.
    pub saving: Option<f64>,
    /// The share that it saves if ranks really wait the other way. That is negative if it is then slower.
    #[serde(default)]
    pub other_saving: Option<f64>,
}

impl Scenario {
    /// The offer for `shown`, which is one of this scenario's steps. None when packing first, which
    /// makes other steps, and when the step is already planned that way.
    pub fn offer(&self, shown: &StepFigures) -> Option<Offer> {
        let own = &self.settings;
        let plan = |strategy: Strategy| {
            let scenario = self.contender(strategy.id()).filter(|other| other.settings != *own)?;
            let figures = scenario.step(shown.index).ok()?.figures;
            let saving = |sync| {
                let [offered, own] = [&figures, shown].map(|step| match step.estimate() {
                    Some(time) => femtoseconds(*time.by_sync.get(sync)),
                    None => step.by_sync.get(sync).step_cost,
                });
                shown.faults.is_empty().then(|| 1.0 - offered.share_of(own))
            };
            let (saving, other_saving) = (saving(own.sync), saving(own.sync.other()));
            (figures.bins > 0).then_some(Offer { strategy, figures, saving, other_saving })
        };
        if own.pack_first || own.strategy == Strategy::BEST_PLUS_ONE {
            return None;
        }
        let fewest = plan(Strategy::BEST)?;
        let has_more =
            shown.micro_batches > fewest.figures.micro_batches && !fewest.is_worth_taking();
        has_more
            .then(|| plan(Strategy::BEST_PLUS_ONE))
            .flatten()
            .filter(Offer::is_worth_taking)
            .or(Some(fewest))
    }
}

impl Offer {
    /// Whether it is faster, or keeps a rule that the step's own plan breaks. One that does not fit in memory never is.
    pub fn is_worth_taking(&self) -> bool {
        !self.overflows() && self.saving.is_none_or(|saving| saving >= WORTH_TAKING)
    }

    fn overflows(&self) -> bool {
        self.figures.memory.as_ref().is_some_and(StepMemory::overflows)
    }

    /// The offer in a sentence.
    pub fn describe(&self) -> String {
        self.marked_description().to_string()
    }

    /// The offer in a sentence, with its figures as values.
    #[doc(hidden)]
    pub fn marked_description(&self) -> Text {
        let idle = Value::fraction(self.figures.idle_share);
        let bound = near_the_bound(self.figures.above_bound().unwrap_or(0.0));
        let plan = if self.strategy == Strategy::BEST {
            "Flopsheet's best plan"
        } else {
            "With one more micro-batch, Flopsheet's best plan"
        };
        let seconds = self.figures.estimate().map(|time| Value::seconds(time.seconds));
        let other = self.other_saving.map(|saving| self.other_sync_note(saving));
        match (self.saving, seconds) {
            _ if self.overflows() => text!("{} for this step does not fit in memory.", plan),
            (None, Some(seconds)) => {
                text!("{} keeps every sequence within capacity, and takes about {}.", plan, seconds)
            }
            (Some(saving), Some(seconds)) if self.is_worth_taking() => {
                text!(
                    "{} takes about {}, which is {} less.{}",
                    plan,
                    seconds,
                    Value::fraction(saving),
                    other
                )
            }
            (None, _) => text!(
                "{} keeps every sequence within capacity, idles {}, and is {}.",
                plan,
                idle,
                bound
            ),
            (Some(saving), _) if self.is_worth_taking() => {
                text!(
                    "{} shortens this step by {}, idles {}, and is {}.{}",
                    plan,
                    Value::fraction(saving),
                    idle,
                    bound,
                    other
                )
            }
            _ => text!("{} is no faster for this step.", plan),
        }
    }

    /// A plan is made for one model of waiting, and can lose under the other.
    fn other_sync_note(&self, saving: f64) -> Text {
        let change = Value::fraction(saving.abs());
        let outcome = match saving {
            WORTH_TAKING.. => text!("saves {}", change),
            _ if saving <= -WORTH_TAKING => text!("is {} slower than this one", change),
            _ => "saves nothing".into(),
        };
        text!(" If ranks really wait {}, it {}.", self.figures.sync.other().when(), outcome)
    }
}
