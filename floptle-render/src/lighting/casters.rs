//! Notices the casters that have changed since the last frame.
//!
//! It compares what they are, and not whether they were written to, so setting an object to what it
//! already is redraws nothing, and a scene with no shadowed lamp keeps no books.

use std::sync::Arc;

use bytemuck::{bytes_of, cast_slice};
use glam::{DVec3, Vec3};
use xxhash_rust::xxh64::xxh64;

use super::Shot;
use crate::scene::groups::{Group, Source};
use crate::store::{GpuGroup, Variant};
use crate::visibility::Candidates;
use crate::{Layers, PartOverride, Scene, Solid};

/// Something that casts a shadow.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Caster {
    pub(super) center: DVec3,
    /// It is within both a sphere and a box, of which this is half the size.
    radius: f32,
    half: Vec3,
    pub(super) layers: Layers,
    /// A hash of all else that its shadow depends on.
    shape: u64,
}

impl Caster {
    /// How far from its middle it can reach along a direction, times that direction's length.
    pub(super) fn extent(&self, direction: Vec3) -> f32 {
        direction.abs().dot(self.half).min(direction.length() * self.radius)
    }

    /// The least distance that it can have from a point.
    pub(super) fn gap(&self, point: DVec3) -> f32 {
        let offset = (self.center - point).as_vec3();
        (offset.abs() - self.half).max(Vec3::ZERO).length().max(offset.length() - self.radius)
    }
}

#[derive(Default)]
pub(super) struct Casters {
    /// Each with its slot. One is taken out as it is met again.
    objects: Vec<Option<(u32, Caster)>>,
    next: Vec<Option<(u32, Caster)>>,
    /// Where each slot last was in that list.
    places: Vec<u32>,
    candidates: Candidates,
    solids: Vec<Solid>,
    frames: u64,
}

impl Casters {
    /// Calls `changed` with the old and the new state of each caster that differs. Objects outside
    /// the box from `low` to `high` count as absent.
    pub(super) fn update(
        &mut self,
        shot: Shot,
        [low, high]: [DVec3; 2],
        changed: &mut dyn FnMut(&Caster),
    ) {
        let (scene, inputs) = (shot.scene, shot.inputs(&shot.views[0].1));
        self.frames += 1;
        self.candidates.find(inputs, &|[from, to]| (from.cmple(high) & to.cmpge(low)).all());
        for (group, slots, own) in self.candidates.groups(inputs) {
            let Some((shape, has_shader)) = self.shape_of_group(scene, &scene.groups[group], own)
            else {
                continue;
            };
            for &slot in slots {
                let (object, details) =
                    (&scene.objects[slot as usize], &scene.details[slot as usize]);
                let (center, radius) = inputs.sphere(own, slot);
                let center = object.position + center.as_dvec3();
                let is_near = center.distance(center.max(low).min(high)) <= f64::from(radius);
                let is_solid = !object.is_special || (details.can_cast() && !details.is_scattered);
                if is_near && object.visible && object.casts_shadow && is_solid {
                    let shape = shape_of_object(scene, slot as usize, shape, has_shader);
                    let half = match own.has_plain_bounds {
                        true => {
                            scene.records.items()[slot as usize].basis().abs() * details.local_half
                        }
                        false => Vec3::splat(radius),
                    };
                    self.next.push(Some((
                        slot,
                        Caster { center, radius, half, layers: object.layers, shape },
                    )));
                }
            }
        }
        self.add_scatters(shot);

        self.places.resize(scene.objects.len(), 0);
        for (at, (slot, new)) in (0..).zip(self.next.iter().flatten()) {
            let old = self
                .objects
                .get_mut(std::mem::replace(&mut self.places[*slot as usize], at) as usize);
            let old = old.and_then(|old| old.take_if(|old| old.0 == *slot)).map(|old| old.1);
            if old != Some(*new) {
                old.iter().chain([new]).for_each(&mut *changed);
            }
        }
        self.objects.drain(..).flatten().for_each(|(_, gone)| changed(&gone));
        std::mem::swap(&mut self.objects, &mut self.next);
        self.update_solids(&scene.solids, changed);
    }

