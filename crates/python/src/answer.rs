//! A subcommand's answer, in each of its forms.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};

use flopsheet::keywords::Function;
use flopsheet::{Answered, Output, PageOptions};
use pyo3::prelude::*;

use crate::arguments::{Keywords, raised, values};
use crate::notebook;

#[pyclass(frozen)]
pub(crate) struct Answer {
    answer: Box<dyn flopsheet::Answer>,
    notes: Mutex<Receiver<String>>,
    #[pyo3(get)]
    failed_check: Option<String>,
}

#[pymethods]
impl Answer {
    #[new]
    fn new(python: Python, subcommand: &str, keywords: Keywords) -> PyResult<Self> {
        let (sender, heard) = mpsc::channel();
        let call = || Function::of(subcommand).call(values(keywords), sender.clone());
        let Answered { answer, notes, failed_check } = python.detach(call).map_err(raised)?;
        notes.into_iter().for_each(|words| drop(sender.send(words)));
        Ok(Self { answer, notes: heard.into(), failed_check })
    }

    fn take_notes(&self) -> Vec<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).try_iter().collect()
    }

    fn json(&self, python: Python) -> PyResult<String> {
        self.printed(python, Output::Json)
    }

    fn text(&self, python: Python, explains: bool) -> PyResult<String> {
        self.printed(python, Output::Text { explains })
    }

    fn link(&self, python: Python, base: Option<&str>) -> PyResult<String> {
        self.printed(python, Output::Link { page: PageOptions::address(base).map_err(raised)? })
    }

    fn markdown(&self, python: Python, base: Option<&str>) -> PyResult<String> {
        self.printed(python, Output::Markdown { page: PageOptions::address(base).map_err(raised)? })
    }

    fn html(&self, python: Python) -> PyResult<String> {
        python.detach(|| self.answer.document().map(|one| notebook::html(&one))).map_err(raised)
    }
}

impl Answer {
    fn printed(&self, python: Python, output: Output) -> PyResult<String> {
        python.detach(|| output.of(&*self.answer)).map_err(raised)
    }
}
