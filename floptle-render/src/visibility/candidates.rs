//! The objects that may lie in a volume, group by group.

use glam::DVec3;

use super::Inputs;
use super::slot_set::SlotSet;
use crate::store::GpuGroup;

#[derive(Default)]
pub(crate) struct Candidates {
    /// The groups that have any, in order.
    groups: Vec<u32>,
    /// The slots in each, unless every member is one.
    by_group: Vec<Vec<u32>>,
    is_all: bool,
    found: SlotSet,
    found_groups: SlotSet,
}

impl Candidates {
    /// Finds the awake objects, and those at rest in a box that `enters` accepts.
    pub(crate) fn find(&mut self, inputs: Inputs, enters: &dyn Fn([DVec3; 2]) -> bool) {
        let Inputs { scene, index, groups: all, .. } = inputs;
        let Self { groups, by_group, found, found_groups, .. } = self;
        if !std::mem::replace(&mut self.is_all, !index.pays(scene)) {
            groups.iter().for_each(|&group| by_group[group as usize].clear());
        }
        groups.clear();
        if self.is_all {
            return groups
                .extend((0..).zip(all).filter(|it| !it.1.parts.is_empty()).map(|it| it.0));
        }
        by_group.resize_with(by_group.len().max(all.len()), Vec::new);
        found_groups.reserve(all.len());
        found.reserve(scene.objects.len());
        index.awake.filled_words().for_each(|word| found.set_word(word, index.awake.word(word)));
        index.visit(inputs.lens.position, enters, &mut |slots| {
            slots.iter().for_each(|&slot| found.insert(slot as usize));
            true
        });
        // In the order of their slots, so that which of two level surfaces shows never depends on the tree.
        found.drain(|slot| {
            let object = &scene.objects[slot];
            if object.generation != 0 {
                by_group[object.group as usize].push(slot as u32);
                found_groups.insert(object.group as usize);
            }
        });
        found_groups.drain(|group| groups.push(group as u32));
    }

    /// Each group that is ready to be drawn, with its candidates.
    pub(crate) fn groups<'a>(
        &'a self,
        inputs: Inputs<'a>,
    ) -> impl Iterator<Item = (u32, &'a [u32], &'a GpuGroup)> {
        let with_slots = move |&group: &u32| {
            let slots = if self.is_all {
                &inputs.scene.groups[group].members
            } else {
                &self.by_group[group as usize]
            };
            (group, &slots[..], &inputs.groups[group as usize])
        };
        self.groups.iter().map(with_slots).filter(|it| !it.2.parts.is_empty())
    }
}
