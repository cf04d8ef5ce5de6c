//! A config's keys, as a family reads them. Every key read is noted with the value that it took,
//! and those notes are the config that a link stores and the form that the page shows.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Object;
use crate::display::grouped;
use crate::error::{Error, Field, Result, quoted};
use crate::{limits, number};

/// Names that mean the same thing. A family asks by any one of them.
const ALIASES: &[&[&str]] = &[
    &["hidden_size", "n_embd", "n_embed"],
    &["num_hidden_layers", "n_layer"],
    &["num_attention_heads", "n_head"],
    &["num_key_value_heads", "num_kv_heads"],
    &["intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"],
    &["max_position_embeddings", "n_positions"],
    &["num_experts", "num_local_experts", "n_routed_experts"],
    &["num_nextn_predict_layers", "num_mtp_modules", "mtp_num_hidden_layers", "num_mtp_layers"],
];

/// The name under which `config` holds `key`, if it does.
pub(super) fn spelling<'a>(config: &Object, key: &'a str) -> Option<&'a str> {
    spellings(key).find(|name| config.contains_key(*name))
}

fn spellings(key: &str) -> impl Iterator<Item = &str> {
    let aliases = ALIASES.iter().find(|names| names.contains(&key)).copied().unwrap_or_default();
    std::iter::once(key).chain(aliases.iter().copied().filter(move |&alias| alias != key))
}

/// What a family's absent keys stand for. Any other absent size is null, and switch false.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    /// The first entry for a key holds, so a family lists its own before those it inherits.
    pub(super) sizes: &'static [&'static [(&'static str, u64)]],
    pub(super) switched_on: &'static [&'static str],
}

impl Defaults {
    pub(super) const NONE: Self = Self { sizes: &[], switched_on: &[] };
}

/// A key of the config that affects a count, and the value that it took.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConfigKey {
    /// Its name, as the config spells it.
    pub name: String,
    /// Its value, as JSON.
    pub value: String,
    /// What it can hold.
    pub kind: KeyKind,
    /// Whether it was absent, and took the family's default.
    pub assumed: bool,
}

/// What a [`ConfigKey`] can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KeyKind {
    /// A whole number.
    Size,
    /// A whole number, or null for none or for a size that follows from others.
    OptionalSize,
    /// True or false.
    Switch,
    /// A list or a pattern.
    Layout,
}

pub(super) struct Keys<'a> {
    config: &'a Object,
    defaults: Defaults,
    read: RefCell<Vec<ReadKey>>,
}

/// A key that a family asked for, and the value that it got.
#[derive(Clone)]
pub(super) struct ReadKey {
    pub(super) key: ConfigKey,
    pub(super) value: Value,
}

/// A value, under the config's own spelling of its key.
struct Stated<'k> {
    name: &'k str,
    value: Value,
}

impl<'a> Keys<'a> {
    pub(super) fn new(config: &'a Object, defaults: Defaults) -> Self {
        Self { config, defaults, read: RefCell::default() }
    }

    /// Every key that was read, in order.
    pub(super) fn into_read(self) -> Vec<ReadKey> {
        self.read.into_inner()
    }

    /// Whether the config gives `key` a value other than null. This does not count as reading it.
    pub(super) fn has(&self, key: &str) -> bool {
        spelling(self.config, key).is_some_and(|name| !self.config[name].is_null())
    }

