//! The world becomes something to draw. The stage only reads it, and keeps its own books.

mod attachments;
mod emitters;
mod interface;
mod look;
mod materials;
mod objects;
mod stillness;

use std::collections::BTreeSet;

use floptle_fs::GamePath;
use floptle_render::{Camera, Effects, Scene};
use floptle_sim::components::Material;
use floptle_sim::{Change, Changes, Effect, State};

pub use interface::Overlay;

use crate::Asset;
use crate::assets::Loaded;
use crate::world::World;

/// The game as it should look now, ready for floptle-render.
pub struct Stage {
    /// What there is to draw.
    pub scene: Scene,
    /// Where it is seen from.
    pub camera: Camera,
    /// How the picture is finished.
    pub effects: Effects,
    title: String,
    objects: objects::Objects,
    attachments: attachments::Attachments,
    painted: interface::Painted,
    stillness: stillness::Stillness,
    /// What the host has not been given yet.
    pub(crate) arrived: BTreeSet<GamePath>,
}

impl std::fmt::Debug for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stage").field("camera", &self.camera).finish_non_exhaustive()
    }
}

impl Stage {
    pub(crate) fn new(title: String) -> Self {
        let (scene, camera, effects, objects, attachments, painted, stillness, arrived) =
            Default::default();
        Self { scene, camera, effects, title, objects, attachments, painted, stillness, arrived }
    }

    pub(crate) fn note_arrivals(&mut self, state: &State, arrivals: &[Loaded]) {
        for (path, _) in arrivals {
            self.painted.forget();
            self.arrived.insert(path.clone());
        }
        let found = arrivals.iter().filter(|it| matches!(it.1, Ok(Asset::Picture(_)) | Err(_)));
        // `collect` would bring a sort of its own into the page.
        let mut pictures = BTreeSet::new();
        pictures.extend(found.map(|(path, _)| path.clone()));
        for (id, node) in state.tree.iter().take_while(|_| !pictures.is_empty()) {
            let picture = node.component().and_then(|own: &Material| own.image.as_ref());
            if picture.is_some_and(|path| pictures.contains(path)) {
                self.note(Change { slot: id.slot(), node: Some(id), what: Changes::ALL });
            }
        }
    }

    /// Call [`Self::list_components`] after a batch of these.
    #[inline(always)]
    pub(crate) fn note(&mut self, change: Change) {
        self.stillness.is_stirred = true;
        self.objects.note(&mut self.scene, change);
        self.attachments.note(change);
    }

    pub(crate) fn list_components(&mut self, state: &State) {
        self.attachments.list(state);
    }

    pub(crate) fn take_effect(&mut self, effect: Effect) {
        self.attachments.take_effect(effect);
    }

    pub(crate) fn advance_particles(&mut self, state: &State) {
        self.attachments.advance_particles(state);
    }

    /// Shows the world `fraction` of the way through its last tick.
    pub(crate) fn update(&mut self, world: &World, fraction: f64) {
        let state = &world.state;
        self.stillness.is_stirred |= self.objects.is_stale();
        self.stillness.is_animated = !state.animated().is_empty();
        self.objects.update(&mut self.scene, state, &world.assets, fraction);
        self.attachments.update(&mut self.scene, world, fraction);
        self.camera = look::camera(state, fraction);
        self.scene.time = state.time.now - (1.0 - fraction) * state.time.dt;
        look::update(&mut self.scene, &mut self.effects, world, fraction);
    }
}
