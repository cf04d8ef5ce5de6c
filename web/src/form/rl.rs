//! The RL step's lengths and calls. Its other fields are typed like any.

use flopsheet_core::rl::{Algorithm, Call, CallKind, RlStep};
use flopsheet_core::{Choice, Field, Model, ModelPreset};
use serde::{Deserialize, Serialize};

use super::{Form, PastedLengths, text_or_empty};

/// Reasoning on short questions, with a few responses that run to the limit.
pub(super) const EXAMPLE: [(Field, &str); 8] = [
    (Field::RlDevice, "h100-sxm"),
    (Field::RlPrecision, "bf16"),
    (Field::RlPeak, ""),
    (Field::Bandwidth, ""),
    (Field::PromptsPerStep, ""),
    (Field::SamplesPerPrompt, ""),
    (Field::RlPercentOfPeak, "40"),
    (Field::PercentOfRoofline, "60"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RlForm {
    pub(crate) prompts: PastedLengths,
    pub(crate) responses: PastedLengths,
    pub(crate) calls: Vec<CallForm>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CallForm {
    pub(crate) name: String,
    pub(crate) kind: CallKind,
    /// None takes the scenario's.
    pub(crate) model: Option<String>,
    pub(crate) value_head: bool,
    pub(crate) lengths: String,
    pub(crate) gpus: String,
    pub(crate) gpus_per_engine: String,
    pub(crate) seconds: String,
}

impl RlForm {
    pub(super) fn example() -> Self {
        Self {
            prompts: PastedLengths::of_text("", "lognormal median=400 sigma=0.5"),
            responses: PastedLengths::of_text("", "lognormal median=1200 sigma=0.8 cap=16k"),
            calls: Algorithm::Grpo.calls(8).iter().map(CallForm::of).collect(),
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
        CallForm {
            gpus: self.calls.last().map_or("8".into(), |last| last.gpus.clone()),
            ..CallForm::of(call)
        }
    }
}

impl CallForm {
    fn is_like(&self, call: &Call) -> bool {
        self.name == call.name && self.kind == call.kind
    }

    fn of(call: &Call) -> Self {
        Self {
            name: call.name.clone(),
            kind: call.kind,
            model: call.model.as_ref().map(config_text),
            value_head: call.value_head,
            lengths: call.lengths.as_ref().map(|lengths| lengths.to_text()).unwrap_or_default(),
            gpus: call.gpus.to_string(),
            gpus_per_engine: call.gpus_per_engine.to_string(),
            seconds: text_or_empty(call.seconds),
        }
    }
}

/// A preset's own text, by which the menu knows it.
fn config_text(model: &Model) -> String {
    let id = model.report(&Default::default()).ok().and_then(|report| report.preset);
    ModelPreset::all()
        .iter()
        .find(|preset| Some(&preset.id) == id.as_ref())
        .map_or_else(|| model.to_text(), ModelPreset::text)
}

impl Form {
    pub(crate) fn set_rl_step(&mut self, step: &RlStep) {
        let (accelerator, (prompts, samples)) = (&step.accelerator, step.sizes_to_give());
        let listed = accelerator.listed().and_then(|device| device.bandwidth());
        self.set_accelerator(accelerator, [Field::RlDevice, Field::RlPrecision, Field::RlPeak]);
        self.typed.extend([
            (
                Field::Bandwidth,
                text_or_empty(step.bandwidth_gb_s.filter(|&own| Some(own) != listed)),
            ),
            (Field::PromptsPerStep, text_or_empty(prompts)),
            (Field::SamplesPerPrompt, text_or_empty(samples)),
            (Field::RlPercentOfPeak, step.percent_of_peak.to_string()),
            (Field::PercentOfRoofline, step.percent_of_roofline.to_string()),
        ]);
        let responses =
            step.responses.as_ref().map(|lengths| lengths.to_text()).unwrap_or_default();
        self.rl = RlForm {
            prompts: PastedLengths::of_text("Prompts from the link", &step.prompts.to_text()),
            responses: PastedLengths::of_text("Responses from the link", &responses),
            calls: step.calls.iter().map(CallForm::of).collect(),
        };
        self.has_rl_step = true;
    }
}

pub(crate) fn is_of_rl_step(field: Field) -> bool {
    (Field::RlDevice..=Field::CallSeconds).contains(&field)
}