    /// Each counts as one caster that is everywhere.
    fn add_scatters(&mut self, Shot { scene, groups, .. }: Shot) {
        for (slot, batches) in &scene.scatters {
            let object = &scene.objects[*slot as usize];
            if object.visible
                && object.casts_shadow
                && scene.details[*slot as usize].can_cast()
                && let Some((shape, has_shader)) = self.shape_of_group(
                    scene,
                    &scene.groups[object.group],
                    &groups[object.group as usize],
                )
            {
                let shape =
                    shape_of_object(scene, *slot as usize, shape ^ batches.revision(), has_shader);
                let (center, radius, layers) = (object.position, 1e12, object.layers);
                self.next.push(Some((
                    *slot,
                    Caster { center, radius, half: Vec3::splat(radius), layers, shape },
                )));
            }
        }
    }

    fn update_solids(&mut self, solids: &[Solid], changed: &mut dyn FnMut(&Caster)) {
        let blend = self.solids.iter().chain(solids).map(|it| it.blend).fold(0.0, f32::max);
        for at in 0..solids.len().max(self.solids.len()) {
            let (old, new) = (self.solids.get(at), solids.get(at));
            for solid in old.into_iter().chain(new).filter(|_| old != new) {
                let radius = solid.shape.radius() + blend * 1.5;
                let (center, half, layers) = (solid.position, Vec3::splat(radius), solid.layers);
                changed(&Caster { center, radius, half, layers, shape: 0 });
            }
        }
        solids.clone_into(&mut self.solids);
    }

    /// A hash of what a group's shadows depend on, and whether a shader shapes them. It is `None` if
    /// the group casts none.
    fn shape_of_group(&self, scene: &Scene, group: &Group, own: &GpuGroup) -> Option<(u64, bool)> {
        let (mut shape, mut any_shader, mut any_holes) = (None, false, false);
        for part in own.parts.iter().filter(|part| part.variant.casts_shadow()) {
            let material = &part.material;
            let source = material.shader.as_ref().and_then(|it| it.source.as_ref()?.upgrade());
            let shader = source.as_ref().map(|it| &it.interface).filter(|it| it.shapes_shadow());
            let is_shaped =
                shader.is_some() || part.variant.has(Variant::CUTOUT | Variant::BLENDED);
            // Nothing here sees a camera turn, or a view or the host write to a texture.
            let is_live = shader.is_some_and(|it| it.reads_view)
                || (is_shaped && material.textures.iter().any(|it| it.is_live()));
            let revisions = material.textures.iter().map(|it| u64::from(it.revision()));
            let facts = [
                if is_shaped { revisions.sum() } else { 0 },
                Arc::as_ptr(&part.geometry).addr() as u64,
                u64::from(part.index) << 32 | u64::from(part.copies),
                if is_shaped { u64::from(material.serial) + 1 } else { 0 },
                if shader.is_some_and(|it| it.reads_time) { scene.time.to_bits() } else { 0 },
                if is_live { self.frames } else { 0 },
            ];
            shape = Some(xxh64(bytes_of(&facts), shape.unwrap_or(0)));
            any_shader |= shader.is_some();
            any_holes |= is_shaped;
        }
        let mut shape = shape?;
        if let Source::Mesh(mesh) = &group.source {
            shape = xxh64(bytes_of(&mesh.0.revision()), shape);
        }
        for each in group.overrides.iter().filter(|_| any_holes) {
            if let PartOverride::Material(material) = each {
                shape = xxh64(bytes_of(&material.0.revision()), shape);
            }
        }
        Some((shape, any_shader))
    }
}

fn shape_of_object(scene: &Scene, slot: usize, of_group: u64, has_shader: bool) -> u64 {
    let (record, generation) = (&scene.records.items()[slot], scene.objects[slot].generation);
    let seed = of_group ^ u64::from(generation);
    let mut shape = xxh64(bytes_of(&record.basis().to_cols_array()), seed);
    if let Some(rows) = &scene.details[slot].palette {
        let palette = &scene.palettes.items()[rows.start as usize..rows.end as usize];
        shape = xxh64(cast_slice(palette), shape);
    }
    if has_shader {
        shape = xxh64(bytes_of(&record.tint), shape);
        shape = scene.params_of(slot).fold(shape, |shape, it| xxh64(bytes_of(it), shape));
    }
    shape
}
