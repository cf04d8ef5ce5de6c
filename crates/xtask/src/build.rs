//! Building the site.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::shell::{Shell, run};
use crate::split::split;
use crate::stamp::stamp;
use crate::tools::{self, WASM};

/// For all that the first view loads, gzipped.
const BUDGET_BYTES: usize = 700_000;
/// How the names of the two modules end.
const FIRST: &str = "_bg.wasm";
const LATER: &str = "_later.wasm";

pub(crate) fn site(shell: &mut Shell) -> Result<()> {
    tools::node_packages(shell)?;
    tools::wasm_target(shell)?;
    tools::trunk(shell)?;
    tools::wasm_bindgen(shell)?;
    run(shell.command("trunk build --offline").env_remove("NO_COLOR"))?;
    split_and_shrink(shell)?;
    shell.run("node crates/xtask/font.js")?;
    stamp(&site_files(shell)?)?;
    report_size(shell)
}

fn split_and_shrink(shell: &Shell) -> Result<()> {
    /// wasm-bindgen's own way to start takes no imports but its own.
    const INSTANTIATE: &str = "
export async function instantiate(module, later) {
    const instance = await WebAssembly.instantiate(module, { ...__wbg_get_imports(), later });
    return __wbg_finalize_init(instance, module);
}
";
    /// Ordering functions by name puts like ones together, which gzip rewards.
    const SHRINK: &str = "node node_modules/binaryen/bin/wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int \
        --enable-sign-ext --enable-reference-types --enable-multivalue --enable-mutable-globals \
        --low-memory-unused --reorder-functions-by-name --strip-debug --strip-producers";
    let files = site_files(shell)?;
    let stem = files
        .iter()
        .find_map(|file| file.to_str()?.strip_suffix(FIRST))
        .context("Trunk made no module")?;
    fs::write(format!("{stem}.js"), fs::read_to_string(format!("{stem}.js"))? + INSTANTIATE)?;
    let (whole, linked) =
        (fs::read(format!("{stem}{FIRST}"))?, fs::read(compiled(shell, "flopsheet-web"))?);
    for (module, ending) in split(&whole, &linked)?.into_iter().zip([FIRST, LATER]) {
        let file = format!("{stem}{ending}");
        fs::write(&file, module)?;
        run(shell.command(SHRINK).args([&file, "--output", &file]))?;
    }
    Ok(())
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
    Ok(compiled(shell, package))
}

fn compiled(shell: &Shell, package: &str) -> PathBuf {
    shell.target_dir().join(WASM).join(format!("web/{}.wasm", package.replace('-', "_")))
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
    let (later, first): (Vec<_>, Vec<_>) =
        sizes.into_iter().partition(|(_, name)| name.ends_with(LATER));
    let total: usize = first.iter().map(|(size, _)| size).sum();
    for (size, name) in
        first.iter().chain([&(total, "in all for the first view, gzipped".into())]).chain(&later)
    {
        println!("{:>8.1} kB  {name}", *size as f64 / 1000.0);
    }
    ensure!(
        total <= BUDGET_BYTES,
        "the first view is over its budget of {} kB",
        BUDGET_BYTES / 1000
    );
    Ok(())
}
