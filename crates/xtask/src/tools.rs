//! The build tools. Each is looked for, and then installed the usual way or from conda-forge, which
//! also serves machines that reach package registries and nothing else.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::shell::{Shell, run};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "0.21.14";
/// Each version reads the rustdoc JSON of only a few versions of Rust.
const SEMVER_CHECKS: &str = "0.51.0";
/// conda-forge's wasm library has to match its compiler, so the two come together.
const CONDA_RUST: &str = "1.96.0";

pub(crate) fn rust_components(shell: &Shell) -> Result<()> {
    if shell.output("cargo fmt --version").is_none()
        || shell.output("cargo clippy --version").is_none()
    {
        shell.run("rustup component add rustfmt clippy")?;
    }
    Ok(())
}

pub(crate) fn wasm_target(shell: &mut Shell) -> Result<()> {
    let installed = |shell: &Shell| {
        let library = shell.output(&format!("rustc --print target-libdir --target {WASM}"));
        library.is_some_and(|folder| Path::new(&folder).exists())
    };
    let (usual, prefix) =
        (format!("rustup target add {WASM}"), shell.cache.join(format!("rust-{CONDA_RUST}")));
    if installed(shell) || (!prefix.exists() && shell.run(&usual).is_ok() && installed(shell)) {
        return Ok(());
    }
    shell.prefer(&prefix);
    if installed(shell) {
        return Ok(());
    }
    from_conda(shell, &prefix, &format!("rust={CONDA_RUST} rust-std-{WASM}={CONDA_RUST}"), &usual)
}

pub(crate) fn trunk(shell: &mut Shell) -> Result<()> {
    let prefix = shell.cache.join(format!("trunk-{TRUNK}"));
    shell.prefer(&prefix);
    if shell.output("trunk --version").is_some_and(|version| version.starts_with("trunk 0.21.")) {
        return Ok(());
    }
    let usual = format!("cargo install trunk --version {TRUNK} --locked");
    // conda-forge's is ready at once, and compiling it takes minutes.
    from_conda(shell, &prefix, &format!("trunk={TRUNK}"), &usual)
        .or_else(|_| cargo_install(shell, &usual, &prefix))
}

/// The command must be of exactly the library's version.
pub(crate) fn wasm_bindgen(shell: &mut Shell) -> Result<()> {
    let id = shell.output("cargo pkgid wasm-bindgen").context("Cargo.lock has no wasm-bindgen")?;
    let version = id.rsplit('@').next().unwrap_or_default();
    let prefix = shell.cache.join(format!("wasm-bindgen-{version}"));
    shell.prefer(&prefix);
    if shell.output("wasm-bindgen --version") == Some(format!("wasm-bindgen {version}")) {
        return Ok(());
    }
    // Its own lock file can name a version that a registry mirror lacks.
    let usual = format!("cargo install wasm-bindgen-cli --version {version} --bin wasm-bindgen");
    cargo_install(shell, &format!("{usual} --locked"), &prefix)
        .or_else(|_| cargo_install(shell, &usual, &prefix))
}

/// conda-forge does not have it.
pub(crate) fn semver_checks(shell: &mut Shell) -> Result<()> {
    let prefix = shell.cache.join(format!("cargo-semver-checks-{SEMVER_CHECKS}"));
    shell.prefer(&prefix);
    if shell.output("cargo semver-checks --version")
        == Some(format!("cargo-semver-checks {SEMVER_CHECKS}"))
    {
        return Ok(());
    }
    // Its manifest has its dependencies optimised even in a debug build.
    let unoptimised = r#"--config=profile.dev.package."*".opt-level=0"#;
    let usual = format!("cargo install cargo-semver-checks --version {SEMVER_CHECKS} --locked");
    cargo_install(shell, &format!("{usual} {unoptimised}"), &prefix)
        .with_context(|| format!("run this, then try again: {usual}"))
}

/// The font, wasm-opt, esbuild, the linter, the type checker and the browser driver.
pub(crate) fn node_packages(shell: &Shell) -> Result<()> {
    let lock = fs::read(shell.root.join("package-lock.json"))?;
    let installed = shell.root.join("node_modules/.installed-lock.json");
    if fs::read(&installed).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    shell.find("npm").context("npm is missing: install Node.js 20 or later")?;
    shell.run("npm ci --include=dev --no-audit --no-fund")?;
    Ok(fs::write(installed, lock)?)
}

/// A Python of this `name` in the cache, with the packages that the file `wanted` lists. `options` are pip's.
pub(crate) fn python(shell: &Shell, name: &str, wanted: &str, options: &[&str]) -> Result<PathBuf> {
    let (folder, wanted) = (shell.cache.join(name), shell.root.join(wanted));
    let (python, installed) = (folder.join("bin/python"), folder.join("requirements.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        run(shell.command("python3 -m venv").arg(&folder))?;
        let pip = ["-m", "pip", "install", "--quiet", "--no-compile", "--requirement"];
        run(Command::new(&python).args(pip).arg(&wanted).args(options))?;
        fs::copy(wanted, installed)?;
    }
    Ok(python)
}

/// Unoptimised, which builds several times sooner; these tools run for only a second or two.
fn cargo_install(shell: &Shell, line: &str, prefix: &Path) -> Result<()> {
    let mut command = shell.command(line);
    run(command
        .args(["--debug", "--force", "--root"])
        .arg(prefix)
        .env("CARGO_PROFILE_DEV_DEBUG", "false"))
}

fn from_conda(shell: &Shell, prefix: &Path, packages: &str, by_hand: &str) -> Result<()> {
    let Some(conda) =
        ["micromamba", "mamba", "conda"].into_iter().find(|one| shell.find(one).is_some())
    else {
        bail!("a tool could not be installed. Run this, then try again:\n\n    {by_hand}");
    };
    // What a failed attempt left would stop conda.
    let _ = fs::remove_dir_all(prefix);
    let line = format!(
        "{conda} create --yes --quiet --override-channels --channel conda-forge {packages} --prefix"
    );
    run(shell.command(&line).arg(prefix))
        .with_context(|| format!("run this, then try again: {by_hand}"))
}
