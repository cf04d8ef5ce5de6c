//! The Python package: its wheel, and running it beside PyTorch.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Shell, run};
use crate::{installs, tools};

pub(crate) const CRATE: &str = "crates/python";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Profile {
    /// Quick to build, and slow to run.
    Quick,
    /// As users build it.
    Release,
}

pub(crate) fn test(shell: &Shell, command: &Path) -> Result<()> {
    let mut tests = beside_torch(shell, Profile::Quick)?;
    run(tests
        .args([
            "-m",
            "pytest",
            "--config-file",
            "crates/python/pyproject.toml",
            "crates/python/tests",
        ])
        .env("FLOPSHEET_COMMAND", command))
}

/// A Python that imports PyTorch and the package as it is now.
pub(crate) fn beside_torch(shell: &Shell, profile: Profile) -> Result<Command> {
    // Apart from the tools, which other checkouts share.
    let package = shell.target_dir().join("python/package");
    let _ = fs::remove_dir_all(&package);
    run(pip(shell, "install --target", profile)?.arg(&package).arg(wheel(shell, profile)?))?;
    let mut python = Command::new(with_torch(shell)?);
    // Without bytecode, every process takes a quarter of a minute to import PyTorch.
    python
        .env("PYTHONPATH", package)
        .env_remove("PYTHONDONTWRITEBYTECODE")
        .current_dir(&shell.root);
    Ok(python)
}

pub(crate) fn with_torch(shell: &Shell) -> Result<PathBuf> {
    tools::python(shell, "torch", "crates/python/tests/requirements.txt", &[])
}

pub(crate) fn wheel(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    let folder = shell.target_dir().join("python/wheel");
    let _ = fs::remove_dir_all(&folder);
    run(pip(shell, "wheel --wheel-dir", profile)?.arg(&folder).arg(shell.root.join(CRATE)))?;
    Ok(fs::read_dir(folder)?.next().context("pip made no wheel")??.path())
}

/// A Python with only pip. All builds use this one, since PyO3 is compiled again for another.
pub(crate) fn bare(shell: &Shell) -> Result<PathBuf> {
    let folder = shell.target_dir().join("python/bare");
    if !folder.join("bin/pip").exists() {
        run(shell.command("python3 -m venv").arg(&folder))?;
    }
    Ok(folder.join("bin/python"))
}

pub(crate) fn pip(shell: &Shell, line: &str, profile: Profile) -> Result<Command> {
    let mut pip = shell.program(&bare(shell)?);
    pip.args(["-m", "pip", "--quiet", "--no-cache-dir"]).args(line.split(' '));
    if profile == Profile::Quick {
        pip.env(
            "MATURIN_PEP517_ARGS",
            format!("--profile dev {}", installs::UNOPTIMISED.join(" ")),
        );
        pip.env("CARGO_TARGET_DIR", installs::target_dir(shell));
    }
    Ok(pip)
}
