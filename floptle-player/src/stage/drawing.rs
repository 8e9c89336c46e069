//! Hands the stage's views to a renderer.

use floptle_render::{
    DrawError, Effects, Layers, Renderer, TextureHandle, ToneMapping, View, Viewport,
};
use glam::UVec2;

use super::Stage;
use super::views::Shot;

/// The views that are drawn once and have been, each with the texture that holds it.
pub(super) type Finished = Vec<(Shot, wgpu::TextureView)>;

impl Stage {
    /// Records a frame with all the game's views. With no `target` it only uploads.
    ///
    /// # Errors
    /// As [`Renderer::draw`].
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        target: Option<(&wgpu::TextureView, wgpu::TextureFormat)>,
    ) -> Result<(), DrawError> {
        let Some((screen, format)) = target else {
            return renderer.draw(encoder, &self.scene, &[]);
        };
        let (mut due, mut finished) = (Vec::new(), Vec::new());
        for shot in &self.shots {
            let texture = shot.target.as_ref().and_then(|target| renderer.target(target));
            let is_finished =
                |(old, held): &(Shot, _)| old == shot && Some(held) == texture.as_ref();
            match self.finished.iter().position(is_finished) {
                Some(at) => finished.push(self.finished.swap_remove(at)),
                None => due.push((shot, texture, None)),
            }
        }
        due.iter_mut().for_each(|(shot, _, effects)| *effects = shot.effects(self));
        let views = due.iter().map(|(shot, texture, effects)| {
            let camera = shot.camera.unwrap_or(self.camera);
            let view = match texture {
                Some(texture) => View::new(texture, TextureHandle::TARGET_FORMAT, camera),
                None => View::new(screen, format, camera),
            };
            shot.adjust(view.with_effects(effects.as_ref().unwrap_or(&self.effects)))
        });
        let outcome = renderer.draw(encoder, &self.scene, &views.collect::<Vec<_>>());
        let is_whole = !renderer.has_left_out_something() && !self.is_loading;
        let once = due.into_iter().filter(|it| is_whole && it.0.settings.once);
        finished.extend(once.filter_map(|(shot, texture, _)| Some((shot.clone(), texture?))));
        self.finished = finished;
        outcome
    }
}

impl Shot {
    fn effects(&self, stage: &Stage) -> Option<Effects> {
        let (floptle_sim::components::View { shadows, effects, .. }, all) =
            (&self.settings, &stage.effects);
        let own = match effects.unwrap_or(self.target.is_none()) {
            true if self.camera.is_none() && *shadows => return None,
            // The camera finishes what it sees in a mirror.
            false if self.settings.mirror => {
                Effects { tone_mapping: ToneMapping::None, msaa: all.msaa, ..Effects::default() }
            }
            // Only the camera's movement is known.
            true => Effects {
                motion_blur_from: all.motion_blur_from.filter(|_| self.camera.is_none()),
                ..all.clone()
            },
            false => Effects {
                exposure: all.exposure,
                tone_mapping: all.tone_mapping,
                msaa: all.msaa,
                ..Effects::default()
            },
        };
        Some(Effects {
            shadows: all.shadows.filter(|_| *shadows),
            // A target has a size of its own.
            resolution: if self.target.is_none() { all.resolution } else { 1.0 },
            lod_threshold: all.lod_threshold,
            ..own
        })
    }

    fn layers(&self) -> Layers {
        Layers(self.settings.layers.0.iter().fold(0, |bits, layer| bits | 1 << (layer - 1)))
    }

    fn adjust<'a>(&'a self, mut view: View<'a>) -> View<'a> {
        let (settings, texture) = (&self.settings, view.target.texture());
        let whole = UVec2::new(texture.width(), texture.height());
        let (corner, size) = settings.area(whole.as_dvec2());
        // Both edges are rounded, so that views that touch leave no gap.
        let [start, end] = [corner, corner + size].map(|at| at.round().as_uvec2());
        let (x, y, width, height) = (start.x, start.y, end.x - start.x, end.y - start.y);
        view.viewport = (end - start != whole).then_some(Viewport { x, y, width, height });
        view.overlay = !settings.sky && self.target.is_none() && self.camera.is_some();
        view.transparent = !settings.sky && self.target.is_some();
        (view.mirrored, view.layers, view.viewer) = (settings.mirror, self.layers(), self.viewer);
        view.surface = self.surface;
        view.name = settings.target.as_ref().map_or("the camera", |name| name.as_str());
        view
    }
}
