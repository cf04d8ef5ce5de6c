//! The RL step's lengths and calls. Its other inputs are typed like any.

use flopsheet_core::input::{Facts, Inputs, Texts};
use flopsheet_core::rl::{Algorithm, Call, CallKind, RlStep};
use flopsheet_core::{Choice, Error, Lengths, Model, ModelPreset};
use flopsheet_views::form::read_in_use;
use serde::{Deserialize, Serialize};

use super::PastedLengths;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RlForm {
    pub(crate) prompts: PastedLengths,
    pub(crate) responses: PastedLengths,
    pub(crate) calls: Vec<CallForm>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CallForm {
    pub(crate) texts: Texts,
    /// None takes the scenario's.
    pub(crate) model: Option<String>,
    pub(crate) lengths: String,
}

impl RlForm {
    /// Reasoning on short questions, with a few responses that run to the limit.
    pub(super) fn example() -> Self {
        Self {
            prompts: PastedLengths::of_text("", "lognormal median=400 sigma=0.5"),
            responses: PastedLengths::of_text("", "lognormal median=1200 sigma=0.8 cap=16k"),
            calls: Algorithm::Grpo.calls(8).iter().map(CallForm::of).collect(),
        }
    }

    pub(super) fn of(step: &RlStep) -> Self {
        Self {
            prompts: PastedLengths::of_text("Prompts from the link", &step.prompts.to_text()),
            responses: PastedLengths::of_text(
                "Responses from the link",
                &text_of(step.responses.as_ref()),
            ),
            calls: step.calls.iter().map(CallForm::of).collect(),
        }
    }

    /// The one whose calls these are, whatever their GPUs, models and times.
    pub(crate) fn algorithm(&self) -> Option<Algorithm> {
        let is_own = |calls: Vec<Call>| {
            calls.len() == self.calls.len()
                && calls.iter().zip(&self.calls).all(|(one, own)| own.is_like(one))
        };
        Algorithm::ALL.iter().copied().find(|one| is_own(one.calls(1)))
    }

    /// A call that both have keeps all that was typed for it.
    pub(crate) fn adopt(&mut self, algorithm: Algorithm) {
        let kept = |new: &Call| self.calls.iter().find(|old| old.is_like(new)).cloned();
        self.calls = algorithm
            .calls(1)
            .iter()
            .map(|new| kept(new).unwrap_or_else(|| self.like_the_last(new)))
            .collect();
    }

    pub(crate) fn add_call(&mut self) {
        let name = format!("Call {}", self.calls.len() + 1);
        self.calls.push(self.like_the_last(&Call::new(&name, CallKind::Inference, 1)));
    }

    /// On as many GPUs as the last call.
    fn like_the_last(&self, call: &Call) -> CallForm {
        let mut new = CallForm::of(call);
        self.calls.last().iter().for_each(|last| new.type_in("call_gpus", last.text("call_gpus")));
        new
    }
}

impl CallForm {
    fn of(call: &Call) -> Self {
        Self {
            texts: call.texts(),
            model: call.model.as_ref().map(config_text),
            lengths: text_of(call.lengths.as_ref()),
        }
    }

    pub(crate) fn text(&self, id: &str) -> &str {
        self.texts.get(id).map_or("", |text| text)
    }

    pub(crate) fn type_in(&mut self, id: &str, text: &str) {
        self.texts.insert(id.into(), text.into());
    }

    /// Its declared inputs, without its model and its lengths, and those that are refused.
    pub(crate) fn typed(&self) -> (Call, Vec<Error>) {
        let mut call = Call::new("", CallKind::Inference, 1);
        let refusals = read_in_use(&mut call, &self.texts, &Facts::default());
        (call, refusals)
    }

    fn is_like(&self, call: &Call) -> bool {
        self.text("call_name") == call.name && self.text("call_kind") == call.kind.id()
    }
}

fn text_of(lengths: Option<&Lengths>) -> String {
    lengths.map(Lengths::to_text).unwrap_or_default()
}

/// A preset's own text, by which the menu knows it.
fn config_text(model: &Model) -> String {
    let id = model.report(&Default::default()).ok().and_then(|report| report.preset);
    ModelPreset::all()
        .iter()
        .find(|preset| Some(&preset.id) == id.as_ref())
        .map_or_else(|| model.to_text(), ModelPreset::text)
}
