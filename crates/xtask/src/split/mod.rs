//! Moves the code and the data that the first view never needs into a second WebAssembly module.
//!
//! The first module imports that code from `later`, which `web/static/code.js` fetches on the first
//! call. So a wrong guess at what can wait costs a download, and never breaks the page. The second
//! module imports the first one's memory, tables and functions from `first`, and fills in the gaps
//! in that memory and those tables as it starts.

mod partition;
mod references;

use anyhow::{Context, Result, bail};
use walrus::ir::Value;
use walrus::passes::gc;
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExportItem, FunctionId, FunctionKind,
    GlobalKind, ImportKind, ImportedFunction, Module,
};

use self::partition::Partition;

/// The first module and the second. `linked` is what wasm-bindgen made `whole` from.
pub(crate) fn split(whole: &[u8], linked: &[u8]) -> Result<[Vec<u8>; 2]> {
    let (mut first, mut later) = (Module::from_buffer(whole)?, Module::from_buffer(whole)?);
    let partition = Partition::new(&first, &references::read(linked)?);
    for (module, is_later) in [(&mut first, false), (&mut later, true)] {
        keep_data(module, |address| partition.is_late_byte(address) == is_later)?;
        keep_elements(module, |id| partition.is_late_function(id) == is_later)?;
        for name in ["linking", "reloc.CODE", "reloc.DATA"] {
            module.customs.remove_raw(name);
        }
    }

    for id in later.exports.iter().map(|export| export.id()).collect::<Vec<_>>() {
        later.exports.delete(id);
    }
    later.start = None;
    for id in functions(&later) {
        if partition.entries.contains(&id.index()) {
            later.exports.add(&id.index().to_string(), id);
        } else if partition.eager.contains(&id.index()) {
            import(&mut later, id, "first");
        }
    }
    import_state(&mut later);
    gc::run(&mut later);

    for needed in later.imports.iter() {
        let item = same_in(&first, &needed.kind).context("the two copies of the module differ")?;
        first.exports.add(&needed.name, item);
    }
    for id in functions(&first).into_iter().filter(|id| partition.entries.contains(&id.index())) {
        import(&mut first, id, "later");
    }
    gc::run(&mut first);
    Ok([first.emit_wasm(), later.emit_wasm()])
}

fn functions(module: &Module) -> Vec<FunctionId> {
    module.funcs.iter().map(|function| function.id()).collect()
}

/// The item of `module` that has the same place as one that its copy imports.
fn same_in(module: &Module, import: &ImportKind) -> Option<ExportItem> {
    Some(match import {
        ImportKind::Function(id) => {
            module.funcs.iter().find(|one| one.id().index() == id.index())?.id().into()
        }
        ImportKind::Table(id) => module.tables.iter().nth(id.index())?.id().into(),
        ImportKind::Memory(id) => module.memories.iter().nth(id.index())?.id().into(),
        ImportKind::Global(id) => module.globals.iter().nth(id.index())?.id().into(),
        _ => return None,
    })
}

fn keep_data(module: &mut Module, keeps: impl Fn(usize) -> bool) -> Result<()> {
    for id in module.data.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        let segment = module.data.get(id);
        let DataKind::Active { memory, offset: ConstExpr::Value(Value::I32(start)) } = segment.kind
        else {
            bail!("a segment of data has no fixed address")
        };
        let kept = runs(start, &segment.value, |address, _| keeps(address));
        module.data.delete(id);
        module.memories.get_mut(memory).data_segments.remove(&id);
        for (offset, bytes) in kept {
            let id = module.data.add(DataKind::Active { memory, offset }, bytes);
            module.memories.get_mut(memory).data_segments.insert(id);
        }
    }
    Ok(())
}

fn keep_elements(module: &mut Module, keeps: impl Fn(FunctionId) -> bool) -> Result<()> {
    for id in module.elements.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        let segment = module.elements.get(id);
        let (
            &ElementKind::Active { table, offset: ConstExpr::Value(Value::I32(start)) },
            ElementItems::Functions(ids),
        ) = (&segment.kind, &segment.items)
        else {
            bail!("a segment of the table has no fixed place")
        };
        let kept = runs(start, ids, |_, id| keeps(id));
        module.elements.delete(id);
        module.tables.get_mut(table).elem_segments.remove(&id);
        for (offset, ids) in kept {
            let id = module
                .elements
                .add(ElementKind::Active { table, offset }, ElementItems::Functions(ids));
            module.tables.get_mut(table).elem_segments.insert(id);
        }
    }
    Ok(())
}

/// The unbroken runs of the items that are kept, each with its offset. The first item is at `start`.
fn runs<T: Copy>(
    start: i32,
    items: &[T],
    keeps: impl Fn(usize, T) -> bool,
) -> Vec<(ConstExpr, Vec<T>)> {
    let kept: Vec<(i32, T)> = (start..)
        .zip(items.iter().copied())
        .filter(|&(at, item)| keeps(at as usize, item))
        .collect();
    let run = |run: &[(i32, T)]| {
        (ConstExpr::Value(Value::I32(run[0].0)), run.iter().map(|&(_, item)| item).collect())
    };
    kept.chunk_by(|one, next| one.0 + 1 == next.0).map(run).collect()
}

fn import(module: &mut Module, id: FunctionId, from: &str) {
    let function = module.funcs.get_mut(id);
    if let FunctionKind::Import(old) = &function.kind {
        module.imports.delete(old.import);
    }
    function.kind = FunctionKind::Import(ImportedFunction {
        import: module.imports.add(from, &id.index().to_string(), id),
        ty: function.ty(),
    });
}

/// The second module has no memory, table or global of its own.
fn import_state(module: &mut Module) {
    for memory in module.memories.iter_mut() {
        memory.import = Some(module.imports.add(
            "first",
            &format!("memory{}", memory.id().index()),
            memory.id(),
        ));
    }
    for table in module.tables.iter_mut() {
        table.import =
            Some(module.imports.add("first", &format!("table{}", table.id().index()), table.id()));
    }
    for id in module.globals.iter().map(|global| global.id()).collect::<Vec<_>>() {
        module.globals.get_mut(id).kind =
            GlobalKind::Import(module.imports.add("first", &format!("global{}", id.index()), id));
    }
}
