//! From a config's keys to its architecture, with an account of how it was read.

use serde_json::Value;

use super::Object;
use super::architecture::Architecture;
use super::families::{self, FAMILIES, Family};
use super::head::{CLASSES, ScoreHead};
use super::keys::{ConfigKey, Defaults, Keys, ReadKey, means, wrong};
use super::layout::within_layer_limit;
use super::notes::Notes;
use super::{guess, unpriceable};
use crate::error::{Error, Field, Result, nearest, quoted};

/// Where a multimodal config keeps its language model.
pub(super) const TEXT_CONFIG: &str = "text_config";
const TIED: &str = "tie_word_embeddings";
const MAIN_SIZES: [&str; 5] =
    ["hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "vocab_size"];

#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) architecture: Architecture,
    pub(crate) model_type: String,
    pub(crate) family: &'static str,
    /// Whether the family is the config's own, and every key that may count was read.
    pub(crate) exact: bool,
    pub(crate) keys: Vec<ConfigKey>,
    pub(crate) read_as: String,
    pub(crate) warnings: Vec<String>,
    pub(crate) prediction_modules: u64,
    /// The keys that count, defaults filled in. Reading it gives this reading again.
    pub(super) kept: Object,
}

impl Reading {
    pub(super) fn of(whole: &Object) -> Result<Self> {
        let config = &text_backbone(whole);
        unpriceable::check(whole).and(unpriceable::check(config))?;
        let model_type = match config.get("model_type") {
            Some(Value::String(name)) => Some(name.as_str()),
            None | Some(Value::Null) => None,
            Some(other) => return Err(wrong("model_type", other, "a name, such as \"llama\"")),
        };
        let own = model_type.and_then(families::find).filter(|own| fits(own, config));
        let family = own.or_else(|| guess::nearest_family(config)).ok_or_else(not_a_model)?;
        if own.is_none() && !MAIN_SIZES.iter().any(|key| Keys::new(config, Defaults::NONE).has(key))
        {
            return Err(not_a_model());
        }

        // An unknown model's sizes never come from another family's defaults.
        let sizes = if own.is_some() { family.defaults.sizes } else { &[] };
        let keys = Keys::new(config, Defaults { sizes, ..family.defaults });
        let mut architecture = (family.build)(&keys).map_err(|error| match own {
            Some(_) => error,
            None => Error {
                problem: format!("{} {}", guess_notice(model_type, family), error.problem),
                ..error
            },
        })?;
        architecture.score_head = ScoreHead::of(whole, &keys, family.types[0])?;
        let prediction_modules = read_side_keys(&keys, config, &architecture)?;

        let (keys, values): (Vec<_>, Vec<_>) = main_sizes_first(keys.into_read())
            .into_iter()
            .map(|read| (read.key, read.value))
            .unzip();
        let mut kept = Object::new();
        kept.extend(model_type.map(|name| ("model_type".into(), name.into())));
        kept.extend(
            architecture.score_head.as_ref().map(|head| (CLASSES.into(), [&*head.class].into())),
        );
        kept.extend(keys.iter().map(|key| key.name.clone()).zip(values));
        let mut reading = Self {
            architecture,
            model_type: model_type.unwrap_or("unknown").into(),
            family: family.types[0],
            exact: own.is_some(),
            keys,
            read_as: "Hugging Face keys".into(),
            warnings: Vec::new(),
            prediction_modules,
            kept,
        };
        if own.is_none() {
            let caveat = "Its biases, norms, gating and masks are assumed to be that family's.";
            reading.warnings.push(format!("{} {caveat}", guess_notice(model_type, family)));
        }
        let mut notes = Notes::of(config);
        notes.assumed = reading.warn_of_assumed_sizes(&notes.assumed);
        reading.warn_of_unread_keys(config);
        notes.doubts.retain(|doubt| doubt.warning(config).is_some());
        reading.warnings.extend(
            notes.doubts.iter().filter_map(|doubt| doubt.warning(config)).map(String::from),
        );
        if !notes.unread.is_empty() {
            let names = listed(notes.unread.iter());
            reading.warnings.push(format!(
                "The count is a guess, since these may change the shape and were not read: {names}."
            ));
            reading.exact = false;
        }
        if let Some(head) = reading.architecture.score_head.as_ref().filter(|head| !head.is_known) {
            reading.warnings.push(format!(
                "The head of {} is not known, so it is counted as one matrix of scores.",
                quoted(&head.class)
            ));
            reading.exact = false;
        }
        notes.add_to(&mut reading.kept);
        Ok(reading)
    }

