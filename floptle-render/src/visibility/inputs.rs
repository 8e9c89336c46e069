//! What the lists are made from, and what is asked of one object.

use glam::{DVec3, Vec3};

use super::{Frustum, Lens, SceneIndex};
use crate::scene::groups::Group;
use crate::scene::object::Object;
use crate::store::{GpuGroup, GpuPart, Variant};
use crate::{Layers, Scene};

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) scene: &'a Scene,
    /// For each of the scene's groups.
    pub(crate) groups: &'a [GpuGroup],
    pub(crate) index: &'a SceneIndex,
    pub(crate) lens: &'a Lens,
}

/// The sphere around an object, from its position. Its mesh may change, or its shader move its vertices.
#[inline(never)]
pub(super) fn sphere_of(scene: &Scene, own: &GpuGroup, slot: u32) -> (Vec3, f32) {
    let (object, record) = (&scene.objects[slot as usize], &scene.records.items()[slot as usize]);
    let (center, radius) = match own.mesh_sphere {
        Some((center, radius)) => (record.basis() * center, radius * record.stretch),
        None => (object.center, object.radius),
    };
    (center, own.reach.widen(radius))
}

impl Inputs<'_> {
    /// Whether a box of the world may be in a frustum.
    pub(crate) fn may_see(self, frustum: &Frustum, [low, high]: [DVec3; 2]) -> bool {
        let center = self.lens.relative((low + high) / 2.0);
        // The margin covers what is lost to rounding.
        frustum.touches_box(center, ((high - low) / 2.0).as_vec3() * 1.0001 + center.abs() * 1e-5)
    }

    /// Gives `go_on` every awake object, and each at rest in a box that `enters` accepts, for as long
    /// as it says so.
    pub(crate) fn visit(
        self,
        enters: &dyn Fn([DVec3; 2]) -> bool,
        go_on: &mut dyn FnMut(u32, &GpuGroup) -> bool,
    ) {
        let mut go_on = |slot: usize| {
            let object = &self.scene.objects[slot];
            let own = self.groups.get(object.group as usize).filter(|_| object.generation != 0);
            own.is_none_or(|own| own.parts.is_empty() || go_on(slot as u32, own))
        };
        if !self.index.pays(self.scene) {
            _ = (0..self.scene.objects.len()).all(go_on);
        } else if self.index.awake.iter().all(&mut go_on) {
            self.index.visit(self.lens.position, enters, &mut |slots| {
                slots.iter().all(|&it| go_on(it as usize))
            });
        }
    }

    #[inline]
    pub(super) fn cull(
        self,
        slots: &[u32],
        own: &GpuGroup,
        frustum: &Frustum,
        layers: Layers,
        mut keep: impl FnMut(u32, &Object),
    ) {
        for &slot in slots {
            let object = &self.scene.objects[slot as usize];
            let (center, radius) = self.sphere(own, slot);
            let center = self.lens.relative(object.position) + center;
            if object.visible && object.layers.meets(layers) && frustum.touches(center, radius) {
                keep(slot, object);
            }
        }
    }

    /// The sphere around an object, from its position.
    #[inline]
    pub(crate) fn sphere(self, own: &GpuGroup, slot: u32) -> (Vec3, f32) {
        let object = &self.scene.objects[slot as usize];
        if own.has_plain_bounds {
            (object.center, object.radius)
        } else {
            sphere_of(self.scene, own, slot)
        }
    }

    /// A part's variant, wound as this object has it. Until the other pipeline is ready, a mirrored
    /// object is better seen inside out than not at all.
    pub(super) fn facing(self, group: u32, slot: u32, part: &GpuPart) -> Variant {
        let is_ready = self.groups[group as usize].uses & Group::MIRRORED != 0;
        let is_mirrored = || {
            self.scene.objects[slot as usize].mirrored != self.scene.is_flipped(slot, part.index)
        };
        part.variant.mirrored(is_ready && is_mirrored())
    }

    /// The middle of a part of an object at rest, from the camera.
    pub(super) fn part_center(self, slot: u32, part: &GpuPart) -> Vec3 {
        let position = self.scene.objects[slot as usize].position;
        self.lens.relative(position)
            + self.scene.records.items()[slot as usize].basis() * part.center
    }
}
