//! Works out which gates must be open for each thing in a module to be reached.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use anyhow::{Result, ensure};

use super::linked::{Graph, Node};
use super::{Mask, PartMap, Places, merged};

pub(super) fn map(graph: &Graph) -> Result<PartMap> {
    let names: BTreeSet<_> = graph.symbols.values().filter_map(|it| it.part.clone()).collect();
    ensure!(names.len() <= Mask::BITS as usize, "a module can have at most {} parts", Mask::BITS);
    let names = Vec::from_iter(names);

    let mut reached = BTreeMap::<Mask, Places>::new();
    // What the graph knows nothing of belongs to the core.
    let slots = merged(graph.slots.keys().map(|&slot| slot..slot + 1).collect());
    reached.insert(0, Places { slots: gaps(&slots), bytes: gaps(&graph.named_bytes()) });
    for (node, masks) in least_masks(graph, &names) {
        for mask in masks {
            let places = reached.entry(mask).or_default();
            match node {
                Node::Slot(slot) => places.slots.push(slot..slot + 1),
                Node::Data(symbol) => places.bytes.push(graph.symbols[&symbol].bytes.clone()),
                Node::Function(_) => {}
            }
        }
    }
    let tidy = |(mask, Places { slots, bytes })| {
        (mask, Places { slots: merged(slots), bytes: merged(bytes) })
    };
    Ok(PartMap { names, reached: reached.into_iter().map(tidy).collect() })
}

/// For each node, every set of gates that leads to it and holds no smaller one that does. A set has
/// two parts where one's gate is inside the other.
fn least_masks(graph: &Graph, names: &[String]) -> HashMap<Node, Vec<Mask>> {
    let gate = |node| {
        let Node::Data(symbol) = node else { return None };
        Some(1 << names.binary_search(graph.symbols[&symbol].part.as_ref()?).ok()?)
    };
    let mut masks = HashMap::<Node, Vec<Mask>>::new();
    // A set's subsets are smaller numbers, and so are followed to their ends before it is.
    let mut waiting = BTreeMap::from([(0, graph.roots.clone())]);
    while let Some((mask, mut nodes)) = waiting.pop_first() {
        while let Some(node) = nodes.pop() {
            let needed: Mask = mask | gate(node).unwrap_or(0);
            let known = masks.entry(node).or_default();
            if needed != mask {
                waiting.entry(needed).or_default().push(node);
            } else if known.iter().all(|fewer| fewer & !mask != 0) {
                known.push(mask);
                nodes.extend(graph.edges(node));
            }
        }
    }
    masks
}

/// Every number that some merged ranges leave out.
fn gaps(ranges: &[Range<u32>]) -> Vec<Range<u32>> {
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([u32::MAX]);
    starts.zip(ends).map(|(start, end)| start..end).collect()
}
