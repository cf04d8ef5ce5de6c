//! Other tools' names for a model's sizes, turned into Hugging Face keys.
//! A dialect is one file and one line of `DIALECTS`.

mod megatron;
mod params;

use super::Object;
use super::formats::Found;
use crate::error::Result;

const DIALECTS: &[Dialect] = &[params::DIALECT, megatron::DIALECT];

struct Dialect {
    name: &'static str,
    recognises: fn(&Object) -> bool,
    translate: fn(&Object) -> Result<Translated>,
}

/// A config in Hugging Face's keys, and what had to be assumed for it.
type Translated = (Object, Vec<String>);

pub(super) fn translate(found: Found) -> Result<Found> {
    let is_native = found.config.contains_key("num_hidden_layers")
        || found.config.contains_key(super::reading::TEXT_CONFIG);
    let Some(dialect) =
        DIALECTS.iter().find(|dialect| !is_native && (dialect.recognises)(&found.config))
    else {
        return Ok(found);
    };
    let (config, warnings) = (dialect.translate)(&found.config)?;
    Ok(Found { config, read_as: format!("{}, in {}", dialect.name, found.read_as), warnings })
}

fn object<const N: usize>(entries: [(&str, serde_json::Value); N]) -> Object {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
