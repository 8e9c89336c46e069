//! Keeps the objects that are at rest in a tree, so that those out of sight cost nothing.
//!
//! Moving an object costs no more for it. The index looks only at the runs of the scene's arrays that
//! have changed, and in each frame at a share of the awake objects, to see which have come to rest.

use glam::DVec3;

use super::inputs::sphere_of;
use super::octree::{Entry, Octree, Sphere};
use super::slot_set::{SlotSet, bits};
use crate::Scene;
use crate::scene::tracked::CHUNK;
use crate::store::GpuGroup;

/// A scene with fewer slots than this is culled as quickly with no index.
const FEWEST_SLOTS: usize = 1024;

/// Each awake object is looked at once in this many frames.
const LAP: usize = 16;

const _: () = assert!(CHUNK == 64, "a changed run is a word of each set");

#[derive(Default)]
pub(crate) struct SceneIndex {
    tree: Octree,
    resting: SlotSet,
    resting_count: usize,
    /// The other objects, and some free slots.
    pub(super) awake: SlotSet,
    /// The revisions of the scene's places and records.
    seen: [u64; 2],
    frames: usize,
    due: Vec<usize>,
}

/// Where an object is, unless it is gone or may change its shape unnoticed, as a posed one does.
fn resting_sphere(scene: &Scene, groups: &[GpuGroup], slot: usize) -> Option<Sphere> {
    let object = Some(&scene.objects[slot]).filter(|object| object.generation != 0)?;
    let (center, radius) = sphere_of(scene, &groups[object.group as usize], slot as u32);
    let center = object.position + center.as_dvec3();
    let is_usable = center.abs().cmplt(DVec3::splat(1e15)).all() && radius.is_finite();
    (is_usable && scene.details[slot].palette.is_none()).then_some(Sphere { center, radius })
}

impl SceneIndex {
    /// Whether it spares enough objects to be worth asking.
    pub(super) fn pays(&self, scene: &Scene) -> bool {
        self.resting_count * 2 > scene.len().max(FEWEST_SLOTS)
    }

    /// Takes objects out of the tree, whose spheres have changed for a reason outside the scene.
    pub(crate) fn wake(&mut self, slots: &[u32]) {
        for slot in slots.iter().map(|&slot| slot as usize) {
            if slot < self.tree.entries.len()
                && self.resting.word(slot / 64) >> (slot % 64) & 1 == 1
            {
                self.stir(slot);
            }
        }
    }

    fn stir(&mut self, slot: usize) {
        self.tree.remove(slot as u32);
        self.resting.remove(slot);
        self.resting_count -= 1;
        self.awake.insert(slot);
    }

    pub(crate) fn follow(&mut self, scene: &Scene, groups: &[GpuGroup]) {
        let count = scene.objects.len();
        if count < FEWEST_SLOTS {
            return;
        }
        self.tree.entries.resize(count, Entry::default());
        self.resting.reserve(count);
        self.awake.reserve(count);
        let [places, records] =
            std::mem::replace(&mut self.seen, [scene.places.revision(), scene.records.revision()]);
        for run in scene.places.changed_since(places).chain(scene.records.changed_since(records)) {
            for word in run.start / 64..run.end.div_ceil(64) {
                for slot in bits(self.resting.word(word), word * 64) {
                    if resting_sphere(scene, groups, slot) != Some(self.tree.entries[slot].sphere) {
                        self.stir(slot);
                    }
                }
                let slots = u64::MAX >> (64 - (count - word * 64).min(64));
                self.awake.set_word(word, slots & !self.resting.word(word));
            }
        }
        self.settle(scene, groups);
    }

    /// Puts into the tree those of a share of the awake objects that are where they were a lap ago.
    fn settle(&mut self, scene: &Scene, groups: &[GpuGroup]) {
        self.frames += 1;
        self.due.clear();
        self.due.extend(self.awake.filled_words().filter(|word| word % LAP == self.frames % LAP));
        for &word in &self.due {
            for slot in bits(self.awake.word(word), word * 64) {
                match resting_sphere(scene, groups, slot) {
                    Some(sphere) if sphere == self.tree.entries[slot].sphere => {
                        self.tree.insert(slot as u32);
                        self.resting.insert(slot);
                        self.resting_count += 1;
                        self.awake.remove(slot);
                    }
                    Some(sphere) => self.tree.entries[slot].sphere = sphere,
                    None if scene.objects[slot].generation == 0 => self.awake.remove(slot),
                    None => {}
                }
            }
        }
    }

    /// As [`Octree::visit`], for the objects at rest.
    pub(super) fn visit(
        &self,
        from: DVec3,
        enters: &dyn Fn([DVec3; 2]) -> bool,
        leaf: &mut dyn FnMut(&[u32]) -> bool,
    ) {
        self.tree.visit(from, enters, leaf);
    }
}
