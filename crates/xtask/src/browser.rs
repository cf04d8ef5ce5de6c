//! A Chromium for the tests to drive.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::shell::{Shell, run};

const NAMES: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

pub(crate) fn chromium(shell: &Shell) -> Result<PathBuf> {
    if let Some(found) = find(shell) {
        return Ok(found);
    }
    if shell.run("npx playwright install chromium --no-shell").is_err()
        && shell.output("id -u").as_deref() == Some("0")
    {
        shell.run("apt-get update")?;
        run(shell
            .command("apt-get install --yes chromium")
            .env("DEBIAN_FRONTEND", "noninteractive"))?;
    }
    find(shell).context(
        "no Chromium could be installed. Set CHROMIUM to the path of Chrome, or run this:\n\n    sudo apt-get install chromium",
    )
}

fn find(shell: &Shell) -> Option<PathBuf> {
    let playwrights =
        || shell.output("node --print require('@playwright/test').chromium.executablePath()");
    env::var_os("CHROMIUM")
        .map(PathBuf::from)
        .or_else(|| NAMES.into_iter().find_map(|name| shell.find(name)))
        .or_else(|| playwrights().map(PathBuf::from).filter(|path| path.exists()))
}
