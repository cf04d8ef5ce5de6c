//! Config text to ordered layers of operations. Knows nothing of lengths or plans.

mod architecture;
mod attention;
mod component;
mod defaults;
mod dialects;
mod edit;
mod families;
mod family;
mod feed_forward;
mod formats;
mod forward_pass;
mod guess;
mod head;
mod keys;
mod latent;
mod layer;
mod layout;
mod locate;
mod mask;
mod notes;
pub(crate) mod operation;
mod parameters;
mod presets;
mod reading;
mod recurrent;
mod unpriceable;

use std::sync::Arc;

use serde_json::Value;

pub use self::component::{Component, LoraTarget};
pub use self::edit::edit_config;
pub(crate) use self::formats::{printed::json as tree_of_literal, yaml::read as tree_of_yaml};
pub(crate) use self::forward_pass::{ForwardPass, Repeated};
pub use self::keys::{ConfigKey, KeyKind};
pub(crate) use self::layer::Mixer;
pub(crate) use self::mask::Mask;
pub use self::presets::ModelPreset;
pub(crate) use self::reading::Reading;
use crate::error::{Error, Field, Result};

type Object = serde_json::Map<String, Value>;

/// What a token and a pair of tokens cost: a model, or two coefficients in place of one.
///
/// ```
/// # use flopsheet_core::Model;
/// let model = Model::preset("llama-3.1-8b")?;
/// assert_eq!(model.report(&Default::default())?.params_total.unwrap().get(), 8_030_261_248);
/// # Ok::<(), flopsheet_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model(pub(crate) Shape);

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Config(Arc<Reading>),
    Coefficients { linear: u64, pair: u64 },
}

impl Model {
    /// Reads a config in any accepted format, or `{"linear": …, "pair": …}` as in [`Self::from_cost`].
    ///
    /// # Errors
    /// When the text is no config, holds an impossible size, or is of a model that cannot be priced.
    /// When it holds several models, the error lists them as alternatives for [`Self::read_as`].
    pub fn read(config: impl AsRef<[u8]>) -> Result<Self> {
        Self::read_as(config, "")
    }

    /// Reads the model under `key`, such as `actor.model`. An empty `key` leaves the choice open.
    ///
    /// # Errors
    /// As for [`Self::read`], and when there is no model there.
    pub fn read_as(config: impl AsRef<[u8]>, key: &str) -> Result<Self> {
        Self::of_found(formats::read(config.as_ref(), key)?)
    }

    /// From the arguments of a Megatron-LM job.
    pub(crate) fn from_arguments(config: Object) -> Result<Self> {
        Self::of_found(dialects::translate(formats::Found {
            config,
            read_as: "a job's settings".into(),
        })?)
    }

    fn of_found(found: formats::Found) -> Result<Self> {
        let mut model = Self::from_object(&found.config)?;
        if let Shape::Config(reading) = &mut model.0 {
            Arc::make_mut(reading).read_as = found.read_as;
        }
        Ok(model)
    }

    /// From the strict JSON of a saved scenario, in which nothing is guessed at again.
    pub(crate) fn from_stored(json: &str) -> Result<Self> {
        formats::check_size(json.len())?;
        let damaged = |_| {
            Error::new(
                Field::Link,
                "The scenario's model is damaged.",
                "Ask the sender to save it again.",
            )
        };
        Self::from_object_by(&serde_json::from_str(json).map_err(damaged)?, Reading::of_stored)
    }

    /// The preset with this id.
    ///
    /// # Errors
    /// When there is none.
    pub fn preset(id: &str) -> Result<Self> {
        Self::from_object(&ModelPreset::find(id)?.config)
    }

    /// Those that [`Self::from_cost`] was given.
    #[doc(hidden)]
    pub fn coefficients(&self) -> Option<(u64, u64)> {
        if let Shape::Coefficients { linear, pair } = self.0 { Some((linear, pair)) } else { None }
    }

    /// A stand-in for a model: n tokens cost `linear`·n + `pair`·n(n+1)/2 forward FLOPs.
    ///
    /// # Errors
    /// When both are 0, or either is 9 × 10^15 or more.
    pub fn from_cost(linear: u64, pair: u64) -> Result<Self> {
        if linear.max(pair) >= 9_000_000_000_000_000 {
            return Err(Error::new(
                Field::Model,
                "linear or pair is too large.",
                "Each must be below the limit of 9 × 10^15.",
            ));
        }
        if linear == 0 && pair == 0 {
            let advice = "Give at least one of them a cost.";
            return Err(Error::new(Field::Model, "linear and pair are both 0.", advice));
        }
        Ok(Self(Shape::Coefficients { linear, pair }))
    }

    /// None for two coefficients.
    pub(crate) fn layers(&self) -> Option<u32> {
        let Shape::Config(reading) = &self.0 else { return None };
        Some(reading.architecture.depth() as u32)
    }

    pub(crate) fn is_of_type(&self, start: &str) -> bool {
        matches!(&self.0, Shape::Config(reading) if reading.model_type.starts_with(start))
    }

    /// What its report says of how it was read. Equal models can differ in that.
    pub(crate) fn notes(&self) -> impl PartialEq + use<> {
        let Shape::Config(reading) = &self.0 else { return None };
        Some((reading.read_as.clone(), reading.warnings.clone(), reading.keys.clone()))
    }

    /// The keys that count, as JSON that [`Self::read`] turns into this model again.
    pub fn to_text(&self) -> String {
        edit::one_key_per_line(&self.to_object())
    }

    fn from_object(config: &Object) -> Result<Self> {
        Self::from_object_by(config, Reading::of)
    }

    fn from_object_by(config: &Object, reading: fn(&Object) -> Result<Reading>) -> Result<Self> {
        if config.contains_key("linear")
            && config.keys().all(|key| key == "linear" || key == "pair")
        {
            let read = |key| {
                let value = config.get(key).unwrap_or(&Value::Null);
                let whole = value.as_u64().or_else(|| crate::number::whole(value.as_f64()?).ok());
                whole.ok_or_else(|| keys::wrong(key, value, "a whole number of FLOPs"))
            };
            return Self::from_cost(read("linear")?, read("pair")?);
        }
        Ok(Self(Shape::Config(Arc::new(reading(config)?))))
    }

    #[doc(hidden)]
    pub fn to_object(&self) -> Object {
        match self.0 {
            Shape::Config(ref reading) => reading.kept.clone(),
            Shape::Coefficients { linear, pair } => {
                Object::from_iter([("linear".into(), linear.into()), ("pair".into(), pair.into())])
            }
        }
    }
}

/// A config's keys as they were written, for a convention that reads them in its own way.
pub(crate) fn raw_keys(config: &[u8]) -> Result<Object> {
    Ok(formats::read(config, "")?.config)
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Shape::Config(one), Shape::Config(other)) => {
                Arc::ptr_eq(one, other) || one.kept == other.kept
            }
            _ => self.to_object() == other.to_object(),
        }
    }
}

impl Reading {
    /// Its operations, with or without the config's multi-token-prediction modules.
    pub(crate) fn forward_pass(&self, with_prediction: bool) -> ForwardPass {
        self.architecture.forward_pass(if with_prediction { self.prediction_modules } else { 0 })
    }

    /// The config's value for `key`, if that is a whole number.
    pub(crate) fn stated(&self, key: &str) -> Option<u64> {
        self.kept.get(key)?.as_u64()
    }
}
