//! The views, tested as documents and as text, with no browser. One binary, so that it links once.
#![allow(clippy::unwrap_used, reason = "helpers may panic like the tests that call them")]

mod documents;
mod forms;
mod python;
mod released;
mod reviews;
mod typescript;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::input::Texts;
use flopsheet_core::rl::{Algorithm, RlStep};
use flopsheet_core::{Lengths, Model, Saved, View};
use flopsheet_views::{Document, document, finished, form};

fn listed(values: &[u32]) -> Lengths {
    Lengths::read(format!("{{\"lengths\": {values:?}}}").as_bytes()).unwrap()
}

/// Each word of `line` is `id=text`.
fn texts(line: &str) -> Texts {
    line.split_whitespace()
        .filter_map(|pair| pair.split_once('='))
        .map(|(id, text)| (id.into(), text.into()))
        .collect()
}

/// Llama 3.1 8B with every view's inputs, changed by `line`. Its run has an MFU of 32.8%.
fn llama(view: View, line: &str) -> Saved {
    let all = texts(&format!(
        "capacity=4096 ranks=2 gpus=8 seq_len=8192 rate=50419 samples_per_prompt=1 {line}"
    ));
    let mut saved = form::read(view, &all).saved;
    (saved.scenario.model, saved.scenario.lengths) =
        (Model::preset("llama-3.1-8b").unwrap(), listed(&[3000, 1000, 1000, 1000]));
    let data = |step| RlStep {
        prompts: listed(&[512; 16]),
        responses: Some(listed(&[256; 16])),
        calls: Algorithm::Grpo.calls(2),
        ..step
    };
    saved.rl_step = saved.rl_step.map(data);
    saved
}

fn whole(saved: &Saved) -> Document {
    let evaluator = Evaluator::default();
    finished(&evaluator, || document(saved, &evaluator)).unwrap()
}
