//! Writes a module again with only some of its slots and data, and the functions that those need.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, bail};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ElementSection, Elements, Encode, ExportKind,
    ExportSection, FunctionSection, RawSection, SectionId, StartSection,
};
use wasmparser::{DataKind, Export, ExternalKind, FunctionBody, Import, Parser, Payload, TypeRef};

use super::calls::{Call, calls_in, offset, slots_in};
use super::{Places, SECTION, holds, order};

/// Fewer zeros than this cost less, once compressed, than the start of another segment.
const SHORTEST_GAP: usize = 256;

/// Rust exports all that it shares with C. No page calls those, and many are never called at all.
const FOR_C: [&str; 4] = ["floptle_luau_", "luarequire_", "luau_", "rust_zstd_"];

#[derive(Default)]
pub(super) struct Module<'a> {
    pub(super) part_map: Option<&'a [u8]>,
    /// Each function's place in an export, if it has been given one.
    ranks: Vec<u32>,
    wasm: &'a [u8],
    /// The id and the contents of each but the custom ones.
    sections: Vec<(u8, Range<usize>)>,
    /// Each with where it starts in the file.
    imports: Vec<(usize, Import<'a>)>,
    imported_functions: u32,
    types: Vec<u32>,
    bodies: Vec<FunctionBody<'a>>,
    exports: Vec<Export<'a>>,
    start: Option<u32>,
    slots: Vec<(u32, u32)>,
    /// The memory as it starts.
    memory: Vec<u8>,
}

/// The functions that stay, by their old numbers.
struct Kept {
    /// In their new order, each with its calls.
    functions: Vec<(u32, Vec<Call>)>,
    new_numbers: BTreeMap<u32, u32>,
}

impl<'a> Module<'a> {
    pub(super) fn read(wasm: &'a [u8]) -> Result<Self> {
        let mut module = Self { wasm, ..Self::default() };
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload?;
            module.sections.extend(payload.as_section().filter(|section| section.0 != 0));
            module.add(payload)?;
        }
        Ok(module)
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::ImportSection(imports) => {
                self.imports = imports.into_imports_with_offsets().collect::<Result<_, _>>()?;
                let functions = self.imports.iter().filter(|it| is_function(&it.1));
                self.imported_functions = functions.count() as u32;
            }
            Payload::FunctionSection(types) => {
                self.types = types.into_iter().collect::<Result<_, _>>()?;
            }
            Payload::ExportSection(exports) => {
                self.exports = exports.into_iter().collect::<Result<_, _>>()?;
                self.exports.retain(|it| !FOR_C.iter().any(|start| it.name.starts_with(start)));
            }
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(elements) => {
                for element in elements {
                    self.slots.extend(slots_in(element?)?);
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    let DataKind::Active { offset_expr, .. } = &segment.kind else {
                        bail!("a segment of data is passive");
                    };
                    let start = offset(offset_expr)? as usize;
                    let end = start + segment.data.len();
                    self.memory.resize(self.memory.len().max(end), 0);
                    self.memory[start..end].copy_from_slice(segment.data);
                }
            }
            Payload::CustomSection(section) if section.name() == SECTION => {
                self.part_map = Some(section.data());
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn import_names(&self) -> BTreeSet<&'a str> {
        self.imports.iter().map(|it| it.1.name).collect()
    }

    /// The whole module, with near copies of a function beside it.
    pub(super) fn ordered(mut self) -> Result<Vec<u8>> {
        let bodies = Vec::from_iter(self.bodies.iter().map(|body| &self.wasm[body.range()]));
        self.ranks = vec![0; bodies.len()];
        (0..).zip(order::by_likeness(&bodies)).for_each(|(rank, own)| self.ranks[own] = rank);
        let all = Vec::from_iter(std::iter::once(0..u32::MAX));
        Ok(self.keeping(&Places { slots: all.clone(), bytes: all })?.0)
    }

    /// The new module, and the names of the imports that it no longer has.
    pub(super) fn keeping(&self, places: &Places) -> Result<(Vec<u8>, BTreeSet<&'a str>)> {
        let mut slots = self.slots.clone();
        slots.retain(|&(slot, _)| holds(&places.slots, slot));
        let kept = self.functions_reached(&slots)?;
        let (mut out, mut unused) = (wasm_encoder::Module::new(), BTreeSet::new());
        for (id, range) in self.sections.iter().cloned() {
            let is = |section: SectionId| id == section as u8;
            if is(SectionId::Import) {
                out.section(&RawSection { id, data: &self.imports(range.end, &kept, &mut unused) });
            } else if is(SectionId::Function) {
                out.section(&self.types(&kept));
            } else if is(SectionId::Export) {
                out.section(&self.exports(&kept));
            } else if let Some(start) = self.start.filter(|_| is(SectionId::Start)) {
                out.section(&StartSection { function_index: kept.new_numbers[&start] });
            } else if is(SectionId::Element) {
                out.section(&elements(&slots, &kept));
            } else if is(SectionId::Code) {
                out.section(&self.code(&kept));
            } else if is(SectionId::Data) {
                out.section(&self.data(&places.bytes));
            } else if !is(SectionId::DataCount) {
                out.section(&RawSection { id, data: &self.wasm[range] });
            }
        }
        Ok((out.finish(), unused))
    }

