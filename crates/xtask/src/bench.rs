//! The benchmarks. Each fails if it misses its target.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::python::{self, Profile};
use crate::shell::{self, Shell};
use crate::{browser, build, release, server, tools};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Bench {
    /// Packing and planning, beside their peers and in Chromium
    Speed,
    /// How reading scales with the size of the input
    Reading,
    /// How soon the page answers an edit, beside the released page
    Page,
    /// Reading Parquet: the command beside pyarrow, and the page's memory
    Datasets,
    /// The search for the fastest setup, beside one that prunes nothing
    Tuning,
    /// The Python sampler in real training, beside its prediction and beside verl's partitioning
    Training,
}

pub(crate) fn run(shell: &mut Shell, only: Option<Bench>) -> Result<()> {
    for bench in Bench::value_variants().iter().filter(|&&one| only.is_none_or(|only| only == one))
    {
        match bench {
            Bench::Speed => speed(shell)?,
            Bench::Reading => {
                shell.run("cargo bench --locked --package flopsheet-core --bench reading")?
            }
            Bench::Tuning => {
                shell.run("cargo bench --locked --package flopsheet-core --bench tuning")?
            }
            Bench::Training => training(shell)?,
            Bench::Page => page(shell)?,
            Bench::Datasets => datasets(shell)?,
        }
    }
    Ok(())
}

fn speed(shell: &mut Shell) -> Result<()> {
    tools::node_packages(shell)?;
    tools::wasm_target(shell)?;
    tools::wasm_bindgen(shell)?;
    let (chromium, python) = (browser::chromium(shell)?, peers(shell)?);
    let (module, folder) =
        (build::compile(shell, "flopsheet-bench")?, shell.target_dir().join("speed"));
    shell::run(
        shell
            .command("wasm-bindgen --target no-modules --out-name bench --out-dir")
            .arg(&folder)
            .arg(module),
    )?;
    shell.run("cargo build --locked --release --package flopsheet-bench --bin native-speed")?;
    let native = shell.target_dir().join(format!("release/native-speed{EXE_SUFFIX}"));
    let mut driver = shell.command("node crates/bench/speed.js");
    shell::run(driver.args([python, native, folder]).env("CHROMIUM", chromium))
}

fn page(shell: &mut Shell) -> Result<()> {
    let released = release::site(shell)?;
    build::site(shell)?;
    let mut driver = shell.command("node crates/bench/page.js");
    for folder in [shell.root.join("dist"), released] {
        driver.arg(server::start(&folder, 0, "/")?);
    }
    let scratch = tempfile::tempdir()?;
    shell::run(driver.arg(scratch.path()).env("CHROMIUM", browser::chromium(shell)?))
}

fn datasets(shell: &mut Shell) -> Result<()> {
    build::site(shell)?;
    shell.run("cargo build --locked --release --package flopsheet")?;
    let (site, scratch) = (server::start(&shell.root.join("dist"), 0, "/")?, tempfile::tempdir()?);
    let mut driver = shell.command("node crates/bench/datasets.js");
    driver
        .arg(peers(shell)?)
        .arg(shell.target_dir().join(format!("release/flopsheet{EXE_SUFFIX}")));
    driver.arg(site).arg(scratch.path()).env("CHROMIUM", browser::chromium(shell)?);
    shell::run(&mut driver)
}

fn training(shell: &Shell) -> Result<()> {
    let mut driver = python::beside_torch(shell, Profile::Release)?;
    shell::run(driver.arg("crates/bench/training.py").arg(peers(shell)?))
}

fn peers(shell: &Shell) -> Result<PathBuf> {
    tools::python(shell, "peers", "crates/bench/requirements.txt", &["--no-deps"])
}
