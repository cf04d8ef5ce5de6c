//! Running programs from the repository's root, with the installed tools on the `PATH`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

#[derive(Clone)]
pub(crate) struct Shell {
    pub(crate) root: PathBuf,
    /// Outside the checkout, so that a fresh clone finds the tools already there.
    pub(crate) cache: PathBuf,
    path: Vec<PathBuf>,
}

impl Shell {
    pub(crate) fn new() -> Result<Self> {
        let manifest =
            PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?);
        let root = manifest.ancestors().nth(2).context("xtask is not in crates/")?.to_owned();
        let caches = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".cache")));
        let cache = env::var_os("FLOPSHEET_TOOLS")
            .map(PathBuf::from)
            .or(caches.map(|all| all.join("flopsheet")));
        let cache =
            cache.context("there is no home folder: set FLOPSHEET_TOOLS to a folder for tools")?;
        Ok(Self {
            root,
            cache,
            path: env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        })
    }

    pub(crate) fn target_dir(&self) -> PathBuf {
        self.root.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
    }

    /// Puts the programs installed under `prefix` first on the `PATH`, whether or not any are yet.
    pub(crate) fn prefer(&mut self, prefix: &Path) {
        if !self.path.contains(&prefix.join("bin")) {
            self.path.insert(0, prefix.join("bin"));
        }
    }

    pub(crate) fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(self.path()), &self.root).ok()
    }

    /// `line` is split at spaces; add any argument that may hold one afterwards.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap_or_default();
        let mut command = self.program(&self.find(program).unwrap_or_else(|| program.into()));
        command.args(words);
        command
    }

    pub(crate) fn program(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        // Cargo tells its children which cargo it is, but the PATH may now lead to another.
        command.current_dir(&self.root).env("PATH", self.path()).env_remove("CARGO");
        command
    }

    pub(crate) fn run(&self, line: &str) -> Result<()> {
        run(&mut self.command(line))
    }

    /// What the program prints, if it succeeds.
    pub(crate) fn output(&self, line: &str) -> Option<String> {
        let output = self.command(line).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn path(&self) -> OsString {
        env::join_paths(&self.path).unwrap_or_default()
    }
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words: Vec<_> = [program]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    let line = words.join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed");
    Ok(())
}
