//! Reads what the linker wrote as a graph of what refers to what.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{
    BinaryReader, DataKind, ExternalKind, KnownCustom, Linking, Parser, Payload, RelocationEntry,
    RelocationType, SymbolFlags, SymbolInfo, TypeRef,
};

use super::calls::{calls_in, offset, slots_in};
use super::{holds, merged, panics};

const GATE_PREFIX: &str = "FLOPTLE_PART_";

/// Any other segment may be walked from end to end, as a list of constructors is.
const PLAIN_SEGMENTS: [&str; 2] = [".rodata", ".data"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Function(u32),
    Slot(u32),
    /// A symbol's data, by its place in the symbol table.
    Data(u32),
}

pub(super) struct Symbol {
    /// Symbols can overlap, since the linker lets a string share the end of another.
    pub(super) bytes: Range<u32>,
    /// The part that it is a gate of.
    pub(super) part: Option<String>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) roots: Vec<Node>,
    /// What each function calls or takes the address of.
    functions: Vec<Vec<Node>>,
    /// The function in each slot.
    pub(super) slots: BTreeMap<u32, u32>,
    /// Those that can be left out.
    pub(super) symbols: BTreeMap<u32, Symbol>,
    /// What the data points to, by the pointer's address.
    pointers: BTreeMap<u32, Node>,
    /// Bytes to write at places in the file, for it to be as this describes.
    pub(super) patches: Vec<(usize, Vec<u8>)>,
}

/// A stretch of the file, and what it is.
struct Span {
    in_file: Range<usize>,
    /// A function's number, or the address of a segment of data.
    place: u32,
}

/// The sections that a [`Graph`] is made from.
#[derive(Default)]
struct Sections<'a> {
    bodies: Vec<Span>,
    segments: Vec<Span>,
    segment_names: Vec<&'a str>,
    symbols: Vec<SymbolInfo<'a>>,
    /// Each with its place in the file.
    relocations: Vec<(usize, RelocationEntry)>,
}

impl Graph {
    pub(super) fn read(wasm: &[u8]) -> Result<Self> {
        let mut graph = Self::default();
        let sections = graph.read_sections(wasm)?;
        ensure!(!sections.symbols.is_empty(), "the module was linked without --emit-relocs");
        graph.add_symbols(&sections);
        graph.add_relocations(wasm, &sections)?;
        graph.keep_unexplained();
        Ok(graph)
    }

    pub(super) fn edges(&self, node: Node) -> Vec<Node> {
        match node {
            Node::Function(number) => self.functions[number as usize].clone(),
            Node::Slot(slot) => Vec::from_iter(self.slots.get(&slot).copied().map(Node::Function)),
            Node::Data(symbol) => {
                let bytes = self.symbols[&symbol].bytes.clone();
                self.pointers.range(bytes).map(|pointer| *pointer.1).collect()
            }
        }
    }

    /// The bytes that belong to some symbol.
    pub(super) fn named_bytes(&self) -> Vec<Range<u32>> {
        merged(self.symbols.values().map(|symbol| symbol.bytes.clone()).collect())
    }

