//! Building the site.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{Shell, run};
use crate::stamp::stamp;
use crate::tools::{self, WASM};

pub(crate) fn site(shell: &mut Shell) -> Result<()> {
    tools::node_packages(shell)?;
    tools::wasm_target(shell)?;
    tools::trunk(shell)?;
    tools::wasm_bindgen(shell)?;
    run(shell.command("trunk build --offline").env_remove("NO_COLOR"))?;
    shrink(shell)?;
    let minify = "npx esbuild --minify --log-level=warning";
    shell.run(&format!(
        "{minify} web/style/index.css --bundle --external:*.woff2 --outfile=dist/style.css"
    ))?;
    shell.run(&format!("{minify} dist/flopsheet-web.js --allow-overwrite --outdir=dist"))?;
    let bind = "wasm-bindgen --target web --no-typescript --remove-name-section --out-dir dist --out-name datasets";
    run(shell.command(bind).arg(compile(shell, "flopsheet-datasets-wasm")?))?;
    shell.run("node crates/xtask/font.js")?;
    stamp(&site_files(shell)?)?;
    report_size(shell)
}

fn shrink(shell: &Shell) -> Result<()> {
    /// Ordering functions by name puts like ones together, which gzip rewards. Inlining a function
    /// into its only caller would part it from its like.
    const SHRINK: &str = "node node_modules/binaryen/bin/wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int \
        --enable-sign-ext --enable-reference-types --enable-multivalue --enable-mutable-globals \
        --low-memory-unused --one-caller-inline-max-function-size 0 \
        --reorder-functions-by-name --strip-debug --strip-producers";
    const MODULE: &str = "dist/flopsheet-web_bg.wasm";
    run(shell.command(SHRINK).args([MODULE, "--output", MODULE]))
}

fn site_files(shell: &Shell) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(shell.root.join("dist"))?.map(|entry| Ok(entry?.path()));
    let mut files: Vec<_> = entries.collect::<Result<_>>()?;
    files.retain(|path| path.is_file());
    files.sort();
    Ok(files)
}

/// Returns the module.
pub(crate) fn compile(shell: &Shell, package: &str) -> Result<PathBuf> {
    shell.run(&format!(
        "cargo build --locked --profile web --target {WASM} --lib --package {package}"
    ))?;
    Ok(shell.target_dir().join(WASM).join(format!("web/{}.wasm", package.replace('-', "_"))))
}

fn report_size(shell: &Shell) -> Result<()> {
    /// What gzip puts around a deflate stream.
    const FRAME_BYTES: usize = 18;
    let mut sizes = Vec::new();
    for path in site_files(shell)? {
        let gzipped =
            miniz_oxide::deflate::compress_to_vec(&fs::read(&path)?, 6).len() + FRAME_BYTES;
        sizes.push((gzipped, path.file_name().unwrap_or_default().to_string_lossy().into_owned()));
    }
    sizes.sort_by(|one, other| other.cmp(one));
    let total: usize = sizes.iter().map(|(size, _)| size).sum();
    for (size, name) in sizes.iter().chain([&(total, "in all, gzipped".into())]) {
        println!("{:>8.1} kB  {name}", *size as f64 / 1000.0);
    }
    Ok(())
}
