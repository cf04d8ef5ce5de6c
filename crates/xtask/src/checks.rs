//! Everything that has to pass before a change lands.

use std::env::consts::EXE_SUFFIX;
use std::thread;

use anyhow::Result;
use clap::ValueEnum;

use crate::server::Site;
use crate::shell::{self, Shell};
use crate::tools::{self, WASM};
use crate::{browser, build, installs, package, release};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Stage {
    /// Formatting, lints and types
    Lint,
    /// The Rust tests
    Rust,
    /// The public API of flopsheet-core, against the released commit's
    Api,
    /// The command, installed from git and from its packaged crates
    Install,
    /// The built page in Chromium and Firefox, and the JavaScript package
    Browser,
}

pub(crate) fn run(shell: &mut Shell, only: Option<Stage>, playwright: &[String]) -> Result<()> {
    tools::node_packages(shell)?;
    tools::wasm_target(shell)?;
    for stage in
        Stage::value_variants().iter().filter(|&&stage| only.is_none_or(|only| only == stage))
    {
        match stage {
            Stage::Lint => lint(shell)?,
            Stage::Rust => shell.run("cargo test --locked --workspace")?,
            Stage::Api => api(shell)?,
            Stage::Install => installs::check(shell)?,
            Stage::Browser => in_browser(shell, playwright)?,
        }
    }
    Ok(())
}

fn lint(shell: &Shell) -> Result<()> {
    tools::rust_components(shell)?;
    shell.run("cargo fmt --all --check")?;
    shell.run("cargo fmt --check --manifest-path crates/core/fuzz/Cargo.toml")?;
    shell.run("cargo clippy --locked --workspace --all-targets -- -D warnings")?;
    let in_wasm = "--workspace --exclude flopsheet --exclude xtask";
    shell.run(&format!(
        "cargo clippy --locked {in_wasm} --all-targets --target {WASM} -- -D warnings"
    ))?;
    shell.run("npx biome ci --error-on-warnings")?;
    shell.run("npx tsc --project web")?;
    shell.run("npx tsc --project web/tsconfig.offline.json")?;
    shell.run("npx tsc --project crates")
}

/// Version 0.x would allow any break, so the change is judged as a minor release of a stable crate.
fn api(shell: &mut Shell) -> Result<()> {
    let released = release::commit(shell)?;
    tools::semver_checks(shell)?;
    shell.run(&format!(
        "cargo semver-checks --package flopsheet-core --all-features --release-type minor --baseline-rev {released}"
    ))
}

fn in_browser(shell: &mut Shell, playwright: &[String]) -> Result<()> {
    let (chromium, firefox) = (browser::chromium(shell)?, browser::firefox(shell)?);
    build::site(shell)?;
    package::package(shell)?;
    // Its entry for Node imports what was just generated, so it can be checked only now.
    shell.run("npx tsc --project crates/wasm")?;
    shell.run("cargo build --locked --package flopsheet")?;
    // From a sub-folder, as the site has to work from any.
    let site = Site::bind(shell.root.join("dist"), 0, "/some/sub-folder/")?;
    let mut tests = shell.command("npx playwright test --config tests");
    tests
        .args(playwright)
        .env("CHROMIUM", chromium)
        .env("FIREFOX", firefox)
        .env("FLOPSHEET_SITE", site.address());
    tests.env("FLOPSHEET_COMMAND", shell.target_dir().join(format!("debug/flopsheet{EXE_SUFFIX}")));
    thread::spawn(move || site.serve());
    shell::run(&mut tests)
}
