//! Objects that show the same thing in the same materials, and so are drawn together.

use std::collections::HashMap;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{ObjectId, Scene, take_rows};
use crate::{Bounds, MaterialHandle, MeshHandle, Model};

/// What one object does with one of its model's [parts](crate::Rig::parts).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PartOverride {
    /// Draws it as the model has it.
    #[default]
    None,
    /// Draws it in this material.
    Material(MaterialHandle),
    /// Leaves it out.
    Hidden,
    /// Draws it as one of the model's [variants](crate::ModelData::variants) has it.
    Variant(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Model(Arc<Model>),
    Mesh(MeshHandle),
}

impl Source {
    pub(crate) fn model(&self) -> Option<&Arc<Model>> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }

    /// A mesh may change at any time, so the renderer measures that itself.
    pub(super) fn bounds(&self) -> Bounds {
        self.model().map_or(Bounds::EMPTY, |model| model.bounds())
    }

    pub(super) fn triangles(&self) -> usize {
        match self {
            Self::Model(model) => model.figures().triangles,
            Self::Mesh(mesh) => mesh.data().indices.len() / 3,
        }
    }

    fn part_count(&self) -> usize {
        self.model().map_or(1, |model| model.rig().parts().len())
    }
}

#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) source: Source,
    /// For its first parts. The last is never [`PartOverride::None`].
    pub(crate) overrides: Vec<PartOverride>,
    /// The slots of its objects.
    pub(crate) members: Vec<u32>,
    /// Tells it from every other that the scene has had.
    pub(crate) serial: u32,
    /// The ways in which a member has had to be drawn, each of which needs other pipelines.
    pub(crate) uses: u8,
    /// Whether it was made for an object that had been drawn, and so should not blink out while
    /// the new materials are made ready.
    pub(crate) is_replacement: bool,
    pub(super) rest_palette: Range<u32>,
}

impl Group {
    pub(crate) const FADED: u8 = 1;
    pub(crate) const MIRRORED: u8 = 2;
}

/// A group keeps its index for as long as it has a member.
#[derive(Debug, Default)]
pub(crate) struct Groups {
    pub(crate) all: Vec<Option<Group>>,
    free: Vec<u32>,
    /// By the addresses of their source and materials.
    by_key: HashMap<Vec<usize>, u32>,
    made: u32,
    key_scratch: Vec<usize>,
}

impl Index<u32> for Groups {
    type Output = Group;

    #[inline]
    fn index(&self, index: u32) -> &Group {
        self.all[index as usize].as_ref().expect("an object's group lives")
    }
}

impl IndexMut<u32> for Groups {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut Group {
        self.all[index as usize].as_mut().expect("an object's group lives")
    }
}

fn write_key(key: &mut Vec<usize>, source: &Source, overrides: &[PartOverride]) {
    key.clear();
    key.push(match source {
        Source::Model(model) => Arc::as_ptr(model).addr(),
        Source::Mesh(mesh) => mesh.address(),
    });
    key.extend(overrides.iter().map(|each| match each {
        PartOverride::None => 0,
        PartOverride::Hidden => 1,
        // No address is odd.
        PartOverride::Variant(index) => index.saturating_add(1).saturating_mul(2) | 1,
        PartOverride::Material(material) => material.address(),
    }));
}

impl Scene {
    /// Draws one of an object's [parts](crate::Rig::parts) in another material, or in its own again.
    /// Objects that make the same changes are still drawn together.
    pub fn set_material(&mut self, id: ObjectId, part: usize, material: Option<&MaterialHandle>) {
        let Some(group) = self.group_of(id).filter(|it| part < it.source.part_count()) else {
            return;
        };
        let mut overrides = group.overrides.clone();
        overrides.resize(overrides.len().max(part + 1), PartOverride::None);
        overrides[part] = material.cloned().map_or(PartOverride::None, PartOverride::Material);
        self.set_parts(id, &overrides);
    }

