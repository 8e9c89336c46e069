//! Draws the editor: its viewport, its previews, and its interface over those.

mod painter;

use egui::{Context, FullOutput, TextureId};
use floptle_player::Runtime;
use floptle_player::render::{Camera, DrawError, Renderer};
use floptle_player::sim::Value;

use self::painter::{FORMAT, Painter};
use crate::Editor;
use crate::camera::FreeCamera;
use crate::log::{Level, Line};
use crate::panels::{Assets, Viewport};
use crate::preview::{Exhibit, THUMBNAIL_SIDE};

const EXHIBIT_SIDE: u32 = 384;

/// All that the viewport's picture depends on.
type Look = (u64, Option<FreeCamera>, [u32; 2], [bool; 2]);

/// The GPU's side of an [`Editor`].
pub struct Display {
    painter: Painter,
    world: Renderer,
    /// A renderer keeps much of the scene that it last drew, so the previews have their own.
    previews: Option<Renderer>,
    /// What the viewport and the inspector's preview show, once those are complete.
    drawn: Option<Look>,
    exhibited: Option<(floptle_fs::GamePath, FreeCamera, u64)>,
    textures_made: u64,
    problems: Vec<DrawError>,
}

impl std::fmt::Debug for Display {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Display").field("world", &self.world).finish_non_exhaustive()
    }
}

impl Display {
    /// For targets of this format. One that is not sRGB blends as egui expects.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let (painter, world) = (Painter::new(device, queue, format), Renderer::new(device, queue));
        Self {
            painter,
            world,
            previews: None,
            drawn: None,
            exhibited: None,
            textures_made: 2,
            problems: Vec::new(),
        }
    }

    /// Records the frame that [`Editor::ui`] has just laid out in `ctx`. The viewport is drawn only if it has changed.
    pub fn draw(
        &mut self,
        editor: &mut Editor,
        (ctx, output): (&Context, &mut FullOutput),
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
    ) {
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update(id, delta));
        }
        self.draw_viewport(editor, encoder);
        self.draw_previews(editor, ctx);
        if self.drawn.is_none() {
            ctx.request_repaint();
        }
        let primitives =
            ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        self.painter.paint(encoder, target, &primitives, output.pixels_per_point);
        output.textures_delta.free.drain().for_each(|id| drop(self.painter.textures.remove(&id)));
    }

    fn draw_viewport(&mut self, editor: &mut Editor, encoder: &mut wgpu::CommandEncoder) {
        let Viewport { camera, pixels, shows_grid, shows_colliders, .. } = editor.viewport;
        let (free, is_editing) = (editor.is_free().then_some(camera), editor.play.is_none());
        let look = (editor.revision, free, pixels, [shows_grid, shows_colliders]);
        if self.drawn == Some(look) {
            return;
        }
        let runtime = editor.runtime_mut();
        (runtime.overlay.shows_colliders, runtime.overlay.hides_interface) =
            (shows_colliders, free.is_some());
        runtime.textures.apply_to(&mut self.world);
        if is_editing {
            put_camera(runtime, camera.lens());
        }
        let stage = runtime.stage(pixels);
        let own_camera = stage.camera;
        if let Some(free) = free {
            (stage.camera, stage.effects.motion_blur_from, stage.effects.depth_of_field) =
                (free.lens(), None, None);
        }
        if is_editing && shows_grid {
            stage.effects.grid.get_or_insert_default();
        }
        let target = self.painter.texture(Viewport::TEXTURE, pixels);
        let failure = stage.draw(&mut self.world, encoder, Some((&target, FORMAT))).err();
        editor.viewport.game_camera = own_camera;
        self.drawn = (!self.world.uploads_pending() || failure.is_some()).then_some(look);
        for problem in self.world.problems().iter().chain(&failure) {
            if !self.problems.contains(problem) {
                editor.complain(Line::new(Level::Error, self.problems.push_mut(problem.clone())));
            }
        }
    }

    fn draw_previews(&mut self, editor: &mut Editor, ctx: &Context) {
        let Assets { thumbnails, exhibit, .. } = &mut editor.assets;
        let showing = exhibit.as_ref().map(|it| (it.path.clone(), it.camera, it.runtime.ticks()));
        if let Some(exhibit) = exhibit.as_mut().filter(|_| self.exhibited != showing) {
            self.draw_exhibit(exhibit, Assets::EXHIBIT, EXHIBIT_SIDE);
        }
        self.exhibited = showing;
        if let Some(path) = thumbnails.wanted.take() {
            self.painter.textures.retain(|id, _| {
                !matches!(id, TextureId::User(2..))
                    || thumbnails.drawn.values().any(|it| *it == Some(*id))
            });
            self.textures_made += 1;
            let id = TextureId::User(self.textures_made);
            let drawn = Exhibit::new(editor.blank.clone(), &path)
                .map(|mut it| self.draw_exhibit(&mut it, id, THUMBNAIL_SIDE));
            thumbnails.drawn.insert(path, drawn.ok().map(|()| id));
            ctx.request_repaint();
        }
    }

    fn draw_exhibit(&mut self, exhibit: &mut Exhibit, id: TextureId, side: u32) {
        let (target, Painter { device, queue, .. }) =
            (self.painter.texture(id, [side; 2]), &self.painter);
        let renderer = self.previews.get_or_insert_with(|| Renderer::new(device, queue));
        put_camera(&mut exhibit.runtime, exhibit.camera.lens());
        let stage = exhibit.runtime.stage([side; 2]);
        loop {
            let mut encoder = device.create_command_encoder(&Default::default());
            let has_failed = stage.draw(renderer, &mut encoder, Some((&target, FORMAT))).is_err();
            queue.submit([encoder.finish()]);
            if has_failed || !renderer.uploads_pending() {
                return;
            }
        }
    }
}

/// Terrain and scatter take their detail from the world's own camera.
fn put_camera(runtime: &mut Runtime, lens: Camera) {
    let (state, fov) = (runtime.state_mut(), crate::camera::FOV.to_degrees());
    let (camera, rotation) = (state.camera(), lens.rotation.as_dquat().normalize());
    drop(state.set_named(
        camera,
        "node",
        [("pos", Value::Vector(lens.position)), ("rotation", Value::Rotation(rotation))],
    ));
    drop(state.set_named(
        camera,
        "lens",
        [
            ("fov", Value::Number(fov)),
            ("orthographic", Value::Nil),
            ("near", Value::Number(lens.near.into())),
        ],
    ));
}
