//! Building the site and the JavaScript API.

use std::fs;

use anyhow::{Result, ensure};

use crate::shell::{Shell, run};
use crate::tools::{self, WASM};

/// For all that the first view loads, gzipped.
const BUDGET_BYTES: usize = 700_000;

pub(crate) fn site(shell: &mut Shell) -> Result<()> {
    tools::node_packages(shell)?;
    tools::wasm_target(shell)?;
    tools::trunk(shell)?;
    tools::wasm_bindgen(shell)?;
    // Compiled first, so that a failure of Trunk's means a missing tool and not a mistake in the code.
    compile(shell, "flopsheet-web")?;
    let has_wasm_opt = tools::has_wasm_opt(shell);
    let trunk = |line| run(shell.command(line).env_remove("NO_COLOR"));
    if has_wasm_opt || trunk("trunk build").is_err() {
        if !has_wasm_opt {
            tools::wasm_opt(shell)?;
        }
        trunk("trunk build --offline")?;
    }
    report_size(shell)
}

pub(crate) fn package(shell: &mut Shell) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::wasm_bindgen(shell)?;
    compile(shell, "flopsheet-wasm")?;
    let module = shell.target_dir().join(WASM).join("web/flopsheet_wasm.wasm");
    run(shell.command("wasm-bindgen --target web --out-dir pkg --out-name flopsheet").arg(module))?;
    Ok(fs::write(
        shell.root.join("pkg/package.json"),
        "{\"type\": \"module\", \"main\": \"flopsheet.js\"}\n",
    )?)
}

fn compile(shell: &Shell, package: &str) -> Result<()> {
    shell.run(&format!("cargo build --locked --profile web --target {WASM} --package {package}"))
}

fn report_size(shell: &Shell) -> Result<()> {
    /// What gzip puts around a deflate stream.
    const FRAME_BYTES: usize = 18;
    let mut sizes = Vec::new();
    for entry in fs::read_dir(shell.root.join("dist"))? {
        let path = entry?.path();
        if path.is_file() {
            let gzipped =
                miniz_oxide::deflate::compress_to_vec(&fs::read(&path)?, 6).len() + FRAME_BYTES;
            sizes.push((
                gzipped,
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ));
        }
    }
    sizes.sort_by(|one, other| other.cmp(one));
    let total: usize = sizes.iter().map(|(size, _)| size).sum();
    for (size, name) in sizes.iter().chain([&(total, "in all, gzipped, in dist/".into())]) {
        println!("{:>8.1} kB  {name}", *size as f64 / 1000.0);
    }
    ensure!(total <= BUDGET_BYTES, "the site is over its budget of {} kB", BUDGET_BYTES / 1000);
    Ok(())
}
