//! The released commit, which the API and the page's speed are held against.

use anyhow::{Result, ensure};

use crate::shell::Shell;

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