    /// Calls are read from the code, since the functions that the linker makes have no relocations.
    fn read_sections<'a>(&mut self, wasm: &'a [u8]) -> Result<Sections<'a>> {
        let (mut found, mut starts) = (Sections::default(), Vec::new());
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload?;
            starts.extend(payload.as_section().map(|(_, range)| range.start));
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        if let TypeRef::Func(_) = import?.ty {
                            self.functions.push(Vec::new());
                        }
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        if export.kind == ExternalKind::Func {
                            self.roots.push(Node::Function(export.index));
                        }
                    }
                }
                Payload::StartSection { func, .. } => self.roots.push(Node::Function(func)),
                Payload::ElementSection(elements) => {
                    for element in elements {
                        self.slots.extend(slots_in(element?)?);
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    let place = self.functions.len() as u32;
                    found.bodies.push(Span { in_file: body.range(), place });
                    let calls = calls_in(&body)?.into_iter();
                    self.functions.push(calls.map(|call| Node::Function(call.callee)).collect());
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        let DataKind::Active { offset_expr, .. } = &segment.kind else {
                            bail!("a segment of data is passive");
                        };
                        let in_file = segment.range.end - segment.data.len()..segment.range.end;
                        found.segments.push(Span { in_file, place: offset(offset_expr)? });
                    }
                }
                Payload::CustomSection(section) => found.add(section.as_known(), &starts)?,
                _ => {}
            }
        }
        Ok(found)
    }

    fn add_symbols(&mut self, sections: &Sections) {
        for (number, info) in (0..).zip(&sections.symbols) {
            let SymbolInfo::Data { flags, name, symbol: Some(own) } = info else { continue };
            // A segment that is all zeros is not in the file.
            let Some(segment) = sections.segments.get(own.index as usize) else { continue };
            let segment_name = sections.segment_names.get(own.index as usize);
            if flags.contains(SymbolFlags::ABSOLUTE)
                || !segment_name.is_some_and(|name| PLAIN_SEGMENTS.contains(name))
            {
                continue;
            }
            if flags.intersects(SymbolFlags::EXPORTED | SymbolFlags::NO_STRIP) {
                self.roots.push(Node::Data(number));
            }
            let start = segment.place + own.offset;
            let symbol = Symbol { bytes: start..start + own.size, part: part_of_gate(name) };
            self.symbols.insert(number, symbol);
        }
    }

    fn add_relocations(&mut self, wasm: &[u8], sections: &Sections) -> Result<()> {
        let stand_ins = self.fold_panics(wasm, sections);
        for &(at, relocation) in &sections.relocations {
            let within = |spans: &'_ [Span]| {
                let span = spans.get(spans.partition_point(|span| span.in_file.end <= at))?;
                Some((span.place, at.checked_sub(span.in_file.start)? as u32))
            };
            let (body, segment) = (within(&sections.bodies), within(&sections.segments));
            // The rest are in debugging information.
            if body.is_none() && segment.is_none() {
                continue;
            }
            let Some(mut target) = self.target(&wasm[at..], relocation)? else { continue };
            if let (Node::Data(symbol), RelocationType::MemoryAddrSleb, 0) =
                (target, relocation.ty, relocation.addend)
                && let Some(&stand_in) = stand_ins.get(&symbol)
            {
                self.patches.push((at, panics::padded(self.symbols[&stand_in].bytes.start)));
                target = Node::Data(stand_in);
            }
            if let Some((function, _)) = body {
                self.functions[function as usize].push(target);
            } else if let Some((start, offset)) = segment {
                self.pointers.insert(start + offset, target);
            }
        }
        Ok(())
    }

    /// Gives the symbol that stands in for each place of a panic, and takes the line from those.
    fn fold_panics(&mut self, wasm: &[u8], sections: &Sections) -> BTreeMap<u32, u32> {
        let in_file = |address: u32, length: u32| {
            let span = sections.segments.iter().rfind(|span| span.place <= address)?;
            let start = span.in_file.start + (address - span.place) as usize;
            Some(start..start + length as usize).filter(|range| range.end <= span.in_file.end)
        };
        let pointers: HashSet<_> = sections.relocations.iter().map(|it| it.0).collect();
        let stand_ins = panics::stand_ins(
            &self.symbols,
            |address, length| in_file(address, length).map(|range| &wasm[range]),
            |address| in_file(address, 4).is_some_and(|range| pointers.contains(&range.start)),
        );
        let kept = stand_ins.iter().filter(|(own, stand_in)| own == stand_in);
        let lines = kept.filter_map(|(symbol, _)| in_file(self.symbols[symbol].bytes.start + 8, 8));
        self.patches.extend(lines.map(|range| (range.start, vec![0; 8])));
        stand_ins
    }

    /// What a relocation takes the address of, if that can be left out. `bytes` start at its place.
    fn target(&self, bytes: &[u8], relocation: RelocationEntry) -> Result<Option<Node>> {
        use RelocationType::*;
        let mut reader = BinaryReader::new(bytes, 0);
        let written = match relocation.ty {
            TableIndexSleb | MemoryAddrSleb => reader.read_var_i32()?.cast_unsigned(),
            MemoryAddrLeb => reader.read_var_u32()?,
            TableIndexI32 | MemoryAddrI32 => reader.read_u32()?,
            FunctionIndexLeb | TypeIndexLeb | GlobalIndexLeb | EventIndexLeb | TableNumberLeb => {
                return Ok(None);
            }
            other => bail!("the module has a relocation of the unknown kind {other:?}"),
        };
        if matches!(relocation.ty, TableIndexSleb | TableIndexI32) {
            return Ok(Some(Node::Slot(written)));
        }
        // The symbol is what is used, even where its address plus an offset lies in another.
        let Some(symbol) = self.symbols.get(&relocation.index) else { return Ok(None) };
        let expected = symbol.bytes.start.wrapping_add(relocation.addend as u32);
        ensure!(written == expected, "a relocation says {expected}, and the module has {written}");
        Ok(Some(Node::Data(relocation.index)))
    }

    /// Slots that no relocation names stay, and so does whatever data with no symbol points to.
    fn keep_unexplained(&mut self) {
        let mentioned: HashSet<_> =
            self.functions.iter().flatten().chain(self.pointers.values()).copied().collect();
        let slots = self.slots.keys().map(|&slot| Node::Slot(slot));
        self.roots.extend(slots.filter(|slot| !mentioned.contains(slot)));
        let named = self.named_bytes();
        let nameless = self.pointers.iter().filter(|pointer| !holds(&named, *pointer.0));
        self.roots.extend(nameless.map(|pointer| *pointer.1));
    }
}

impl<'a> Sections<'a> {
    /// `starts` are where the sections so far begin in the file.
    fn add(&mut self, section: KnownCustom<'a>, starts: &[usize]) -> Result<()> {
        match section {
            KnownCustom::Linking(linking) => {
                for subsection in linking {
                    match subsection? {
                        Linking::SymbolTable(table) => {
                            self.symbols = table.into_iter().collect::<Result<_, _>>()?;
                        }
                        Linking::SegmentInfo(segments) => {
                            for segment in segments {
                                self.segment_names.push(segment?.name);
                            }
                        }
                        _ => {}
                    }
                }
            }
            KnownCustom::Reloc(relocations) => {
                let start = starts.get(relocations.section_index() as usize);
                let start = start.context("relocations come before their section")?;
                for relocation in relocations.entries() {
                    let relocation = relocation?;
                    self.relocations.push((start + relocation.offset as usize, relocation));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn part_of_gate(symbol: &str) -> Option<String> {
    let path = symbol.contains(GATE_PREFIX).then(|| rustc_demangle::demangle(symbol))?;
    let path = format!("{path:#}");
    Some(path.rsplit("::").next()?.strip_prefix(GATE_PREFIX)?.to_lowercase())
}