    /// `earlier` were assumed when the config was first read. Returns all that are warned of.
    fn warn_of_assumed_sizes(&mut self, earlier: &Object) -> Object {
        let mut assumed = Object::new();
        for key in &mut self.keys {
            let value = &self.kept[&key.name];
            key.assumed |= earlier.get(&key.name) == Some(value);
            let main = MAIN_SIZES.iter().any(|size| means(&key.name, size));
            if key.assumed && if self.exact { main && !value.is_null() } else { key.name == TIED } {
                assumed.insert(key.name.clone(), value.clone());
            }
        }
        if !assumed.is_empty() {
            let sizes: Vec<_> =
                assumed.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            self.warnings.push(format!(
                "Absent, so taken from {}'s defaults: {}.",
                self.family,
                sizes.join(", ")
            ));
        }
        assumed
    }

    /// Such keys are kept too, so that whoever opens a link gets the same warning.
    fn warn_of_unread_keys(&mut self, config: &Object) {
        let matters = |name: &str| match self.exact {
            true => {
                let is_near = |size: &&str| {
                    name.len() < 32
                        && name != *size
                        && strsim::levenshtein(&name.to_ascii_lowercase(), size) <= 2
                };
                ["num_experts", "kv_lora_rank"].iter().any(|key| means(name, key))
                    || MAIN_SIZES.iter().chain(&["num_key_value_heads"]).any(is_near)
            }
            false => guess::may_count(name),
        };
        let was_read = |name: &str| self.keys.iter().any(|key| means(name, &key.name));
        let unread: Object = config
            .iter()
            .filter(|(name, value)| !value.is_null() && matters(name) && !was_read(name))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        if !unread.is_empty() {
            let lead = if self.exact { "Not used by this model" } else { "Not understood" };
            self.warnings.push(format!("{lead}, so not counted: {}.", listed(unread.keys())));
            self.kept.extend(unread);
        }
    }
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    const NAMED: usize = 24;
    let more = (names.len() > NAMED).then(|| format!("and {} more", names.len() - NAMED));
    names.take(NAMED).map(|name| quoted(name)).chain(more).collect::<Vec<_>>().join(", ")
}

/// The language model of a multimodal config, or else the config itself.
fn text_backbone(whole: &Object) -> Object {
    let Some(Value::Object(inner)) = whole.get(TEXT_CONFIG) else { return whole.clone() };
    let mut config = inner.clone();
    if let Some(tied) = whole.get(TIED).filter(|tied| !tied.is_null()) {
        config.insert(TIED.into(), tied.clone());
    }
    if let Some(outer) = whole.get("model_type") {
        config.entry("model_type").or_insert_with(|| outer.clone());
    }
    config
}

/// Latent attention with a list of MLP kinds is read as such, whatever type the config claims.
fn fits(family: &Family, config: &Object) -> bool {
    let keys = Keys::new(config, Defaults::NONE);
    let mut defaults = family.defaults.sizes.iter().copied().flatten();
    !(keys.has("kv_lora_rank") && keys.has("mlp_layer_types"))
        || defaults.any(|(key, _)| *key == "kv_lora_rank")
        || family.types == ["megatron"]
}

/// Reads the keys that change no plain count but that a switch or a trainer's estimate uses, and
/// returns the number of multi-token-prediction modules.
fn read_side_keys(keys: &Keys, config: &Object, architecture: &Architecture) -> Result<u64> {
    const MODULES: &str = "num_nextn_predict_layers";
    if architecture.kinds.iter().any(|layer| layer.experts.is_some()) {
        for key in ["intermediate_size", "first_k_dense_replace", "moe_layer_freq"] {
            if config.get(key).is_some_and(Value::is_u64) {
                keys.count(key)?;
            }
        }
    }
    let modules = if keys.has(MODULES) { keys.count(MODULES)? } else { 0 };
    Ok(within_layer_limit(MODULES, modules)? as u64)
}

fn main_sizes_first(mut read: Vec<ReadKey>) -> Vec<ReadKey> {
    let rank = |ReadKey { key, .. }: &ReadKey| {
        let place = MAIN_SIZES.iter().position(|size| means(&key.name, size));
        (place.unwrap_or(MAIN_SIZES.len()), key.kind)
    };
    crate::order::sort(&mut read, |one, other| rank(one).cmp(&rank(other)));
    read
}

fn guess_notice(model_type: Option<&str>, family: &Family) -> String {
    let read_as = format!("so it was read as {}, the nearest family", family.types[0]);
    let Some(name) = model_type else { return format!("The config has no model_type, {read_as}.") };
    if families::find(name).is_some() {
        return format!("The keys do not fit model_type {}, {read_as}.", quoted(name));
    }
    let known = FAMILIES.iter().flat_map(|family| family.types.iter().copied());
    let hint = nearest(name, known).map(|known| format!(" (did you mean {known}?)"));
    format!("model_type {} is not known{}, {read_as}.", quoted(name), hint.unwrap_or_default())
}

fn not_a_model() -> Error {
    Error::new(
        Field::Model,
        "This is not a model's config: it has no known model_type, and no size such as hidden_size.",
        "Paste the config.json that stands beside the model's weights.",
    )
}
