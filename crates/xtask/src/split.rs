//! Moves the code that the first view never runs into a second WebAssembly module.
//!
//! The first module imports that code from `later`, which `web/static/code.js` fetches on the first
//! call. So a wrong guess here costs a download, and never breaks the page. The second module
//! imports the first one's memory, tables and functions from `first`.

use std::collections::HashSet;

use anyhow::{Context, Result};
use walrus::ir::{Instr, InstrLocId, Visitor, dfs_in_order};
use walrus::passes::gc;
use walrus::{
    ElementItems, ExportItem, FunctionId, FunctionKind, GlobalKind, ImportKind, ImportedFunction,
    Module,
};

/// A function with one of these in its name can wait, and so can whatever only such functions call.
/// They are the other views, packing first, and the families and readers that no preset and no link
/// of plain lengths needs.
const LATER: &[&str] = &[
    "flopsheet_web::compare::",
    "flopsheet_web::worker::compare::",
    "flopsheet_web::utilization::",
    "flopsheet_web::worker::utilization::",
    "::set_measurement",
    "flopsheet_core::conventions::",
    "flopsheet_core::utilization::",
    "flopsheet_charts::scatter::",
    "flopsheet_charts::sweep::",
    "flopsheet_core::timings::",
    "report::batches::Batches::packed_first",
    "lengths::spread::",
    "model::dialects::megatron::translate",
    "model::dialects::params::translate",
    "model::families::bert::",
    "model::families::falcon::",
    "model::families::gpt::",
    "model::families::megatron::",
    "model::families::mimo::",
    "model::formats::flags::read",
    "model::formats::yaml::read",
    "lengths::formats::buckets::read_lines",
    "lengths::formats::flat::read",
    "lengths::formats::npy::",
    "lengths::formats::printed::read",
    "lengths::formats::records::Lines",
    "lengths::formats::summary::read_text",
];
/// The compiler merges equal functions under any one of their names, and only small ones are equal.
const LEAST_INSTRUCTIONS: u64 = 150;

/// The first module and the second.
pub(crate) fn split(whole: &[u8]) -> Result<[Vec<u8>; 2]> {
    let (mut first, mut later) = (Module::from_buffer(whole)?, Module::from_buffer(whole)?);
    let (eager, entries) = partition(&first);
    let name = |id: FunctionId| id.index().to_string();

    for id in later.exports.iter().map(|export| export.id()).collect::<Vec<_>>() {
        later.exports.delete(id);
    }
    later.start = None;
    for id in later.funcs.iter().map(|function| function.id()).collect::<Vec<_>>() {
        if entries.contains(&id.index()) {
            later.exports.add(&name(id), id);
        } else if eager.contains(&id.index()) {
            import(&mut later, id, "first", &name(id));
        }
    }
    import_state(&mut later);
    gc::run(&mut later);

    for needed in later.imports.iter() {
        let index = match needed.kind {
            ImportKind::Function(id) => id.index(),
            ImportKind::Table(id) => id.index(),
            ImportKind::Memory(id) => id.index(),
            ImportKind::Global(id) => id.index(),
            _ => continue,
        };
        let item: Option<ExportItem> = match needed.kind {
            ImportKind::Function(_) => first
                .funcs
                .iter()
                .map(|one| one.id())
                .find(|id| id.index() == index)
                .map(Into::into),
            ImportKind::Table(_) => first
                .tables
                .iter()
                .map(|one| one.id())
                .find(|id| id.index() == index)
                .map(Into::into),
            ImportKind::Memory(_) => first
                .memories
                .iter()
                .map(|one| one.id())
                .find(|id| id.index() == index)
                .map(Into::into),
            _ => first
                .globals
                .iter()
                .map(|one| one.id())
                .find(|id| id.index() == index)
                .map(Into::into),
        };
        first.exports.add(&needed.name, item.context("the two copies of the module differ")?);
    }
    for id in first.funcs.iter().map(|function| function.id()).collect::<Vec<_>>() {
        if entries.contains(&id.index()) {
            import(&mut first, id, "later", &name(id));
        }
    }
    gc::run(&mut first);
    Ok([first.emit_wasm(), later.emit_wasm()])
}

/// The functions that stay, and those of the rest that they call. Each goes by its place, which is
/// the same in both copies of the module.
fn partition(module: &Module) -> (HashSet<usize>, HashSet<usize>) {
    let exported = module.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(id) => Some(id),
        _ => None,
    });
    let pointed_at = module.elements.iter().flat_map(|segment| match &segment.items {
        ElementItems::Functions(ids) => ids.clone(),
        ElementItems::Expressions(..) => Vec::new(),
    });
    let imported = module.funcs.iter().filter(|one| matches!(one.kind, FunctionKind::Import(_)));
    let mut called = Called(
        exported
            .chain(pointed_at)
            .chain(imported.map(|one| one.id()))
            .chain(module.start)
            .collect(),
    );
    let (mut eager, mut entries) = (HashSet::new(), HashSet::new());
    while let Some(id) = called.0.pop() {
        let function = module.funcs.get(id);
        let can_wait =
            function.name.as_ref().is_some_and(|name| LATER.iter().any(|part| name.contains(part)));
        match &function.kind {
            FunctionKind::Local(code) if can_wait && code.size() >= LEAST_INSTRUCTIONS => {
                _ = entries.insert(id.index())
            }
            FunctionKind::Local(code) if eager.insert(id.index()) => {
                dfs_in_order(&mut called, code, code.entry_block())
            }
            _ => _ = eager.insert(id.index()),
        }
    }
    (eager, entries)
}

struct Called(Vec<FunctionId>);

impl Visitor<'_> for Called {
    fn visit_instr(&mut self, instruction: &Instr, _: &InstrLocId) {
        if let Instr::Call(call) = instruction {
            self.0.push(call.func);
        }
    }
}

fn import(module: &mut Module, id: FunctionId, from: &str, name: &str) {
    let function = module.funcs.get_mut(id);
    if let FunctionKind::Import(old) = &function.kind {
        module.imports.delete(old.import);
    }
    function.kind = FunctionKind::Import(ImportedFunction {
        import: module.imports.add(from, name, id),
        ty: function.ty(),
    });
}

/// The second module has no memory, table or global of its own, and nothing to put in them.
fn import_state(module: &mut Module) {
    for id in module.data.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        module.data.delete(id);
    }
    for id in module.elements.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        module.elements.delete(id);
    }
    for memory in module.memories.iter_mut() {
        memory.data_segments.clear();
        memory.import = Some(module.imports.add(
            "first",
            &format!("memory{}", memory.id().index()),
            memory.id(),
        ));
    }
    for table in module.tables.iter_mut() {
        table.elem_segments.clear();
        table.import =
            Some(module.imports.add("first", &format!("table{}", table.id().index()), table.id()));
    }
    for id in module.globals.iter().map(|global| global.id()).collect::<Vec<_>>() {
        module.globals.get_mut(id).kind =
            GlobalKind::Import(module.imports.add("first", &format!("global{}", id.index()), id));
    }
}
