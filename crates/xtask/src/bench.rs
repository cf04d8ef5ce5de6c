//! The benchmarks. Each fails if it misses its target.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::{fs, thread};

use anyhow::Result;
use clap::ValueEnum;

use crate::server::Site;
use crate::shell::{self, Shell};
use crate::{browser, build};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Bench {
    /// Packing and planning, beside their peers and in Chromium
    Speed,
    /// How reading scales with the size of the input
    Reading,
}

pub(crate) fn run(shell: &mut Shell, only: Option<Bench>) -> Result<()> {
    if only != Some(Bench::Reading) {
        speed(shell)?;
    }
    if only != Some(Bench::Speed) {
        shell.run("cargo bench --locked --package flopsheet-core --bench reading")?;
    }
    Ok(())
}

fn speed(shell: &mut Shell) -> Result<()> {
    let (chromium, python) = (browser::chromium(shell)?, peers(shell)?);
    build::site(shell)?;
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
    let site = Site::bind(shell.root.join("dist"), 0, "/")?;
    let mut driver = shell.command("node crates/bench/speed.js");
    driver.args([python, native, folder]).arg(site.address()).env("CHROMIUM", chromium);
    thread::spawn(move || site.serve());
    shell::run(&mut driver)
}

/// A Python that has the peers.
fn peers(shell: &Shell) -> Result<PathBuf> {
    let (folder, wanted) =
        (shell.cache.join("peers"), shell.root.join("crates/bench/requirements.txt"));
    let (python, installed) = (folder.join("bin/python"), folder.join("requirements.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        shell::run(shell.command("python3 -m venv").arg(&folder))?;
        let pip = ["-m", "pip", "install", "--quiet", "--no-deps", "--requirement"];
        shell::run(std::process::Command::new(&python).args(pip).arg(&wanted))?;
        fs::copy(wanted, installed)?;
    }
    Ok(python)
}
