//! A job that plans any step's lengths.

use std::sync::mpsc;

use flopsheet::keywords::{Function, Item, Value};
use flopsheet_core::Effort;
use pyo3::prelude::*;

use crate::arguments::{Keywords, raised, values};

#[pyclass(frozen)]
pub(crate) struct Balancer {
    balancer: flopsheet_core::Balancer,
    #[pyo3(get)]
    ranks: u32,
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pymethods]
impl Balancer {
    /// With no strategy named, it is `best` with a short search.
    #[new]
    fn new(python: Python, keywords: Keywords) -> PyResult<Self> {
        let (mut values, (sender, notes)) = (values(keywords), mpsc::channel());
        let effort = if values.contains_key("strategy") { Effort::Full } else { Effort::Quick };
        // The command truncates, but here only the caller could.
        for (keyword, default) in [("strategy", "best"), ("overlong", "refuse")] {
            values.entry(keyword.into()).or_insert(Value::Items(vec![Item::Word(default.into())]));
        }
        python.detach(move || {
            let job = Function::balance().job(values, sender).map_err(raised)?;
            let balancer = flopsheet_core::Balancer::new(&job, effort).map_err(raised)?;
            Ok(Self { balancer, ranks: job.settings.ranks, notes: notes.try_iter().collect() })
        })
    }

    #[getter]
    fn limit(&self) -> u32 {
        self.balancer.limit()
    }

    fn kept(&self, python: Python, lengths: &[u8]) -> PyResult<Vec<u8>> {
        python
            .detach(|| self.balancer.kept(&numbers(lengths)).map(|kept| bytes(&kept)))
            .map_err(raised)
    }

    fn plan(&self, python: Python, lengths: &[u8]) -> PyResult<Vec<Vec<Vec<u32>>>> {
        python.detach(|| self.balancer.plan(&numbers(lengths))).map_err(raised)
    }
}

/// From the bytes of an `array("I")`, which holds a large dataset's lengths in a ninth of a list's memory.
fn numbers(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&four| u32::from_ne_bytes(four)).collect()
}

pub(crate) fn bytes(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_ne_bytes()).collect()
}
