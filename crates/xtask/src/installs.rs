//! The command and the Python package, installed as a user would and run outside the checkout.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::python::{self, Profile};
use crate::shell::{Shell, run};

/// The command's own crate comes last.
const CRATES: [&str; 6] = [
    "flopsheet-solver",
    "flopsheet-core",
    "flopsheet-datasets",
    "flopsheet-charts",
    "flopsheet-views",
    "flopsheet",
];
/// With a token costing 1, the busier rank has the 3,000 and one 1,000.
const JOB: (&str, &str, &str) = (
    "plan --cost 1,0 --lengths lengths.txt --capacity 4096 --ranks 2 --json",
    "3000\n1000\n1000\n1000\n",
    r#""step_cost":4000,"#,
);

/// Several times sooner than a release build.
pub(crate) const UNOPTIMISED: [&str; 4] = [
    "--config=profile.dev.debug=false",
    "--config=profile.dev.incremental=false",
    "--config=profile.dev.package.flopsheet-core.opt-level=0",
    "--config=profile.dev.package.flopsheet-solver.opt-level=0",
];

/// Where those builds keep their dependencies from one run to the next.
pub(crate) fn target_dir(shell: &Shell) -> PathBuf {
    shell.target_dir().join("installs")
}

pub(crate) fn check(shell: &Shell) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (git, packages) = (folder.path().join("git"), folder.path().join("packages"));
    let url = repository(shell, &git)?;
    with_pip(shell, &url, folder.path())?;
    // Cargo takes a git checkout never to change, and would keep the crates of an earlier run.
    let mut clean =
        shell.command(&format!("cargo clean --quiet --package {}", CRATES.join(" --package ")));
    run(clean.arg("--target-dir").arg(target_dir(shell)))?;
    let mut install = shell.command("cargo install flopsheet --locked --git");
    install.arg(&url);
    install_and_run(shell, install, &git)?;
    from_packages(shell, &packages)
}

/// Into a Python that has nothing else, since the package requires nothing.
fn with_pip(shell: &Shell, url: &str, folder: &Path) -> Result<()> {
    let (wheel, bare) = (python::wheel(shell, Profile::Quick)?, python::bare(shell)?);
    let from_git = format!("git+{url}#subdirectory={}", python::CRATE);
    for source in [wheel.into_os_string(), shell.root.join(python::CRATE).into(), from_git.into()] {
        run(python::pip(shell, "uninstall --yes flopsheet", Profile::Quick)?.arg("--quiet"))?;
        run(python::pip(shell, "install", Profile::Quick)?.arg(source))?;
        plans(&bare.with_file_name("flopsheet"), folder)?;
        run(Command::new(&bare)
            .arg(shell.root.join("crates/python/tests/installed.py"))
            .current_dir(folder))?;
    }
    Ok(())
}

/// Its URL. It is a copy of the working tree, so that work which is not committed is checked too.
fn repository(shell: &Shell, folder: &Path) -> Result<String> {
    let repository = folder.join("flopsheet");
    let files = shell
        .output("git -c core.quotePath=off ls-files --cached --others --exclude-standard")
        .context("this is no git checkout")?;
    for file in files.lines().filter(|file| shell.root.join(file).is_file()) {
        fs::create_dir_all(repository.join(file).parent().context("a file has no folder")?)?;
        fs::copy(shell.root.join(file), repository.join(file))?;
    }
    let as_anyone = "-c user.name=xtask -c user.email=xtask@localhost -c commit.gpgSign=false";
    for line in [
        "git init --quiet",
        "git add --all",
        &format!("git {as_anyone} commit --quiet --no-verify --message copy"),
    ] {
        run(shell.command(line).current_dir(&repository))?;
    }
    Ok(format!("file://{}", repository.display()))
}

/// Each packaged crate stands in for the registry's copy, as the next one would find it there.
fn from_packages(shell: &Shell, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    shell.run(&format!(
        "cargo package --quiet --locked --allow-dirty --no-verify --package {}",
        CRATES.join(" --package ")
    ))?;
    let mut install = shell.command("cargo install");
    for name in CRATES {
        let unpacked = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        run(shell
            .command("tar -xzf")
            .arg(shell.target_dir().join(format!("package/{unpacked}.crate")))
            .current_dir(folder))?;
        match name {
            "flopsheet" => install.arg("--path").arg(folder.join(unpacked)),
            _ => install
                .arg("--config")
                .arg(format!("patch.crates-io.{name}.path='{}'", folder.join(unpacked).display())),
        };
    }
    install_and_run(shell, install, folder)
}

fn install_and_run(shell: &Shell, mut install: Command, folder: &Path) -> Result<()> {
    install.args(["--quiet", "--debug"]).args(UNOPTIMISED).arg("--root").arg(folder);
    run(install.arg("--target-dir").arg(target_dir(shell)).current_dir(folder))?;
    plans(&folder.join(format!("bin/flopsheet{EXE_SUFFIX}")), folder)
}

fn plans(command: &Path, folder: &Path) -> Result<()> {
    let (arguments, lengths, expected) = JOB;
    fs::write(folder.join("lengths.txt"), lengths)?;
    let output = Command::new(command).args(arguments.split(' ')).current_dir(folder).output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(
        printed.contains(expected),
        "the installed command printed {printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
