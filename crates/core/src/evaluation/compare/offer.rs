//! What Flopsheet's own planner would make of a step.

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::display::near_the_bound;
use crate::evaluation::StepFigures;
use crate::job::Scenario;
use crate::markup::{Text, Value, text};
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
    /// The share of the step's cost that it saves. None if the step's own plan breaks a rule.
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
                let [offered, own] = [&figures, shown].map(|step| step.by_sync.get(sync).step_cost);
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
    /// Whether it is faster, or keeps a rule that the step's own plan breaks.
    pub fn is_worth_taking(&self) -> bool {
        self.saving.is_none_or(|saving| saving >= WORTH_TAKING)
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
        match self.saving {
            None => text!(
                "{} keeps every sequence within capacity, idles {}, and is {}.",
                plan,
                idle,
                bound
            ),
            Some(saving) if self.is_worth_taking() => {
                text!(
                    "{} shortens this step by {}, idles {}, and is {}.{}",
                    plan,
                    Value::fraction(saving),
                    idle,
                    bound,
                    self.other_saving.map(|saving| self.other_sync_note(saving))
                )
            }
            Some(_) => text!("{} is no faster for this step.", plan),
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
