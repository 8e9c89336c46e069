//! What a renderer keeps for each scene. Scenes share none of it, so several can be in one submit.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Weak};

use crate::Scene;
use crate::graph::{BindGroups, Gpu, Scratch, Targets};
use crate::lighting::SceneShadows;
use crate::lighting::{EnvironmentMaps, Probes};
use crate::store::{Glyphs, GpuGroup, SceneMirror, Store, UiQuads};
use crate::visibility::{Lists, SceneIndex};

pub(super) struct SceneState {
    pub(super) source: Weak<AtomicU32>,
    /// The numbers of the renderer's draws in which it was first and last drawn.
    pub(super) first_draw: u64,
    pub(super) last_draw: u64,
    pub(super) mirror: SceneMirror,
    /// For each of the scene's groups.
    pub(super) groups: Vec<GpuGroup>,
    pub(super) index: SceneIndex,
    pub(super) glyphs: Glyphs,
    pub(super) ui_quads: UiQuads,
    pub(super) environment: EnvironmentMaps,
    pub(super) probes: Probes,
    pub(super) scratch: Scratch,
    pub(super) bind_groups: BindGroups,
    pub(super) shadows: SceneShadows,
    pub(super) views: Vec<ViewState>,
}

/// What a view keeps from one frame to the next.
pub(super) struct ViewState {
    pub(super) targets: Targets,
    pub(super) lists: Lists,
    pub(super) culled: Vec<Lists>,
}

impl ViewState {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { targets: Targets::default(), lists: Lists::new(&gpu.device), culled: Vec::new() }
    }
}

impl SceneState {
    pub(super) fn new(gpu: &Gpu, scene: &Scene, first_draw: u64) -> Self {
        let (groups, glyphs, bind_groups, shadows, views) = Default::default();
        let (source, mirror, scratch) = (
            Arc::downgrade(&scene.draws),
            SceneMirror::new(&gpu.device),
            Scratch::new(&gpu.device),
        );
        Self {
            source,
            first_draw,
            last_draw: 0,
            mirror,
            groups,
            index: SceneIndex::default(),
            glyphs,
            ui_quads: UiQuads::default(),
            environment: EnvironmentMaps::default(),
            probes: Probes::default(),
            scratch,
            bind_groups,
            shadows,
            views,
        }
    }

    /// Asks the store for all that the scene needs.
    pub(super) fn request(&mut self, gpu: &Gpu, store: &mut Store, scene: &Scene) {
        self.groups.resize_with(scene.groups.all.len(), GpuGroup::default);
        for (own, group) in self.groups.iter_mut().zip(&scene.groups.all) {
            match group {
                Some(group) => own.request(gpu, store, group),
                None => own.clear(),
            }
        }
        // A fault is reported by the pass that meets it.
        scene.visit_loose(&mut |image, shading| {
            image.inspect(|image| drop(store.image(gpu, image)));
            shading.inspect(|shading| drop(store.shading(gpu, shading)));
        });
    }

    pub(super) fn buffer_bytes(&self) -> u64 {
        let lists = self.views.iter().flat_map(|view| view.culled.iter().chain([&view.lists]));
        let lists =
            lists.flat_map(|lists| &lists.mirrors).map(|mirror| mirror.storage.buffer.size());
        self.mirror.bytes() + self.scratch.bytes() + self.ui_quads.bytes() + lists.sum::<u64>()
    }
}
