//! Which functions and data the first view can reach.

use std::collections::{HashMap, HashSet};

use walrus::ir::{Instr, InstrLocId, Visitor, dfs_in_order};
use walrus::{ExportItem, FunctionId, FunctionKind, Module};

use super::references::{Item, References};

/// A function with one of these in its name can wait, and so can whatever only such functions call.
/// They are the other views, exports, packing first, the rarer families, and the readers that no link
/// of plain lengths needs.
const LATER: &[&str] = &[
    "flopsheet_web::compare::",
    "flopsheet_web::worker::compare::",
    "flopsheet_web::utilization::",
    "flopsheet_web::worker::utilization::",
    "flopsheet_web::page::later_parts",
    "flopsheet_web::widgets::data::tables",
    "flopsheet_web::worker::exports::contents",
    "flopsheet_web::rl::",
    "flopsheet_web::worker::rl::",
    "flopsheet_web::worker::review::",
    "flopsheet_web::lessons::",
    "flopsheet_web::worker::lesson::",
    "::set_measurement",
    "::set_rl_step",
    "flopsheet_core::review::",
    "scenario::stored::rl::",
    "flopsheet_core::conventions::",
    "flopsheet_core::utilization::",
    "flopsheet_charts::scatter::",
    "flopsheet_charts::sweep::",
    "flopsheet_core::timings::fit::",
    "flopsheet_core::timings::reading::",
    "flopsheet_core::timings::Timings::",
    "report::batches::Batches::packed_first",
    "lengths::spread::",
    "model::dialects::megatron::translate",
    "model::dialects::params::translate",
    "model::families::bert::",
    "model::families::deepseek::",
    "model::families::falcon::",
    "model::families::gemma::",
    "model::families::gemma4::",
    "model::families::gpt::",
    "model::families::gpt_oss::",
    "model::families::llama4::",
    "model::families::megatron::",
    "model::families::mimo::",
    "model::families::nemotron::",
    "model::families::olmo::",
    "model::families::qwen_hybrid::",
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

/// Functions go by their places, which are the same in every copy of the module.
#[derive(Default)]
pub(super) struct Partition {
    pub(super) eager: HashSet<usize>,
    /// The functions that can wait, and that the eager ones call or point at.
    pub(super) entries: HashSet<usize>,
    /// For each address, whether its byte can wait.
    late_bytes: Vec<bool>,
}

impl Partition {
    pub(super) fn new(module: &Module, references: &References) -> Self {
        let mut named: HashMap<Item, Vec<FunctionId>> = HashMap::new();
        for function in module.funcs.iter() {
            named.entry(item(module, function.id())).or_default().push(function.id());
        }
        // Whatever wasm-bindgen added or renamed cannot be traced, and so has to stay.
        let is_function = |item: &&Item| matches!(item, Item::Function(_));
        let mut held: Vec<&Item> = references
            .keys()
            .filter(is_function)
            .filter(|one| !named.contains_key(one))
            .flat_map(|one| &references[one])
            .collect();
        let exported = module.exports.iter().filter_map(|export| match export.item {
            ExportItem::Function(id) => Some(id),
            _ => None,
        });
        let untraced =
            named.iter().filter(|(one, _)| !references.contains_key(one)).flat_map(|(_, ids)| ids);
        let mut called = Called(exported.chain(untraced.copied()).chain(module.start).collect());

        let (mut partition, mut reached) = (Self::default(), HashSet::new());
        while !(called.0.is_empty() && held.is_empty()) {
            while let Some(id) = called.0.pop() {
                if partition.keeps(module, id, &mut called) {
                    held.extend(references.get(&item(module, id)).into_iter().flatten());
                }
            }
            while let Some(one) = held.pop() {
                match one {
                    Item::Function(_) => called.0.extend(named.get(one).into_iter().flatten()),
                    Item::Data(_) if reached.insert(one) => held.extend(&references[one]),
                    Item::Data(_) => {}
                }
            }
        }
        // Equal constants share their bytes, so those that are reached have the last word.
        for (one, is_late) in references
            .keys()
            .map(|one| (one, true))
            .chain(reached.into_iter().map(|one| (one, false)))
        {
            if let Item::Data(addresses) = one {
                let bytes = &mut partition.late_bytes;
                bytes.resize(bytes.len().max(addresses.end), false);
                bytes[addresses.clone()].fill(is_late);
            }
        }
        partition
    }

    pub(super) fn is_late_byte(&self, address: usize) -> bool {
        self.late_bytes.get(address) == Some(&true)
    }

    pub(super) fn is_late_function(&self, id: FunctionId) -> bool {
        !self.eager.contains(&id.index()) && !self.entries.contains(&id.index())
    }

    /// Whether this is news of a function that stays, whose calls are then added to `called`.
    fn keeps(&mut self, module: &Module, id: FunctionId, called: &mut Called) -> bool {
        let function = module.funcs.get(id);
        let can_wait =
            function.name.as_ref().is_some_and(|name| LATER.iter().any(|part| name.contains(part)));
        match &function.kind {
            FunctionKind::Local(code) if can_wait && code.size() >= LEAST_INSTRUCTIONS => {
                _ = self.entries.insert(id.index())
            }
            FunctionKind::Local(code) if self.eager.insert(id.index()) => {
                dfs_in_order(called, code, code.entry_block());
                return true;
            }
            _ => _ = self.eager.insert(id.index()),
        }
        false
    }
}

fn item(module: &Module, id: FunctionId) -> Item {
    Item::Function(module.funcs.get(id).name.clone().unwrap_or_default())
}

struct Called(Vec<FunctionId>);

impl Visitor<'_> for Called {
    fn visit_instr(&mut self, instruction: &Instr, _: &InstrLocId) {
        if let Instr::Call(call) = instruction {
            self.0.push(call.func);
        }
    }
}
