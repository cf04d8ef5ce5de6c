//! The JavaScript package, ready for `npm pack`.

use std::fs;

use anyhow::Result;

use crate::build::compile;
use crate::shell::{Shell, run};
use crate::tools;

pub(crate) fn package(shell: &mut Shell) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::wasm_bindgen(shell)?;
    let module = compile(shell, "flopsheet-wasm")?;
    run(shell
        .command(
            "wasm-bindgen --target web --remove-name-section --out-dir pkg --out-name flopsheet",
        )
        .arg(module))?;
    for (from, to) in [
        ("crates/wasm/package/node.js", "node.js"),
        ("crates/wasm/package/package.json", "package.json"),
        ("crates/wasm/package/README.md", "README.md"),
        ("LICENSE-APACHE", "LICENSE-APACHE"),
        ("LICENSE-MIT", "LICENSE-MIT"),
    ] {
        let text = fs::read_to_string(shell.root.join(from))?;
        fs::write(
            shell.root.join("pkg").join(to),
            text.replace("\"VERSION\"", concat!('"', env!("CARGO_PKG_VERSION"), '"')),
        )?;
    }
    Ok(())
}
