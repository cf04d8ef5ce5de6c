//! The core, tested through its public functions. One binary, so that it links once.
#![allow(clippy::unwrap_used, reason = "helpers may panic like the tests that call them")]

mod configs;
mod lengths;
mod links;
mod models;
mod pastes;
mod plans;
mod properties;
mod reference;
mod refusals;
mod survival;
mod training;

use std::path::{Path, PathBuf};

use flopsheet_core::{Flops, Lengths, Model, Training, count_flops};
use serde::de::DeserializeOwned;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

fn json<T: DeserializeOwned>(path: impl AsRef<Path>) -> T {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn lengths(text: &str) -> Lengths {
    Lengths::read(text.as_bytes()).unwrap()
}

fn listed(values: &[u32]) -> Lengths {
    lengths(&format!("{{\"lengths\": {values:?}}}"))
}

fn flops_of_one(model: &Model, tokens: u32) -> Flops {
    count_flops(model, &listed(&[tokens]), &Training::default(), None).unwrap()
}