    fn functions_reached(&self, slots: &[(u32, u32)]) -> Result<Kept> {
        let exported = self.exports.iter().filter(|it| it.kind == ExternalKind::Func);
        let mut waiting: Vec<_> = exported.map(|it| it.index).chain(self.start).collect();
        waiting.extend(slots.iter().map(|slot| slot.1));
        let (mut seen, mut functions) = (BTreeSet::new(), Vec::new());
        while let Some(function) = waiting.pop() {
            if seen.insert(function) {
                let body = self.own(function).map(|own| &self.bodies[own]);
                let calls = body.map(calls_in).transpose()?.unwrap_or_default();
                waiting.extend(calls.iter().map(|call| call.callee));
                functions.push((function, calls));
            }
        }
        // Imports come first.
        let rank = |own: usize| self.ranks.get(own).copied().unwrap_or(own as u32);
        functions.sort_by_key(|&(function, _)| (self.own(function).map(rank), function));
        let new_numbers = functions.iter().map(|function| function.0).zip(0..).collect();
        Ok(Kept { functions, new_numbers })
    }

    /// A function's place among those that are not imported.
    fn own(&self, function: u32) -> Option<usize> {
        function.checked_sub(self.imported_functions).map(|own| own as usize)
    }

    /// `end` is where the section ends in the file.
    fn imports(&self, end: usize, kept: &Kept, unused: &mut BTreeSet<&'a str>) -> Vec<u8> {
        let ends = self.imports.iter().skip(1).map(|next| next.0).chain([end]);
        let (mut function, mut entries) = (0, Vec::new());
        for (&(start, import), end) in self.imports.iter().zip(ends) {
            if !is_function(&import) || kept.new_numbers.contains_key(&function) {
                entries.push(&self.wasm[start..end]);
            } else {
                unused.insert(import.name);
            }
            function += u32::from(is_function(&import));
        }
        let mut section = Vec::new();
        entries.len().encode(&mut section);
        [section, entries.concat()].concat()
    }

    fn types(&self, kept: &Kept) -> FunctionSection {
        let mut section = FunctionSection::new();
        for own in kept.functions.iter().filter_map(|function| self.own(function.0)) {
            section.function(self.types[own]);
        }
        section
    }

    fn exports(&self, kept: &Kept) -> ExportSection {
        let mut section = ExportSection::new();
        for &Export { name, kind, index } in &self.exports {
            let (kind, index) = match kind {
                ExternalKind::Func | ExternalKind::FuncExact => {
                    (ExportKind::Func, kept.new_numbers[&index])
                }
                ExternalKind::Table => (ExportKind::Table, index),
                ExternalKind::Memory => (ExportKind::Memory, index),
                ExternalKind::Global => (ExportKind::Global, index),
                ExternalKind::Tag => (ExportKind::Tag, index),
            };
            section.export(name, kind, index);
        }
        section
    }

    fn code(&self, kept: &Kept) -> CodeSection {
        let mut section = CodeSection::new();
        for (function, calls) in &kept.functions {
            let Some(own) = self.own(*function) else { continue };
            let (mut rest, mut body) = (self.bodies[own].range(), Vec::new());
            for call in calls {
                body.extend_from_slice(&self.wasm[rest.start..call.operand.start]);
                kept.new_numbers[&call.callee].encode(&mut body);
                rest.start = call.operand.end;
            }
            body.extend_from_slice(&self.wasm[rest]);
            section.raw(&body);
        }
        section
    }

    fn data(&self, bytes: &[Range<u32>]) -> DataSection {
        let mut memory = vec![0; self.memory.len()];
        for range in bytes {
            let [start, end] = [range.start, range.end].map(|at| memory.len().min(at as usize));
            memory[start..end].copy_from_slice(&self.memory[start..end]);
        }
        let mut segments = Vec::<Range<usize>>::new();
        for at in (0..memory.len()).filter(|&at| memory[at] != 0) {
            match segments.last_mut() {
                Some(last) if at - last.end < SHORTEST_GAP => last.end = at + 1,
                _ => segments.push(at..at + 1),
            }
        }
        let mut section = DataSection::new();
        for segment in segments {
            let start = ConstExpr::i32_const(segment.start as i32);
            section.active(0, &start, memory[segment].iter().copied());
        }
        section
    }
}

fn is_function(import: &Import) -> bool {
    matches!(import.ty, TypeRef::Func(_))
}

/// The other slots stay empty.
fn elements(slots: &[(u32, u32)], kept: &Kept) -> ElementSection {
    let mut section = ElementSection::new();
    for run in slots.chunk_by(|last, next| last.0 + 1 == next.0) {
        let functions = run.iter().map(|slot| kept.new_numbers[&slot.1]).collect();
        let start = ConstExpr::i32_const(run[0].0.cast_signed());
        section.active(None, &start, Elements::Functions(functions));
    }
    section
}
