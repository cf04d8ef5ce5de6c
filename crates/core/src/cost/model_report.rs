//! What there is to say about a model on its own.

use serde::{Deserialize, Serialize};

use super::{FlopCounter, Training};
use crate::count::Count;
use crate::error::Result;
use crate::formula::{Formula, total};
use crate::model::{Component, ConfigKey, Model, ModelPreset, Shape};

/// A model's counts, and how its config was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// The `model_type` of the text backbone; `cost` for two coefficients.
    pub model_type: String,
    /// The family whose shape was used.
    pub family: String,
    /// False when that family is a guess, or a key that may change the shape was not read.
    pub exact: bool,
    /// What the text was taken to be.
    pub read_as: String,
    /// What was assumed or not understood.
    pub warnings: Vec<String>,
    /// The id of the preset that has this architecture.
    pub preset: Option<String>,
    /// Parameters of the text backbone and head, a tied matrix once. None for two coefficients.
    pub params_total: Option<Count>,
    /// `params_total`, less the experts that a token is not routed to.
    pub params_active: Option<Count>,
    /// Weights of the LoRA adapters, which `params_total` leaves out.
    pub params_adapters: Count,
    /// Forward FLOPs of one token, attention scores aside.
    pub linear_flops_per_token: Count,
    /// The shortest sequence whose attention scores cost more than all the rest, if any does.
    pub attention_overtakes_at: Option<u32>,
    /// Multi-token-prediction modules in the config, whether or not they are counted.
    pub mtp_modules: u64,
    /// The components that the model has.
    pub components: Vec<Component>,
    /// Each distinct kind of layer.
    pub layer_kinds: Vec<LayerKind>,
    /// For each layer in turn, its place in `layer_kinds`.
    pub layers: Vec<usize>,
    /// The config's keys that count.
    pub keys: Vec<ConfigKey>,
}

/// Layers of one shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LayerKind {
    /// The shape in words.
    pub description: String,
    /// How many there are.
    pub layers: u64,
}

impl Model {
    /// The model's counts. `training` matters for adapters and multi-token prediction.
    ///
    /// # Errors
    /// When `training` does not apply to this model, or a count passes 128 bits.
    pub fn report(&self, training: &Training) -> Result<ModelReport> {
        let counter = FlopCounter::new(self, training)?;
        let of_flops = ModelReport {
            model_type: "cost".into(),
            family: "cost".into(),
            exact: true,
            read_as: "two coefficients".into(),
            params_adapters: total(counter.adapter_weights()),
            linear_flops_per_token: total(&counter.per_token()).checked()?,
            attention_overtakes_at: counter.attention_overtakes_at(),
            components: counter.components(),
            ..ModelReport::default()
        };
        let Shape::Config(reading) = &self.0 else { return Ok(of_flops) };
        let architecture = &reading.architecture;
        let totals = reading.forward_pass(training.mtp).totals();
        let kinds = architecture.kinds.iter().enumerate().map(|(kind, layer)| LayerKind {
            description: layer.describe(),
            layers: architecture.layers_of_kind(kind),
        });
        Ok(ModelReport {
            model_type: reading.model_type.clone(),
            family: reading.family.into(),
            exact: reading.exact,
            read_as: reading.read_as.clone(),
            warnings: reading.warnings.clone(),
            preset: ModelPreset::matching(self).map(|preset| preset.id.clone()),
            params_total: Some(total(&totals.all_parameters()).checked()?),
            params_active: Some(total(&totals.active_parameters())),
            mtp_modules: reading.prediction_modules,
            layer_kinds: kinds.collect(),
            layers: architecture.order.clone(),
            keys: reading.keys.clone(),
            ..of_flops
        })
    }

    /// The working behind the figures of [`Self::report`].
    ///
    /// # Errors
    /// As for that report.
    pub fn formulas(&self, training: &Training) -> Result<Vec<Formula>> {
        let mut formulas = FlopCounter::new(self, training)?.model_formulas();
        if let Shape::Config(reading) = &self.0 {
            let totals = reading.forward_pass(training.mtp).totals();
            let rule = "The text backbone and its head. A tied matrix counts once.";
            formulas.insert(
                0,
                Formula::sum("params_total", "Parameters", rule, &totals.all_parameters()),
            );
            let rule = "All parameters but those of the experts that a token is not routed to.";
            formulas.insert(
                1,
                Formula::sum(
                    "params_active",
                    "Active parameters",
                    rule,
                    &totals.active_parameters(),
                ),
            );
        }
        Ok(formulas)
    }
}
