//! Keywords on their way in, and refusals on their way out.

use std::collections::BTreeMap;

use flopsheet::keywords::{Item, Refusal, Value, Values};
use flopsheet_core::Error;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

mod raised {
    pyo3::import_exception!(flopsheet._errors, Error);
}

pub(crate) type Keywords = BTreeMap<String, Given>;

#[derive(FromPyObject)]
pub(crate) enum Given {
    Switch(bool),
    Items(Vec<GivenItem>),
}

#[derive(FromPyObject)]
pub(crate) enum GivenItem {
    Word(String),
    Contents(PyBackedBytes),
}

pub(crate) fn values(keywords: Keywords) -> Values {
    let item = |item| match item {
        GivenItem::Word(word) => Item::Word(word),
        GivenItem::Contents(bytes) => Item::Contents(bytes[..].into()),
    };
    let value = |given| match given {
        Given::Switch(is_on) => Value::Switch(is_on),
        Given::Items(items) => Value::Items(items.into_iter().map(item).collect()),
    };
    keywords.into_iter().map(|(keyword, given)| (keyword, value(given))).collect()
}

pub(crate) fn raised(refusal: impl Into<Refusal>) -> PyErr {
    match refusal.into() {
        Refusal::Signature(words) => PyTypeError::new_err(words),
        Refusal::Value(refusal) => {
            let Error { problem, advice, input, alternatives, .. } = *refusal;
            let ways: Vec<_> = alternatives.into_iter().map(|one| (one.id, one.label)).collect();
            raised::Error::new_err((problem, advice, input, ways))
        }
    }
}
