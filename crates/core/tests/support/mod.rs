//! Helpers that both test binaries use.

use std::path::Path;

use flopsheet_core::{Choice, Convention, Flops, Lengths, Model, Result, Training, count_flops};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) fn json<T: DeserializeOwned>(path: impl AsRef<Path>) -> T {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub(crate) fn lengths(text: &str) -> Lengths {
    Lengths::read(text.as_bytes()).unwrap()
}

pub(crate) fn listed(values: &[u32]) -> Lengths {
    lengths(&format!("{{\"lengths\": {values:?}}}"))
}

pub(crate) fn flops_of_one(model: &Model, tokens: u32) -> Flops {
    count_flops(model, &listed(&[tokens]), &Training::default(), None).unwrap()
}

pub(crate) fn count(id: &str, config: Option<&str>, input: &Value) -> Result<Value> {
    let figures = Convention::from_id(id)
        .unwrap()
        .count(config.map(str::as_bytes), input.to_string().as_bytes())?;
    Ok(serde_json::from_str(&serde_json::to_string(&figures).unwrap()).unwrap())
}
