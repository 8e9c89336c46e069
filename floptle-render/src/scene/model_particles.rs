//! Particles that are models, such as rubble and leaves.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::{Emitter, Model, ObjectId, Scene};

/// The objects that show an emitter's particles as a model. They are instanced, lit and shadowed as
/// any others. Keep such an emitter out of [`Scene::emitters`], which would draw its squares too.
#[derive(Debug, Default)]
pub struct ModelParticles(Vec<ObjectId>);

impl ModelParticles {
    /// Gives each particle an object, scaled by its size and tinted by its colour.
    pub fn show(&mut self, scene: &mut Scene, emitter: &Emitter, model: &Arc<Model>) {
        let alive = emitter.particles.alive();
        let is_same = |id: &ObjectId| scene.model(*id).is_some_and(|it| Arc::ptr_eq(it, model));
        let kept = if self.0.first().is_some_and(is_same) { alive.len() } else { 0 };
        self.0.drain(kept.min(self.0.len())..).for_each(|id| scene.remove(id));
        self.0.resize_with(alive.len(), || scene.add(model));
        for (&id, particle) in self.0.iter().zip(alive) {
            // Each tumbles about an axis of its own, which comes from numbers that it keeps for life.
            let bits =
                (particle.spin.to_bits() ^ particle.lifetime.to_bits()).wrapping_mul(0x9E37_79B9);
            let axis = Vec3::from([8, 16, 24].map(|shift| f32::from((bits >> shift) as i8)));
            let rotation = Quat::from_axis_angle(axis.normalize_or(Vec3::X), particle.angle);
            scene.set_transform(
                id,
                particle.position,
                rotation,
                Vec3::splat(emitter.size_of(particle)),
            );
            scene.set_tint(id, emitter.color_of(particle));
            scene.set_layers(id, emitter.layers);
        }
    }

    /// Takes the objects out of the scene.
    pub fn clear(&mut self, scene: &mut Scene) {
        self.0.drain(..).for_each(|id| scene.remove(id));
    }
}