    /// The config's text for `key`. This does not count as reading it.
    pub(super) fn word(&self, key: &str) -> Option<&'a str> {
        self.config.get(key)?.as_str()
    }

    /// A size of at least 1.
    pub(super) fn size(&self, key: &str) -> Result<u64> {
        self.size_from(key, 1)
    }

    pub(super) fn size_from(&self, key: &str, least: u64) -> Result<u64> {
        self.number(key, least, KeyKind::Size, None)?.ok_or_else(|| self.missing(key))
    }

    /// A size for which `usual` is safe to assume, whatever the family.
    pub(super) fn size_or(&self, key: &str, usual: u64) -> Result<u64> {
        self.number(key, 1, KeyKind::Size, Some(usual))?.ok_or_else(|| self.missing(key))
    }

    pub(super) fn optional_size(&self, key: &str) -> Result<Option<u64>> {
        self.number(key, 1, KeyKind::OptionalSize, None)
    }

    /// A number of things, where null means none.
    pub(super) fn count(&self, key: &str) -> Result<u64> {
        Ok(self.number(key, 0, KeyKind::OptionalSize, None)?.unwrap_or(0))
    }

    pub(super) fn switch(&self, key: &str) -> Result<bool> {
        let default = self.defaults.switched_on.contains(&key).into();
        match self.value(key, KeyKind::Switch, default)? {
            Stated { value: Value::Bool(on), .. } => Ok(on),
            Stated { value: Value::Null, .. } => Ok(false),
            Stated { name, value } => Err(wrong(name, &value, "true or false")),
        }
    }

    /// A list or a pattern, for the family to make sense of.
    pub(super) fn layout(&self, key: &str) -> Result<Option<Value>> {
        if !self.has(key) {
            return Ok(None);
        }
        Ok(Some(self.value(key, KeyKind::Layout, Value::Null)?.value))
    }

    fn number(
        &self,
        key: &str,
        least: u64,
        kind: KeyKind,
        usual: Option<u64>,
    ) -> Result<Option<u64>> {
        let mut defaults = self.defaults.sizes.iter().copied().flatten();
        let default = defaults.find(|(name, _)| *name == key).map(|&(_, size)| size).or(usual);
        let Stated { name, value } = self.value(key, kind, default.into())?;
        if value.is_null() {
            return Ok(None);
        }
        match value.as_f64().map(number::whole) {
            Some(Ok(size)) if (least..=limits::MODEL_SIZE).contains(&size) => Ok(Some(size)),
            _ => {
                let range = format!("from {least} to {}", grouped(limits::MODEL_SIZE));
                Err(wrong(name, &value, &format!("a whole number {range}")))
            }
        }
    }

    fn value<'k>(&self, key: &'k str, kind: KeyKind, default: Value) -> Result<Stated<'k>> {
        let mut given = spellings(key).filter_map(|name| Some((name, self.config.get(name)?)));
        let first = given.next();
        let mut stated = first.into_iter().chain(given).filter(|(_, value)| !value.is_null());
        let chosen = stated.next().or(first);
        if let Some((name, value)) = chosen
            && let Some((alias, other)) = stated.find(|(_, other)| *other != value)
        {
            return Err(Error::new(
                Field::Model,
                format!("{name} is {} but {alias} is {}.", shown(value), shown(other)),
                "They name the same size: remove the wrong one.",
            ));
        }
        let (name, value) = chosen.map_or((key, default), |(name, value)| (name, value.clone()));
        let mut read = self.read.borrow_mut();
        if read.iter().all(|known| known.key.name != name) {
            let assumed = chosen.is_none();
            let noted = ConfigKey { name: name.into(), value: value.to_string(), kind, assumed };
            read.push(ReadKey { key: noted, value: value.clone() });
        }
        Ok(Stated { name, value })
    }

    fn missing(&self, key: &str) -> Error {
        let problem = match spelling(self.config, key) {
            Some(name) => format!("{name} is null, and the count needs it."),
            None => format!("The config has no {key}, and the count needs it."),
        };
        Error::new(Field::Model, problem, "Give it the model's value.")
    }
}

/// Whether `name` is `key` or one of its aliases.
pub(super) fn means(name: &str, key: &str) -> bool {
    spellings(key).any(|spelling| spelling == name)
}

pub(super) fn wrong(name: &str, value: &Value, expected: &str) -> Error {
    Error::new(
        Field::Model,
        format!("{name} is {}.", shown(value)),
        format!("It must be {expected}."),
    )
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => format!("the text {}", quoted(text)),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        plain => plain.to_string(),
    }
}
