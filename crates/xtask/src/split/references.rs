//! What the linker knows and the code does not show: which numbers are the addresses of data or of
//! functions. It is read from the module as it was before wasm-bindgen, which moves no data.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{
    DataKind, KnownCustom, Linking, Name, Operator, Parser, Payload, RelocationEntry,
    RelocationType, SymbolInfo, TypeRef,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Function(String),
    /// Its addresses.
    Data(Range<usize>),
}

/// Each function and each piece of data, with those whose addresses it holds.
pub(super) type References = HashMap<Item, Vec<Item>>;

/// Places are offsets into their section, as the relocations' are.
#[derive(Default)]
struct Linked<'a> {
    imported_functions: u32,
    bodies: Vec<Range<usize>>,
    /// Each data segment's address and place.
    segments: Vec<(usize, usize)>,
    names: HashMap<u32, String>,
    symbols: Vec<SymbolInfo<'a>>,
    in_code: Vec<RelocationEntry>,
    in_data: Vec<RelocationEntry>,
}

pub(super) fn read(module: &[u8]) -> Result<References> {
    let linked = Linked::read(module)?;
    ensure!(!linked.in_code.is_empty(), "the linker kept no relocations: see web/build.rs");
    let mut references = References::new();
    for (body, index) in linked.bodies.iter().zip(linked.imported_functions..) {
        let function = linked.function(index).context("a function has no name")?;
        references.entry(function).or_default().extend(linked.held(&linked.in_code, body));
    }
    for symbol in &linked.symbols {
        if let Some([addresses, place]) = linked.data(symbol) {
            references.insert(Item::Data(addresses), linked.held(&linked.in_data, &place));
        }
    }
    Ok(references)
}

impl<'a> Linked<'a> {
    fn read(module: &'a [u8]) -> Result<Self> {
        let (mut linked, mut code_start) = (Self::default(), 0);
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        linked.imported_functions +=
                            u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionStart { range, .. } => code_start = range.start,
                Payload::CodeSectionEntry(body) => linked
                    .bodies
                    .push(body.range().start - code_start..body.range().end - code_start),
                Payload::DataSection(segments) => {
                    let start = segments.range().start;
                    for segment in segments {
                        let segment = segment?;
                        let DataKind::Active { offset_expr, .. } = segment.kind else {
                            bail!("a segment is passive")
                        };
                        let Operator::I32Const { value } =
                            offset_expr.get_operators_reader().read()?
                        else {
                            bail!("a segment has no fixed address")
                        };
                        linked
                            .segments
                            .push((value as usize, segment.range.end - segment.data.len() - start));
                    }
                }
                Payload::CustomSection(section) => {
                    linked.read_custom(section.name(), section.as_known())?
                }
                _ => {}
            }
        }
        linked.in_code.sort_by_key(|entry| entry.offset);
        linked.in_data.sort_by_key(|entry| entry.offset);
        Ok(linked)
    }

    fn read_custom(&mut self, name: &str, section: KnownCustom<'a>) -> Result<()> {
        match section {
            KnownCustom::Reloc(all) if name == "reloc.CODE" => {
                self.in_code = all.entries().into_iter().collect::<Result<_, _>>()?
            }
            KnownCustom::Reloc(all) if name == "reloc.DATA" => {
                self.in_data = all.entries().into_iter().collect::<Result<_, _>>()?
            }
            KnownCustom::Linking(parts) => {
                for part in parts {
                    if let Linking::SymbolTable(symbols) = part? {
                        self.symbols = symbols.into_iter().collect::<Result<_, _>>()?;
                    }
                }
            }
            KnownCustom::Name(parts) => {
                for part in parts {
                    if let Name::Function(names) = part? {
                        for naming in names {
                            let naming = naming?;
                            self.names.insert(
                                naming.index,
                                rustc_demangle::demangle(naming.name).to_string(),
                            );
                        }
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn function(&self, index: u32) -> Option<Item> {
        self.names.get(&index).cloned().map(Item::Function)
    }

    /// Its addresses and its place. Data that starts as zeros has no segment.
    fn data(&self, symbol: &SymbolInfo) -> Option<[Range<usize>; 2]> {
        let SymbolInfo::Data { symbol: Some(data), .. } = symbol else { return None };
        let &(address, place) = self.segments.get(data.index as usize)?;
        let (offset, size) = (data.offset as usize, data.size as usize);
        Some([address, place].map(|start| start + offset..start + offset + size))
    }

    /// All that has its address written within `place`.
    fn held(&self, relocations: &[RelocationEntry], place: &Range<usize>) -> Vec<Item> {
        let first = relocations.partition_point(|entry| (entry.offset as usize) < place.start);
        let within =
            relocations[first..].iter().take_while(|entry| (entry.offset as usize) < place.end);
        let item =
            |entry: &RelocationEntry| match (entry.ty, self.symbols.get(entry.index as usize)?) {
                // A type's index is no symbol's, and a call can be seen in the code.
                (RelocationType::TypeIndexLeb | RelocationType::FunctionIndexLeb, _) => None,
                (_, SymbolInfo::Func { index, .. }) => self.function(*index),
                (_, symbol) => self.data(symbol).map(|[addresses, _]| Item::Data(addresses)),
            };
        within.filter_map(item).collect()
    }
}
