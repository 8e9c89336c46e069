//! The particles that are alive. They are only seen, so they are no part of the game's state.

use std::collections::BTreeMap;
use std::sync::Arc;

use floptle_render::{Emitter, ModelParticles, Scene};
use floptle_sim::components::Particles;
use floptle_sim::{Effect, NodeId, OneOrMore, State};
use glam::DAffine3;

use super::library::{Library, picture_or_texture};
use super::objects::Drawn;
use crate::Asset;
use crate::assets::Assets;

/// In the whole world. While there are this many, no more are born.
const MAX_PARTICLES: usize = 250_000;

/// Of one emitter whose particles are models.
const MAX_MODELS: usize = 4096;

pub(super) struct Emitters {
    /// By their nodes' serial numbers.
    attached: BTreeMap<u64, Source>,
    /// Emitters whose node is gone, kept until their last particle dies.
    orphans: Vec<Source>,
    /// How many more particles may be born.
    room: usize,
    /// For each emitter whose particles are models, in the order that they were last shown.
    models: Vec<ModelParticles>,
}

struct Source {
    settings: Option<Arc<Particles>>,
    emitter: Emitter,
    /// To be let go at the end of the next tick that time passes in.
    burst: usize,
}

impl Default for Emitters {
    fn default() -> Self {
        Self {
            attached: BTreeMap::new(),
            orphans: Vec::new(),
            room: MAX_PARTICLES,
            models: Vec::new(),
        }
    }
}

impl Emitters {
    fn source(&mut self, serial: u64) -> &mut Source {
        self.attached.entry(serial).or_insert_with(|| {
            let particles = floptle_render::Particles::seeded(serial << 32);
            Source {
                settings: None,
                emitter: Emitter { particles, ..Emitter::default() },
                burst: 0,
            }
        })
    }

    pub(super) fn take(&mut self, effect: Effect) {
        match effect {
            Effect::Burst { serial, count } => self.source(serial).burst += count as usize,
            Effect::EmitterDestroyed { serial, particles, matrix } => {
                self.source(serial).configure(particles);
                let Some(mut source) = self.attached.remove(&serial) else { return };
                source.advance(&matrix, 0.0, &mut self.room);
                source.emitter.rate = 0.0;
                if !source.emitter.particles.is_empty() {
                    self.orphans.push(source);
                }
            }
            Effect::EmitterRemoved(serial) => self.remove(serial),
            Effect::SceneEnded => {
                *self = Self { models: std::mem::take(&mut self.models), ..Self::default() };
            }
        }
    }

    /// Drops the emitter of a node that has lost its particles.
    pub(super) fn remove(&mut self, serial: u64) {
        self.attached.remove(&serial);
    }

    /// Takes a tick, for the `nodes` that have particles.
    pub(super) fn advance(&mut self, state: &State, nodes: impl Iterator<Item = NodeId>) {
        let alive =
            self.attached.values().chain(&self.orphans).map(|it| it.emitter.particles.len());
        let mut room = MAX_PARTICLES.saturating_sub(alive.sum());
        for id in nodes {
            let node = &state.tree[id];
            if let Some(settings) = node.shared_component() {
                let source = self.source(node.serial);
                source.configure(settings);
                source.emitter.layers = Drawn::of(state, Some(id), 1.0).layers;
                source.advance(&state.tree.world_matrix(id), state.time.dt, &mut room);
            }
        }
        self.room = room;
        self.orphans.retain_mut(|orphan| {
            orphan.emitter.advance(state.time.dt as f32);
            !orphan.emitter.particles.is_empty()
        });
    }

    pub(super) fn has_models(&self) -> bool {
        !self.models.is_empty()
    }

    pub(super) fn show_models(&mut self, scene: &mut Scene, assets: &Assets) {
        let mut shown = 0;
        for Source { settings, emitter, .. } in self.attached.values().chain(&self.orphans) {
            let file = settings.as_ref().and_then(|it| it.model.as_ref());
            let file = file.filter(|_| !emitter.particles.is_empty());
            if let Some(Ok(Asset::Model(model))) = file.and_then(|it| assets.outcome(&it.0)) {
                self.models.resize_with(self.models.len().max(shown + 1), Default::default);
                self.models[shown].show(scene, emitter, model);
                shown += 1;
            }
        }
        self.models.drain(shown..).for_each(|mut unused| unused.clear(scene));
    }

    pub(super) fn of_node(
        &self,
        serial: u64,
        library: &mut Library,
        assets: &Assets,
    ) -> Option<Emitter> {
        self.attached.get(&serial)?.drawn(library, assets)
    }

    pub(super) fn orphans(
        &self,
        library: &mut Library,
        assets: &Assets,
    ) -> impl Iterator<Item = Emitter> {
        self.orphans.iter().filter_map(|orphan| orphan.drawn(library, assets))
    }
}

impl Source {
    fn configure(&mut self, settings: Arc<Particles>) {
        if self.settings.as_ref().is_some_and(|old| Arc::ptr_eq(old, &settings)) {
            return;
        }
        let ends = |OneOrMore(all): &OneOrMore<f64>| {
            [all.first(), all.last()].map(|end| end.copied().unwrap_or_default() as f32)
        };
        self.emitter = Emitter {
            rate: settings.rate as f32,
            radius: settings.radius as f32,
            spread: settings.spread as f32,
            speed: ends(&settings.speed),
            lifetime: ends(&settings.life),
            gravity: settings.gravity.as_vec3(),
            drag: settings.drag as f32,
            spin: settings.spin as f32,
            colors: settings.colors.0.iter().map(|color| color.to_linear()).collect(),
            sizes: settings.sizes.0.iter().map(|&size| size as f32).collect(),
            additive: settings.additive,
            is_trail: settings.trail,
            ..std::mem::take(&mut self.emitter)
        };
        self.settings = Some(settings);
    }

    fn advance(&mut self, at: &DAffine3, seconds: f64, room: &mut usize) {
        let Self { settings: Some(settings), emitter, burst } = self else { return };
        let before = emitter.particles.len();
        let own_room =
            settings.model.as_ref().map_or(usize::MAX, |_| MAX_MODELS.saturating_sub(before));
        let most = own_room as f64 / seconds.max(1e-3);
        emitter.rate = if *room == 0 { 0.0 } else { settings.rate.min(most) as f32 };
        emitter.position = at.translation;
        emitter.direction = at.transform_vector3(settings.direction).as_vec3();
        emitter.advance(seconds as f32);
        emitter.burst(std::mem::take(burst).min(*room).min(own_room));
        *room = (*room + before).saturating_sub(emitter.particles.len());
    }

    fn drawn(&self, library: &mut Library, assets: &Assets) -> Option<Emitter> {
        let has_squares =
            |it: &&Arc<Particles>| it.model.is_none() && !self.emitter.particles.is_empty();
        let settings = self.settings.as_ref().filter(has_squares)?;
        let (picture, texture) =
            picture_or_texture(settings.image.as_ref().and_then(|it| library.image(it, assets)));
        let shading = settings
            .shader
            .as_ref()
            .and_then(|it| library.shading(&it.0, &settings.params, assets));
        Some(Emitter { picture, texture, shading, ..self.emitter.clone() })
    }
}
