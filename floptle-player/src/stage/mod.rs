//! The world becomes something to draw. The stage only reads it, and keeps its own books.

mod attachments;
#[cfg(feature = "screen")]
mod drawing;
mod emitters;
mod interface;
mod landscape;
mod library;
mod look;
mod materials;
mod meshes;
mod objects;
mod posing;
mod scatters;
mod stillness;
mod styles;
#[cfg(feature = "screen")]
mod terrains;
mod views;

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
    shots: Vec<views::Shot>,
    #[cfg(feature = "screen")]
    finished: drawing::Finished,
    /// Whether a file that some view may show is on its way.
    is_loading: bool,
    objects: objects::Objects,
    pace: posing::Pace,
    posed: usize,
    attachments: attachments::Attachments,
    landscape: landscape::Landscape,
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
        Self {
            shots: Vec::new(),
            #[cfg(feature = "screen")]
            finished: Vec::new(),
            is_loading: false,
            landscape: Default::default(),
            pace: Default::default(),
            posed: 0,
            scene,
            camera,
            effects,
            title,
            objects,
            attachments,
            painted,
            stillness,
            arrived,
        }
    }

    pub(crate) fn note_arrivals(&mut self, state: &State, arrivals: &[Loaded]) {
        for (path, _) in arrivals.iter().filter(|it| !crate::jobs::is_job(&it.0)) {
            self.painted.forget();
            self.arrived.insert(path.clone());
        }
        let has_model = arrivals.iter().any(|it| matches!(it.1, Ok(Asset::Model(_))));
        self.attachments.arrivals += u32::from(has_model);
        let is_shown =
            |it: &&Loaded| matches!(it.1, Ok(Asset::Picture(_) | Asset::Shader(_)) | Err(_));
        // `collect` would bring a sort of its own into the page.
        let mut files = BTreeSet::new();
        files.extend(arrivals.iter().filter(is_shown).map(|(path, _)| path.clone()));
        if files.is_empty() {
            return;
        }
        self.objects.library.forget_shadings();
        self.objects.styles.looks.forget();
        self.stillness.is_stirred = true;
        for (id, node) in state.tree.iter() {
            let named = node.component().map(|own: &Material| state.schema().files_of(own));
            if named.is_some_and(|named| named.iter().any(|path| files.contains(path))) {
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
        if matches!(effect, Effect::SceneEnded) {
            // The new scene's targets may have the old one's names.
            self.objects.library = Default::default();
            self.objects.styles.looks.forget();
            self.painted.forget();
        }
        self.attachments.take_effect(effect);
    }

    pub(crate) fn advance_particles(&mut self, state: &State) {
        self.attachments.advance_particles(state);
    }

    /// Shows the world `fraction` of the way through its last tick.
    pub(crate) fn update(&mut self, world: &World, fraction: f64) {
        let state = &world.state;
        self.stillness.is_stirred |=
            self.objects.is_stale() || self.attachments.emitters.has_models();
        self.is_loading = world.assets.is_expecting();
        self.objects.library.begin_frame();
        self.objects.update(&mut self.scene, state, &world.assets, fraction);
        let library = &mut self.objects.library;
        self.attachments.update(&mut self.scene, library, world, fraction);
        self.camera = look::camera(state, state.camera(), fraction);
        views::list(&mut self.shots, state, library, &self.camera, fraction);
        self.scene.time = state.time.now - (1.0 - fraction) * state.time.dt;
        look::update(&mut self.scene, &mut self.effects, library, world, fraction);
        self.stillness.is_animated = !state.animated().is_empty()
            || library.has_shadings()
            || self.objects.styles.looks.are_animated();
        if !self.landscape.is_idle(&self.attachments.landscapes) {
            let others = self.shots.iter().filter_map(|shot| shot.camera);
            let cameras = &Vec::from_iter([self.camera].into_iter().chain(others));
            let (objects, lod_threshold) = (&self.objects, self.effects.lod_threshold);
            let sight = landscape::Sight { world, objects, cameras, lod_threshold, fraction };
            self.landscape.update(&mut self.scene, &sight, &self.attachments.landscapes);
        }

        let may_skip = world.look.animation_lod && fraction < 1.0;
        let cameras = self.shots.iter().map(|shot| shot.camera.as_ref().unwrap_or(&self.camera));
        self.pace.begin_frame(self.scene.time, cameras.filter(|_| may_skip));
        self.posed = self.objects.pose_animated(&mut self.scene, state, &self.pace, fraction);
    }

    /// How many animated models were posed for this frame. Those that look small are not posed for each.
    pub fn models_posed(&self) -> usize {
        self.posed
    }
}
