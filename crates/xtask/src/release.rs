//! The released commit, which the API and the page's speed are held against.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::shell::{Shell, run};

const COMMIT: &str = "486d6e753787d1408c667e1bfc734e3a4970b455";

/// Its hash, once it is known to be in this clone.
pub(crate) fn commit(shell: &Shell) -> Result<&'static str> {
    ensure!(
        shell.output(&format!("git cat-file -e {COMMIT}")).is_some(),
        "this clone lacks the released commit {}. If it is shallow, run this, then try again:\n\n    git fetch --unshallow",
        &COMMIT[..7]
    );
    Ok(COMMIT)
}

/// The folder of its site, which its own `cargo xtask build` builds once.
pub(crate) fn site(shell: &Shell) -> Result<PathBuf> {
    if let Some(folder) = env::var_os("FLOPSHEET_RELEASED_SITE").map(PathBuf::from) {
        ensure!(
            folder.join("index.html").is_file(),
            "FLOPSHEET_RELEASED_SITE names {}, which has no index.html",
            folder.display()
        );
        return Ok(folder);
    }
    let folder = shell.target_dir().join("released").join(COMMIT);
    let (source, site) = (folder.join("source"), folder.join("site"));
    if !site.exists() {
        let archive = format!("git archive {} --output", commit(shell)?);
        fs::create_dir_all(&source)?;
        run(shell.command(&archive).arg(folder.join("source.tar")))?;
        run(shell.command("tar -xf ../source.tar").current_dir(&source))?;
        run(shell
            .command("cargo xtask build")
            .current_dir(&source)
            .env_remove("CARGO_TARGET_DIR"))?;
        // Moved only when whole, so that an interrupted build is never taken for the site.
        fs::rename(source.join("dist"), &site)?;
        fs::remove_dir_all(source)?;
    }
    Ok(site)
}
