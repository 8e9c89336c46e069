//! What there is to draw.

mod camera;
mod effects;
mod environment;
mod lines;
pub(crate) mod object;
mod particles;
mod solids;
mod sprites;
pub(crate) mod tracked;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Quat, Vec3};

pub use camera::Camera;
pub use effects::*;
pub use environment::{Environment, Fog, Sky};
pub use lines::Line;
pub use particles::{Emitter, Particles};
pub use solids::{Solid, SolidShape};
pub use sprites::{Layer2d, Light2d, Sprite};

use self::object::{Details, Object, Place, Record};
use self::tracked::Tracked;
use crate::ranges::Ranges;
use crate::{Color, Light, Model, Picture, Pose, Ui};

/// Names an object in the scene that made it. Once the object is removed, it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId {
    slot: u32,
    generation: u32,
}

/// The objects that share a model, and so are drawn together.
#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) model: Arc<Model>,
    /// The slots of its objects.
    pub(crate) members: Vec<u32>,
    rest_palette: Range<u32>,
}

/// Objects, lights and their surroundings.
///
/// Objects stay from frame to frame, and only those that change are sent to the GPU. Calls with
/// the id of a removed object do nothing. The public lists are read afresh each frame.
#[derive(Debug)]
pub struct Scene {
    /// The sky, ambient light and fog.
    pub environment: Environment,
    /// The lights. With none, [`Light::DEFAULT_SUN`] shines.
    pub lights: Vec<Light>,
    /// Signed-distance shapes.
    pub solids: Vec<Solid>,
    /// Particles.
    pub emitters: Vec<Emitter>,
    /// Sprites, with their own lights.
    pub layer_2d: Layer2d,
    /// Lines for debugging.
    pub lines: Vec<Line>,
    /// The interface.
    pub ui: Ui,
    /// Seconds on the game's clock, for whatever the GPU animates.
    pub time: f64,

    pub(crate) objects: Vec<Object>,
    pub(crate) details: Vec<Details>,
    pub(crate) places: Tracked<Place>,
    pub(crate) records: Tracked<Record>,
    pub(crate) palettes: Tracked<[f32; 4]>,
    pub(crate) groups: Vec<Group>,
    /// Groups by the address of their model.
    group_of: HashMap<usize, u32>,
    free_slots: Vec<u32>,
    free_rows: Ranges,
    node_scratch: Vec<Affine3A>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene on a clear day.
    pub fn new() -> Self {
        Self {
            environment: Environment::default(),
            lights: Vec::new(),
            solids: Vec::new(),
            emitters: Vec::new(),
            layer_2d: Layer2d::default(),
            lines: Vec::new(),
            ui: Ui::default(),
            time: 0.0,
            objects: Vec::new(),
            details: Vec::new(),
            places: Tracked::new(),
            records: Tracked::new(),
            palettes: Tracked::new(),
            groups: Vec::new(),
            group_of: HashMap::new(),
            free_slots: Vec::new(),
            free_rows: Ranges::new(u32::MAX),
            node_scratch: Vec::new(),
        }
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.objects.len() - self.free_slots.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds an object at the origin, at rest. Objects that share an `Arc` are drawn as instances.
    pub fn add(&mut self, model: &Arc<Model>) -> ObjectId {
        let group_index = self.group_for(model);
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.objects.push(Object::default());
            self.details.push(Details::default());
            self.objects.len() as u32 - 1
        });
        let (index, group) = (slot as usize, &mut self.groups[group_index as usize]);
        let details = &mut self.details[index];
        (details.group, details.member) = (group_index, group.members.len() as u32);
        (details.opacity, details.outline) = (1.0, 0);
        details.reshape(model.bounds());
        group.members.push(slot);

        self.places.edit_run(index..index + 1)[0] = Place::new(DVec3::ZERO);
        let record = &mut self.records.edit_run(index..index + 1)[0];
        (record.palette, record.tint) = (group.rest_palette.start, Color::WHITE);
        record.set_basis(&Mat3A::IDENTITY);

