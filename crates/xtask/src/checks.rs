//! Everything that has to pass before a change lands.

use std::env::consts::EXE_SUFFIX;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::Result;
use clap::ValueEnum;

use crate::shell::{self, Shell};
use crate::tools::{self, WASM};
use crate::{browser, build, installs, package, python, release, server};

const RUST_TESTS: &str = "cargo test --locked --workspace";

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Stage {
    /// Formatting, lints and types
    Lint,
    /// The Rust tests
    Rust,
    /// The lints and types of Python, the script that tokenizes a sample, and the models' defaults
    Python,
    /// The Python package, with PyTorch on two processes
    Torch,
    /// The public API of flopsheet-core, against the released commit's
    Api,
    /// The command and the Python package, installed in each way that users do
    Install,
    /// The built page in Chromium and Firefox, and the JavaScript package
    Browser,
}

pub(crate) fn run(shell: &mut Shell, only: Option<Stage>, playwright: &[String]) -> Result<()> {
    tools::node_packages(shell)?;
    tools::wasm_target(shell)?;
    match only {
        Some(Stage::Lint) => lint(shell),
        Some(Stage::Rust) => shell.run(RUST_TESTS),
        Some(Stage::Python) => scripts(shell, &command(shell)?),
        Some(Stage::Torch) => python::test(shell, &command(shell)?),
        Some(Stage::Api) => api(shell),
        Some(Stage::Install) => installs::check(shell),
        Some(Stage::Browser) => build_wasm(shell).and_then(|()| in_browser(shell, playwright)),
        None => all(shell, playwright),
    }
}

fn all(shell: &mut Shell, playwright: &[String]) -> Result<()> {
    // PyTorch is gigabytes to download, which takes no core.
    let installing = shell.clone();
    let torch = thread::spawn(move || python::with_torch(&installing));
    let checked = lint(shell).and_then(|()| shell.run(RUST_TESTS));
    torch.join().unwrap_or_else(|panic| resume_unwind(panic)).and(checked)?;
    // Optimising wasm leaves all cores but one idle, so four other stages run beside it.
    let mut other = shell.clone();
    let command = command(shell)?;
    let beside = thread::spawn(move || {
        scripts(&other, &command)?;
        api(&mut other)?;
        python::test(&other, &command)?;
        installs::check(&other)
    });
    let built = build_wasm(shell);
    beside.join().unwrap_or_else(|panic| resume_unwind(panic)).and(built)?;
    in_browser(shell, playwright)
}

fn lint(shell: &Shell) -> Result<()> {
    tools::rust_components(shell)?;
    shell.run("cargo fmt --all --check")?;
    shell.run("cargo fmt --check --manifest-path crates/core/fuzz/Cargo.toml")?;
    shell.run("cargo clippy --locked --workspace --all-targets -- -D warnings")?;
    // The readers of datasets have no line that differs in wasm, and their libraries take long.
    let in_wasm = "--workspace --exclude flopsheet --exclude flopsheet-python --exclude xtask --exclude flopsheet-datasets*";
    shell.run(&format!(
        "cargo clippy --locked {in_wasm} --all-targets --target {WASM} -- -D warnings"
    ))?;
    shell.run("npx biome ci --error-on-warnings")?;
    shell.run("npx tsc --project web")?;
    shell.run("npx tsc --project web/tsconfig.offline.json")?;
    shell.run("npx tsc --project crates")
}

fn scripts(shell: &Shell, command: &Path) -> Result<()> {
    let python = tools::python(shell, "checks", "tests/requirements.txt", &[])?;
    for line in [
        "ruff check",
        "mypy",
        "unittest tests/tokenizing.py",
        "tests.transformers.defaults --check",
    ] {
        let mut module = Command::new(&python);
        module
            .arg("-m")
            .args(line.split(' '))
            .current_dir(&shell.root)
            .env("FLOPSHEET_COMMAND", command);
        shell::run(&mut module)?;
    }
    Ok(())
}

/// Builds it just as the Rust tests do. Anything less would take other features, and compile the core again.
pub(crate) fn command(shell: &Shell) -> Result<PathBuf> {
    shell.run(&format!("{RUST_TESTS} --no-run"))?;
    Ok(shell.target_dir().join(format!("debug/flopsheet{EXE_SUFFIX}")))
}

/// Version 0.x would allow any break, so the change is judged as a minor release of a stable crate.
fn api(shell: &mut Shell) -> Result<()> {
    let released = release::commit(shell)?;
    tools::semver_checks(shell)?;
    shell.run(&format!(
        "cargo semver-checks --package flopsheet-core --all-features --release-type minor --baseline-rev {released}"
    ))
}

fn build_wasm(shell: &mut Shell) -> Result<()> {
    build::site(shell)?;
    package::package(shell)?;
    // Its entry for Node imports what was just generated, so it can be checked only now.
    shell.run("npx tsc --project crates/wasm")
}

fn in_browser(shell: &Shell, playwright: &[String]) -> Result<()> {
    let (chromium, firefox) = (browser::chromium(shell)?, browser::firefox(shell)?);
    // From a sub-folder, as the site has to work from any.
    let site = server::start(&shell.root.join("dist"), 0, "/some/sub-folder/")?;
    let mut tests = shell.command("npx playwright test --config tests");
    tests
        .args(playwright)
        .env("CHROMIUM", chromium)
        .env("FIREFOX", firefox)
        .env("FLOPSHEET_SITE", site);
    tests.env("FLOPSHEET_COMMAND", command(shell)?);
    shell::run(&mut tests)
}