    /// Draws an object in one of its model's [variants](Model::find_variant), or in none. Parts that
    /// are hidden, or have been given a material, stay so.
    pub fn set_variant(&mut self, id: ObjectId, variant: Option<usize>) {
        let Some(group) = self.group_of(id) else { return };
        let mut overrides = group.overrides.clone();
        overrides.resize(group.source.part_count(), PartOverride::None);
        for each in &mut overrides {
            if matches!(each, PartOverride::None | PartOverride::Variant(_)) {
                *each = variant.map_or(PartOverride::None, PartOverride::Variant);
            }
        }
        self.set_parts(id, &overrides);
    }

    /// Says what to do with each of an object's parts, in order. Any that are left out are drawn as
    /// the model has them.
    pub fn set_parts(&mut self, id: ObjectId, overrides: &[PartOverride]) {
        let Some(group) = self.group_of(id) else { return };
        let overrides = &overrides[..overrides.len().min(group.source.part_count())];
        let length =
            overrides.iter().rposition(|it| *it != PartOverride::None).map_or(0, |at| at + 1);
        if group.overrides != overrides[..length] {
            let source = group.source.clone();
            self.leave_group(id.slot);
            self.join_group(id.slot, source, &overrides[..length]);
        }
    }

    pub(super) fn join_group(&mut self, slot: u32, source: Source, overrides: &[PartOverride]) {
        let mut key = std::mem::take(&mut self.groups.key_scratch);
        write_key(&mut key, &source, overrides);
        let index = self.groups.by_key.get(&key).copied().unwrap_or_else(|| {
            let was_drawn = self.details[slot as usize].born != self.draws.load(Ordering::Relaxed);
            let index = self.add_group(source, overrides, was_drawn);
            self.groups.by_key.insert(key.clone(), index);
            index
        });
        self.groups.key_scratch = key;

        let (group, details) = (&mut self.groups[index], &mut self.details[slot as usize]);
        (self.objects[slot as usize].group, details.member) = (index, group.members.len() as u32);
        group.members.push(slot);
        if details.opacity < 1.0 {
            group.uses |= Group::FADED;
        }
        if details.has_flipped_parts || self.objects[slot as usize].mirrored {
            group.uses |= Group::MIRRORED;
        }
        if details.palette.is_none() {
            self.records.edit(slot as usize).palette = group.rest_palette.start;
        }
    }

    fn add_group(
        &mut self,
        source: Source,
        overrides: &[PartOverride],
        is_replacement: bool,
    ) -> u32 {
        let count = source.model().map_or(3, |model| model.rig().palette_rows());
        let rest_palette = take_rows(&mut self.free_rows, count);
        let palette =
            self.palettes.edit_run(rest_palette.start as usize..rest_palette.end as usize);
        match source.model() {
            Some(model) => {
                model.rig().write_palette(model.rest_pose(), &mut self.node_scratch, palette);
            }
            None => palette.copy_from_slice(&glam::Mat4::IDENTITY.to_cols_array_2d()[..3]),
        }
        let Groups { all, free, made, .. } = &mut self.groups;
        *made += 1;
        let index = free.pop().unwrap_or_else(|| {
            all.push(None);
            all.len() as u32 - 1
        });
        let (overrides, members, serial) = (overrides.to_vec(), Vec::new(), *made);
        all[index as usize] = Some(Group {
            source,
            overrides,
            members,
            serial,
            uses: 0,
            is_replacement,
            rest_palette,
        });
        index
    }

    pub(super) fn leave_group(&mut self, slot: u32) {
        let (index, member) =
            (self.objects[slot as usize].group, self.details[slot as usize].member);
        let members = &mut self.groups[index].members;
        members.swap_remove(member as usize);
        if let Some(&moved) = members.get(member as usize) {
            self.details[moved as usize].member = member;
        }
        let Groups { all, free, by_key, key_scratch, .. } = &mut self.groups;
        if let Some(group) = all[index as usize].take_if(|group| group.members.is_empty()) {
            write_key(key_scratch, &group.source, &group.overrides);
            by_key.remove(key_scratch);
            free.push(index);
            self.free_rows.give_back(group.rest_palette);
        }
    }
}
