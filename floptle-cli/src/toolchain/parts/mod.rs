//! Makes one module into a smaller one that has only some of its parts, with no compiler.
//!
//! A part is entered through a gate: a `static` named `FLOPTLE_PART_` and the part's name, which
//! holds `Some` of a function pointer or a reference. Zeroed, it is `None`.
//!
//! Only the linker's relocations tell an address from any other number. So after linking, they give
//! a [`PartMap`] of which parts reach each table slot and each byte of data. Neither wasm-bindgen nor
//! `wasm-opt` moves those, so the map holds for the shrunk module too. Export keeps the slots and
//! bytes that a game's parts reach, and then the functions that those and the exports call.

mod calls;
mod glue;
mod linked;
mod order;
mod panics;
mod prune;
mod reach;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::WebModule;

/// The custom section that holds a module's [`PartMap`].
pub(super) const SECTION: &str = "floptle-parts";

/// A set of parts, as a bit for each of a [`PartMap`]'s names.
type Mask = u64;

/// Table slots, and addresses of data.
#[derive(Debug, Default)]
struct Places {
    slots: Vec<Range<u32>>,
    bytes: Vec<Range<u32>>,
}

/// What each part of a module needs.
#[derive(Debug)]
pub(super) struct PartMap {
    names: Vec<String>,
    /// What is reached once all of a set's gates are open. The empty set has the core.
    reached: Vec<(Mask, Places)>,
}

impl PartMap {
    /// The map of a module that was linked with `--emit-relocs`, whose [`panics`] it folds.
    pub(super) fn of_linked(wasm: &mut [u8]) -> Result<Self> {
        let graph = linked::Graph::read(wasm)?;
        for (at, bytes) in &graph.patches {
            wasm[*at..][..bytes.len()].copy_from_slice(bytes);
        }
        reach::map(&graph)
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        let rows = self.reached.iter().map(|(mask, places)| (mask, &places.slots, &places.bytes));
        Ok(serde_json::to_vec(&(&self.names, Vec::from_iter(rows)))?)
    }

    fn of(module: &prune::Module) -> Result<Self> {
        let bytes = module.part_map.context("the player has no map of its parts")?;
        let (names, rows): (_, Vec<(_, _, _)>) = serde_json::from_slice(bytes)?;
        let reached = rows.into_iter().map(|(mask, slots, bytes)| (mask, Places { slots, bytes }));
        Ok(Self { names, reached: reached.collect() })
    }

    /// What stays when these parts go.
    fn without(&self, parts: &BTreeSet<&str>) -> Result<Places> {
        let mut closed = 0;
        for part in parts {
            let number = self.names.iter().position(|name| name == part);
            closed |= 1 << number.with_context(|| format!("the player has no part `{part}`"))?;
        }
        let kept = || self.reached.iter().filter(|it| it.0 & closed == 0).map(|it| &it.1);
        Ok(Places {
            slots: merged(kept().flat_map(|places| places.slots.clone()).collect()),
            bytes: merged(kept().flat_map(|places| places.bytes.clone()).collect()),
        })
    }
}

impl WebModule {
    /// The same, which must have been pruned, with its functions in the order that gzip likes best.
    pub(super) fn ordered(self) -> Result<Self> {
        Ok(Self { wasm: prune::Module::read(&self.wasm)?.ordered()?, glue: self.glue })
    }

    pub(super) fn part_names(&self) -> Result<Vec<String>> {
        Ok(PartMap::of(&prune::Module::read(&self.wasm)?)?.names)
    }

    /// The same with only the parts that `wanted` marks `true`. It must name every part.
    pub(super) fn with_parts(&self, wanted: &[(&str, bool)]) -> Result<Self> {
        let module = prune::Module::read(&self.wasm)?;
        let map = PartMap::of(&module)?;
        for name in &map.names {
            let is_known = wanted.iter().any(|part| part.0 == name);
            ensure!(is_known, "nothing says which games need the player's part `{name}`");
        }
        let unwanted = wanted.iter().filter(|part| !part.1).map(|part| part.0).collect();
        let (wasm, unused_imports) = module.keeping(&map.without(&unwanted)?)?;
        Ok(Self { wasm, glue: glue::without(&self.glue, &module.import_names(), &unused_imports) })
    }
}

/// The same numbers, in order and in as few ranges as can hold them.
fn merged(mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}

/// Whether any of some [`merged`] ranges holds `number`.
fn holds(ranges: &[Range<u32>], number: u32) -> bool {
    let after = ranges.partition_point(|range| range.end <= number);
    ranges.get(after).is_some_and(|range| range.contains(&number))
}
