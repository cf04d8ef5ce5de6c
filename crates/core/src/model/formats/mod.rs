//! The ways of writing a config down. Each gives a tree of keys, in which the model is then found.
//! A format is one file and one line of `FORMATS`.

mod flags;
pub(super) mod printed;
pub(super) mod yaml;

use serde_json::Value;

use super::{Object, dialects, locate};
use crate::error::{Error, Field, Result};
use crate::{limits, text, tidy};

/// The first that recognises the text reads it.
const FORMATS: &[Format] = &[flags::FORMAT, printed::WITHOUT_BRACES, printed::FORMAT, yaml::FORMAT];

pub(super) const PASTE: &str = "Paste the model's whole config.json, or pick a preset.";

struct Format {
    name: fn(&str) -> &'static str,
    recognises: fn(&str) -> bool,
    read: fn(&str) -> Result<Value>,
}

/// A config as Hugging Face keys, and how it came to be that.
pub(super) struct Found {
    pub(super) config: Object,
    pub(super) read_as: String,
}

/// `key` says which model of several to take, or is empty.
pub(super) fn read(bytes: &[u8], key: &str) -> Result<Found> {
    check_size(bytes.len())?;
    let decoded = text::decode(bytes);
    let text = &tidy::whole(&decoded);
    if text.trim().is_empty() {
        return Err(refuse("The config is empty.", PASTE));
    }
    let format = FORMATS.iter().find(|format| (format.recognises)(text));
    let format = format.ok_or_else(|| {
        refuse("This is not a config in JSON, Python, YAML or Megatron flags.", PASTE)
    })?;
    let locate::Located { path, config } = locate::model((format.read)(text)?, key)?;
    let mut read_as = (format.name)(text).to_owned();
    if text::fenced(&decoded).is_some() {
        read_as += " in a Markdown fence";
    }
    if !path.is_empty() {
        read_as += &format!(", under the key {}", crate::error::quoted(&path));
    }
    dialects::translate(Found { config, read_as })
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes > limits::CONFIG_BYTES {
        return Err(refuse("The config is larger than the limit of 8 MB.", PASTE));
    }
    Ok(())
}

/// A number that JSON cannot hold is kept as text, since a null would mean something else.
fn number(value: f64) -> Value {
    match value {
        _ if value.fract() == 0.0 && value.abs() < 9e15 => (value as i64).into(),
        _ if value.is_finite() => value.into(),
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ => "NaN".into(),
    }
}

fn too_deep() -> Error {
    refuse("The config nests deeper than the limit of 64 levels.", PASTE)
}

pub(super) fn refuse(problem: impl Into<String>, advice: impl Into<String>) -> Error {
    Error::new(Field::Model, problem, advice)
}
