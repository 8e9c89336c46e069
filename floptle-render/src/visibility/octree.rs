//! Spheres, sorted by their middles into ever smaller cubes.
//!
//! A cube is halved whatever is in it, so the order in which spheres come does not shape the tree.
//! Each node also has the box round all of its spheres, which is what is tested.

use glam::DVec3;
use slab::Slab;

/// A leaf is split once it has more spheres than this.
const LEAF_SIZE: usize = 64;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sphere {
    pub(super) center: DVec3,
    pub(super) radius: f32,
}

/// What is known of one slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) sphere: Sphere,
    /// While it is in the tree, its leaf and its place there.
    leaf: u32,
    at: u32,
}

struct Node {
    /// It only grows, until the node is empty.
    bounds: [DVec3; 2],
    middle: DVec3,
    half: f64,
    parent: u32,
    children: [u32; 8],
    /// It is a leaf unless this is empty.
    slots: Vec<u32>,
}

impl Node {
    fn new(middle: DVec3, half: f64, parent: u32) -> Self {
        Self {
            bounds: [DVec3::MAX, DVec3::MIN],
            middle,
            half,
            parent,
            children: [NONE; 8],
            slots: Vec::new(),
        }
    }

    fn octant(&self, point: DVec3) -> usize {
        point.cmpge(self.middle).bitmask() as usize
    }

    fn has_children(&self) -> bool {
        self.children != [NONE; 8]
    }
}

#[derive(Default)]
pub(super) struct Octree {
    nodes: Slab<Node>,
    root: Option<u32>,
    /// By slot.
    pub(super) entries: Vec<Entry>,
}

/// 1 along each axis on which `point` is not below `middle`, and otherwise -1.
fn side_of(point: DVec3, middle: DVec3) -> DVec3 {
    DVec3::select(point.cmpge(middle), DVec3::ONE, DVec3::NEG_ONE)
}

impl Octree {
    /// Puts in a slot's sphere, which must be finite.
    pub(super) fn insert(&mut self, slot: u32) {
        let center = self.entries[slot as usize].sphere.center;
        let mut root =
            self.root.unwrap_or_else(|| self.nodes.insert(Node::new(center, 1.0, NONE)) as u32);
        while let old = &self.nodes[root as usize]
            && (center - old.middle).abs().max_element() > old.half
        {
            let mut outer = Node::new(
                old.middle + side_of(center, old.middle) * old.half,
                old.half * 2.0,
                NONE,
            );
            (outer.children[outer.octant(old.middle)], outer.bounds) = (root, old.bounds);
            let outer = self.nodes.insert(outer) as u32;
            self.nodes[std::mem::replace(&mut root, outer) as usize].parent = outer;
        }
        self.root = Some(root);
        self.sink(root, slot, false);
    }

    /// Takes a slot down from a node to its leaf. With `is_split` that node is no leaf, even if bare.
    fn sink(&mut self, mut at: u32, slot: u32, mut is_split: bool) {
        let Sphere { center, radius } = self.entries[slot as usize].sphere;
        loop {
            let node = &mut self.nodes[at as usize];
            let ([low, high], reach) = (node.bounds, f64::from(radius));
            node.bounds = [low.min(center - reach), high.max(center + reach)];
            if !(std::mem::take(&mut is_split) || node.has_children()) {
                let entry = &mut self.entries[slot as usize];
                (entry.leaf, entry.at) = (at, node.slots.len() as u32);
                node.slots.push(slot);
                // Spheres that lie on one another cannot be told apart.
                let least = (reach / 2.0).max(center.abs().max_element() * 1e-9).max(1e-6);
                if node.slots.len() > LEAF_SIZE && node.half > least {
                    std::mem::take(&mut node.slots)
                        .into_iter()
                        .for_each(|slot| self.sink(at, slot, true));
                }
                return;
            }
            let octant = node.octant(center);
            if node.children[octant] == NONE {
                let half = node.half / 2.0;
                let child = Node::new(node.middle + side_of(center, node.middle) * half, half, at);
                self.nodes[at as usize].children[octant] = self.nodes.insert(child) as u32;
            }
            at = self.nodes[at as usize].children[octant];
        }
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let Entry { mut leaf, at, .. } = self.entries[slot as usize];
        let slots = &mut self.nodes[leaf as usize].slots;
        slots.swap_remove(at as usize);
        if let Some(&moved) = slots.get(at as usize) {
            self.entries[moved as usize].at = at;
        }
        while self.nodes[leaf as usize].slots.is_empty()
            && !self.nodes[leaf as usize].has_children()
        {
            let parent = self.nodes.remove(leaf as usize).parent;
            let Some(above) = self.nodes.get_mut(parent as usize) else { return self.root = None };
            above.children = above.children.map(|child| if child == leaf { NONE } else { child });
            leaf = parent;
        }
    }

    /// Gives `leaf` the slots of each leaf whose box and whose ancestors' `enters` accepts, for as long as
    /// it says so. Those near `from` come first.
    pub(super) fn visit(
        &self,
        from: DVec3,
        enters: &dyn Fn([DVec3; 2]) -> bool,
        leaf: &mut dyn FnMut(&[u32]) -> bool,
    ) {
        let mut waiting = Vec::from_iter(self.root);
        while let Some(node) = waiting.pop().map(|at| &self.nodes[at as usize]) {
            if !enters(node.bounds) {
            } else if node.slots.is_empty() {
                let nearest = node.octant(from);
                waiting.extend(
                    (0..8).rev().map(|at| node.children[at ^ nearest]).filter(|&it| it != NONE),
                );
            } else if !leaf(&node.slots) {
                return;
            }
        }
    }
}
