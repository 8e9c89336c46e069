//! Draws the scene from each probe's middle, one probe in a frame.

use glam::{Mat3, Quat, Vec3};
use wgpu::TextureUsages as Usage;

use super::EnvironmentMaps;
use crate::graph::{Gpu, Slot, texture};
use crate::{Camera, Effects, Layers, Probe, Projection, Scene, ToneMapping, View, Viewport};

const FACE_SIDE: u32 = 128;

/// Each drawing is lit by the last, and so adds a bounce.
const BOUNCES: u32 = 3;

#[derive(Default)]
pub(crate) struct Probes {
    /// Each as it was last seen, and how many more times it is to be drawn.
    known: Vec<(Probe, u32)>,
    last: usize,
    faces: Option<wgpu::TextureView>,
}

/// One drawing of a probe.
pub(crate) struct Capture {
    index: usize,
    probe: Probe,
    faces: wgpu::TextureView,
    effects: Effects,
}

impl Probes {
    pub(crate) fn follow(&mut self, scene: &Scene, are_all_stale: bool) {
        let given = &scene.environment.probes;
        let count = given.len().min(Probe::MAX);
        self.known.truncate(count);
        self.known.extend(given[self.known.len()..count].iter().map(|&it| (it, BOUNCES)));
        for (known, &probe) in self.known.iter_mut().zip(given) {
            if are_all_stale || known.0 != probe {
                *known = (probe, BOUNCES);
            }
        }
        self.faces.take_if(|_| count == 0);
    }

    pub(crate) fn are_unfinished(&self) -> bool {
        self.known.iter().any(|it| it.1 > 0)
    }

    /// The next one that is due. `usual` is how the host draws.
    pub(crate) fn next(&mut self, gpu: &Gpu, usual: &Effects) -> Option<Capture> {
        let count = self.known.len();
        let mut in_turn = (1..=count).map(|step| (self.last + step) % count);
        let index = in_turn.find(|&at| self.known[at].1 > 0 || self.known[at].0.is_live)?;
        let (size, usage) = ([3, 2].map(|it| it * FACE_SIDE), Usage::RENDER_ATTACHMENT);
        let make = || {
            texture(
                &gpu.device,
                "probe",
                size,
                1,
                Slot::COLOR_FORMAT,
                usage | Usage::TEXTURE_BINDING,
            )
        };
        let probe = self.known[index].0;
        let effects = Effects {
            // A picture ends at 1. `environment_maps.wgsl` undoes this.
            exposure: 1.0 / 16.0,
            tone_mapping: ToneMapping::None,
            shadows: usual.shadows.map(|mut shadows| {
                (shadows.distance, shadows.resolution) = (probe.size.length(), 256);
                shadows
            }),
            msaa: false,
            ..Effects::DEFAULT
        };
        Some(Capture { index, probe, faces: self.faces.get_or_insert_with(make).clone(), effects })
    }

    /// Hands a finished drawing to the next frame.
    pub(crate) fn finish(&mut self, capture: Capture, maps: &mut EnvironmentMaps) {
        self.last = capture.index;
        self.known[self.last].1 = self.known[self.last].1.saturating_sub(1);
        maps.probe = Some((EnvironmentMaps::tile_of_probe(self.last), capture.faces));
        maps.probe_is_stale.set(true);
    }
}

impl Capture {
    /// Along +X, +Y and +Z in the first row, and the other ways in the second.
    pub(crate) fn views(&self) -> impl Iterator<Item = View<'_>> {
        (0..6).map(|face| {
            let (axis, row) = (face % 3, face / 3);
            let forward = Vec3::AXES[axis] * [1.0, -1.0][row];
            let up = Vec3::AXES[(axis + 1) % 3];
            let camera = Camera {
                position: self.probe.position,
                rotation: Quat::from_mat3(&Mat3::from_cols(forward.cross(up), up, -forward)),
                projection: Projection::Perspective { fov_y: std::f32::consts::FRAC_PI_2 },
                near: (self.probe.size.abs().min_element() * 0.01).max(1e-6),
                ..Camera::default()
            };
            let [x, y] = [axis, row].map(|at| at as u32 * FACE_SIDE);
            let mut view = View::new(&self.faces, Slot::COLOR_FORMAT, camera)
                .with_viewport(Viewport { x, y, width: FACE_SIDE, height: FACE_SIDE })
                .with_effects(&self.effects)
                .with_layers(Layers::FIRST)
                .without_ui()
                .named("probe");
            // It has no view model.
            view.viewer = u32::MAX;
            view
        })
    }
}