        let object = &mut self.objects[index];
        (object.position, object.visible, object.casts_shadow) = (DVec3::ZERO, true, true);
        object.refit(details, record);
        object.restyle(details);
        ObjectId { slot, generation: object.generation }
    }

    /// Removes an object. The scene lets go of a model with the last object that uses it.
    pub fn remove(&mut self, id: ObjectId) {
        self.clear_pose(id);
        let Some(object) = find(&mut self.objects, id) else { return };
        object.generation = object.generation.wrapping_add(1);
        let Details { group, member, .. } = self.details[id.slot as usize];
        self.free_slots.push(id.slot);

        let members = &mut self.groups[group as usize].members;
        members.swap_remove(member as usize);
        if let Some(&moved) = members.get(member as usize) {
            self.details[moved as usize].member = member;
        } else if members.is_empty() {
            self.remove_group(group);
        }
    }

    /// An object's model, or `None` if the object has been removed.
    pub fn model(&self, id: ObjectId) -> Option<&Arc<Model>> {
        let slot = id.slot as usize;
        (self.objects.get(slot)?.generation == id.generation)
            .then(|| &self.groups[self.details[slot].group as usize].model)
    }

    /// Where an object was last placed, or `None` if it has been removed.
    pub fn matrix(&self, id: ObjectId) -> Option<DAffine3> {
        let slot = id.slot as usize;
        let object = self.objects.get(slot).filter(|object| object.generation == id.generation)?;
        let basis = self.records.items()[slot].basis().as_dmat3();
        Some(DAffine3::from_mat3_translation(basis, object.position))
    }

    /// Moves an object, and leaves its rotation and scale as they are.
    #[inline]
    pub fn set_position(&mut self, id: ObjectId, position: DVec3) {
        if let Some(object) = find(&mut self.objects, id) {
            object.position = position;
            *self.places.edit(id.slot as usize) = Place::new(position);
        }
    }

    /// Places an object: scaled, then rotated, then moved.
    #[inline]
    pub fn set_transform(&mut self, id: ObjectId, position: DVec3, rotation: Quat, scale: Vec3) {
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_quat(rotation);
        let basis = Mat3A::from_cols(x_axis * scale.x, y_axis * scale.y, z_axis * scale.z);
        self.place(id, position, basis);
    }

    /// Places an object by a matrix, which may shear or mirror it.
    #[inline]
    pub fn set_matrix(&mut self, id: ObjectId, matrix: &DAffine3) {
        self.place(id, matrix.translation, matrix.matrix3.as_mat3().into());
    }

    /// Poses an object. A pose with other nodes than its model's does nothing.
    pub fn set_pose(&mut self, id: ObjectId, pose: &Pose) {
        let Some(object) = find(&mut self.objects, id) else { return };
        let (slot, details) = (id.slot as usize, &mut self.details[id.slot as usize]);
        let model = &self.groups[details.group as usize].model;
        if !pose.has_shape_of(model.rest_pose()) {
            return;
        }
        let rows = details.palette.get_or_insert_with(|| take_rows(&mut self.free_rows, model));
        if self.records.items()[slot].palette != rows.start {
            self.records.edit(slot).palette = rows.start;
        }
        let palette = self.palettes.edit_run(rows.start as usize..rows.end as usize);
        details.reshape(model.rig().write_palette(pose, &mut self.node_scratch, palette));
        details.has_flipped_parts =
            model.rig().parts().iter().any(|part| part.is_flipped_by(palette));
        object.refit(details, &self.records.items()[slot]);
        object.restyle(details);
    }

    /// Returns an object to its model's rest pose.
    pub fn clear_pose(&mut self, id: ObjectId) {
        let Some(object) = find(&mut self.objects, id) else { return };
        let details = &mut self.details[id.slot as usize];
        let Some(rows) = details.palette.take() else { return };
        self.free_rows.give_back(rows);
        let (group, record) =
            (&self.groups[details.group as usize], self.records.edit(id.slot as usize));
        record.palette = group.rest_palette.start;
        details.reshape(group.model.bounds());
        details.has_flipped_parts = false;
        object.refit(details, record);
        object.restyle(details);
    }

    /// Multiplies an object's colours. An alpha below 1 makes the object translucent.
    pub fn set_tint(&mut self, id: ObjectId, tint: Color) {
        if let Some(object) = find(&mut self.objects, id) {
            let details = &mut self.details[id.slot as usize];
            // Not a number counts as nothing to see.
            details.opacity = tint.a.max(0.0);
            object.restyle(details);
            self.records.edit(id.slot as usize).tint = tint;
        }
    }

    /// Shows or hides an object, and its shadow.
    pub fn set_visible(&mut self, id: ObjectId, visible: bool) {
        if let Some(object) = find(&mut self.objects, id) {
            object.visible = visible;
        }
    }

    /// Says whether an object casts a shadow, as it does at first.
    pub fn set_casts_shadow(&mut self, id: ObjectId, casts_shadow: bool) {
        if let Some(object) = find(&mut self.objects, id) {
            object.casts_shadow = casts_shadow;
        }
    }

    /// Draws a line around what can be seen of an object, or stops doing so.
    pub fn set_outline(&mut self, id: ObjectId, color: Option<Color>) {
        if let Some(object) = find(&mut self.objects, id) {
            let bytes =
                |color: Color| color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
            let details = &mut self.details[id.slot as usize];
            details.outline = color.map_or(0, |color| u32::from_le_bytes(bytes(color)));
            object.restyle(details);
        }
    }

    /// Whether an object's pose turns one part of its model the other way out.
    pub(crate) fn is_flipped(&self, slot: u32, part: u32) -> bool {
        let Details { has_flipped_parts, palette, group, .. } = &self.details[slot as usize];
        palette.as_ref().filter(|_| *has_flipped_parts).is_some_and(|rows| {
            let part = &self.groups[*group as usize].model.rig().parts()[part as usize];
            part.is_flipped_by(&self.palettes.items()[rows.start as usize..])
        })
    }

    /// The pictures that the scene draws outside any model.
    pub(crate) fn loose_pictures(&self) -> impl Iterator<Item = &Arc<Picture>> {
        let sky =
            if let Sky::Picture(picture) = &self.environment.sky { Some(picture) } else { None };
        let sprites = self.layer_2d.sprites.iter().filter_map(|sprite| sprite.picture.as_ref());
        let particles = self.emitters.iter().filter_map(|emitter| emitter.picture.as_ref());
        sky.into_iter().chain(sprites).chain(particles).chain(self.ui.pictures())
    }

    #[inline]
    fn place(&mut self, id: ObjectId, position: DVec3, basis: Mat3A) {
        let slot = id.slot as usize;
        let Some(object) = find(&mut self.objects, id) else { return };
        object.position = position;
        *self.places.edit(slot) = Place::new(position);
        if self.records.items()[slot].basis() != basis {
            self.turn(slot, &basis);
        }
    }

    fn turn(&mut self, slot: usize, basis: &Mat3A) {
        let record = self.records.edit(slot);
        record.set_basis(basis);
        self.objects[slot].refit(&self.details[slot], record);
    }

    fn group_for(&mut self, model: &Arc<Model>) -> u32 {
        *self.group_of.entry(Arc::as_ptr(model).addr()).or_insert_with(|| {
            let rows = take_rows(&mut self.free_rows, model);
            let palette = self.palettes.edit_run(rows.start as usize..rows.end as usize);
            model.rig().write_palette(model.rest_pose(), &mut self.node_scratch, palette);
            self.groups.push(Group {
                model: model.clone(),
                members: Vec::new(),
                rest_palette: rows,
            });
            self.groups.len() as u32 - 1
        })
    }

    fn remove_group(&mut self, index: u32) {
        let group = self.groups.swap_remove(index as usize);
        self.group_of.remove(&Arc::as_ptr(&group.model).addr());
        self.free_rows.give_back(group.rest_palette);
        if let Some(moved) = self.groups.get(index as usize) {
            self.group_of.insert(Arc::as_ptr(&moved.model).addr(), index);
            for &slot in &moved.members {
                self.details[slot as usize].group = index;
            }
        }
    }
}

#[inline]
fn find(objects: &mut [Object], id: ObjectId) -> Option<&mut Object> {
    objects.get_mut(id.slot as usize).filter(|object| object.generation == id.generation)
}

fn take_rows(free: &mut Ranges, model: &Model) -> Range<u32> {
    free.take(model.rig().palette_rows() as u32)
        .expect("memory runs out long before row numbers do")
}
