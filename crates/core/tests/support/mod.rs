//! Helpers that both test binaries use.

use std::path::Path;

use flopsheet_core::input::Inputs;
use flopsheet_core::{
    Choice, Convention, Flops, Lengths, Model, Result, Scenario, Settings, Step, Training,
    count_flops,
};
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

/// Settings from words such as `capacity=8k cp=2`, and the default for all else.
pub(crate) fn settings(words: &str) -> Settings {
    let blank = Settings::new(1, 1);
    let mut texts = blank.texts();
    let typed = words.split_whitespace().map(|word| word.split_once('=').unwrap());
    texts.extend(typed.map(|(id, text)| (id.into(), text.into())));
    blank.with(&texts).unwrap()
}

/// A step whose one micro-batch has `documents` in this order.
pub(crate) fn one_row(model: &Model, documents: &[u32], words: &str) -> Result<Step> {
    let capacity = documents.iter().sum::<u32>();
    let settings =
        settings(&format!("capacity={capacity} pack_first=true packer=next-fit {words}"));
    Scenario::new(model.clone(), listed(documents), settings).step(0)
}
