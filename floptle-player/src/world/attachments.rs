//! What a node can carry besides a model: lights, particles, sprites and solids.

use std::collections::BTreeMap;

use floptle_fs::GamePath;
use floptle_render::{Color, Emitter, Light, Light2d, Projection, Solid};
use glam::{DVec3, Vec2};

use super::{NodeId, World};

/// In the whole world. While there are this many, no more are born.
pub(super) const MAX_PARTICLES: usize = 250_000;

/// Each is in its node's own space.
#[derive(Default)]
pub(crate) struct Attachments {
    pub(crate) light: Option<Light>,
    pub(crate) light_2d: Option<Light2d>,
    pub(crate) solid: Option<Solid>,
    pub(crate) sprite: Option<Sprite>,
    pub(crate) particles: Option<Particles>,
    /// From a level's camera.
    pub(crate) lens: Option<Projection>,
}

/// In order of making, which is the order in which solids carve and level sprites overlap.
pub(crate) type Attached = BTreeMap<u64, (NodeId, Attachments)>;

#[derive(Clone)]
pub(crate) struct Particles {
    pub(crate) emitter: Emitter,
    pub(crate) picture: Option<GamePath>,
    pub(crate) direction: DVec3,
    /// To be let go at the end of this tick, from wherever the node is then.
    pub(crate) burst: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Sprite {
    pub(crate) picture: Option<GamePath>,
    pub(crate) size: Vec2,
    /// How many columns and rows of frames the picture has.
    pub(crate) sheet: [u32; 2],
    /// The frames to show in turn, counted from 1 along the rows.
    pub(crate) frames: Vec<u32>,
    pub(crate) frames_per_second: f64,
    pub(crate) is_looped: bool,
    /// The game's time when `frames` was set.
    pub(crate) began: f64,
    /// Rows of frames from the top, with 0 for a gap. With any, the sprite is a grid of them.
    pub(crate) tiles: Vec<Vec<u32>>,
    pub(crate) is_crisp: bool,
    pub(crate) is_unlit: bool,
    pub(crate) blocks_light: bool,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            picture: None,
            size: Vec2::ONE,
            sheet: [1, 1],
            frames: vec![1],
            frames_per_second: 10.0,
            is_looped: true,
            began: 0.0,
            tiles: Vec::new(),
            is_crisp: false,
            is_unlit: false,
            blocks_light: false,
        }
    }
}

impl Sprite {
    pub(crate) fn frame_at(&self, time: f64) -> u32 {
        let (count, shown) =
            (self.frames.len() as u64, ((time - self.began) * self.frames_per_second) as u64);
        let index =
            if self.is_looped { shown % count.max(1) } else { shown.min(count.saturating_sub(1)) };
        self.frames.get(index as usize).copied().unwrap_or(1)
    }
}

/// What a script has changed of a node's model: every material, and which parts are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surface {
    pub(crate) hidden_parts: Vec<String>,
    pub(crate) picture: Option<GamePath>,
    pub(crate) tiling: Option<f32>,
    pub(crate) is_crisp: Option<bool>,
    pub(crate) metallic: Option<f32>,
    pub(crate) roughness: Option<f32>,
    pub(crate) emissive: Option<Color>,
    pub(crate) cutout: Option<f32>,
    pub(crate) is_blended: Option<bool>,
    pub(crate) is_unlit: Option<bool>,
    pub(crate) is_double_sided: Option<bool>,
}

impl World {
    pub(crate) fn attachments(&self, id: NodeId) -> Option<&Attachments> {
        self.attached.get(&self.tree[id].serial).map(|entry| &entry.1)
    }

    pub(crate) fn attachments_mut(&mut self, id: NodeId) -> &mut Attachments {
        &mut self
            .attached
            .entry(self.tree[id].serial)
            .or_insert_with(|| (id, Attachments::default()))
            .1
    }

    /// Lets a node's last particles live out their lives. Call it while the node is in the tree.
    pub(super) fn detach(&mut self, id: NodeId) {
        let attachments = self.attached.remove(&self.tree[id].serial);
        if let Some(mut particles) = attachments.and_then(|entry| entry.1.particles) {
            particles.advance(&self.tree.world_matrix(id), 0.0, &mut self.particle_room);
            particles.emitter.rate = 0.0;
            if !particles.emitter.particles.is_empty() {
                self.stray_particles.push(particles);
            }
        }
    }

    pub(crate) fn advance_particles(&mut self, seconds: f64) {
        let attached = self.attached.values().filter_map(|(_, own)| own.particles.as_ref());
        let alive = attached.chain(&self.stray_particles).map(|each| each.emitter.particles.len());
        self.particle_room = MAX_PARTICLES.saturating_sub(alive.sum());
        for (id, attachments) in self.attached.values_mut() {
            if let Some(particles) = &mut attachments.particles {
                particles.advance(&self.tree.world_matrix(*id), seconds, &mut self.particle_room);
            }
        }
        self.stray_particles.retain_mut(|stray| {
            stray.emitter.advance(seconds as f32);
            !stray.emitter.particles.is_empty()
        });
    }
}

impl Particles {
    fn advance(&mut self, at: &glam::DAffine3, seconds: f64, room: &mut usize) {
        let (before, rate) = (self.emitter.particles.len(), self.emitter.rate);
        self.emitter.rate = if *room == 0 { 0.0 } else { rate };
        self.emitter.position = at.translation;
        self.emitter.direction = at.transform_vector3(self.direction).as_vec3();
        self.emitter.advance(seconds as f32);
        self.emitter.burst(std::mem::take(&mut self.burst).min(*room));
        self.emitter.rate = rate;
        *room = (*room + before).saturating_sub(self.emitter.particles.len());
    }
}
