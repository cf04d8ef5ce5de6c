//! The native part of the Python package. `_native.pyi` has its types, and `docs/python.md` describes the package.
//! Whatever can take long runs without the GIL.

mod answer;
mod arguments;
mod balancer;
mod notebook;
mod shuffle;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use flopsheet_core::{Error, Field, ModelPreset, read_number};
    use pyo3::prelude::*;

    use crate::arguments::raised;
    #[pymodule_export]
    use crate::{answer::Answer, balancer::Balancer, shuffle::shuffled};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// As a flag takes it, such as `16k`.
    #[pyfunction]
    fn whole_number(text: &str, input: &str) -> PyResult<u32> {
        read_number(text, Field::Setting)
            .map_err(|refusal| raised(Error::of_input(input, refusal.problem, refusal.advice)))
    }

    #[pyfunction]
    fn preset_config(id: &str) -> Option<String> {
        ModelPreset::all()
            .iter()
            .find(|preset| preset.id.eq_ignore_ascii_case(id))
            .map(ModelPreset::text)
    }

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn command(python: Python, words: Vec<OsString>) -> u8 {
        python.detach(|| flopsheet::run(words))
    }
}
