//! Draws egui as a pass. It uses no wgpu of egui's, so the two need not agree on a version.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, ImageData, TextureId};
use floptle_render::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Style};
use floptle_render::{DrawError, Image, Renderer, TextureHandle, TextureLayout, Viewport};

#[derive(Default)]
struct Painting {
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    textures: HashMap<TextureId, TextureHandle>,
    /// What egui has let go of, and the frame that is about to be drawn may still show.
    freed: Vec<TextureId>,
}

/// Hands egui's output to the pass.
#[derive(Clone, Default)]
pub(crate) struct Painter(Arc<Mutex<Painting>>);

impl Painter {
    pub(crate) fn add_to(renderer: &mut Renderer) -> Result<Self> {
        let (painter, wgsl) = (Self::default(), include_str!("egui.wgsl"));
        let program = Program::new(renderer.gpu(), "egui.wgsl", wgsl)?;
        renderer.add_pass(EguiPass(painter.clone(), program));
        Ok(painter)
    }

    /// Lets egui show one of the renderer's textures, such as a view's target.
    pub(crate) fn register(&self, texture: &TextureHandle) -> TextureId {
        let textures = &mut self.lock().textures;
        let unused = (0..).map(TextureId::User).find(|id| !textures.contains_key(id));
        let id = unused.expect("the range is endless");
        textures.insert(id, texture.clone());
        id
    }

    /// Takes what the next frame is to show.
    pub(crate) fn update(&self, egui: &egui::Context, output: &mut egui::FullOutput) -> Result<()> {
        let Painting { primitives, pixels_per_point, textures, freed } = &mut *self.lock();
        freed.drain(..).for_each(|id| drop(textures.remove(&id)));
        freed.extend(output.textures_delta.free.drain());
        for (id, deltas) in output.textures_delta.set.drain() {
            for ImageDelta { image: ImageData::Color(image), pos, .. } in deltas {
                if pos.is_none() {
                    let size = [image.width(), image.height()].map(|side| side as u32);
                    let layout = TextureLayout::new(wgpu::TextureFormat::Rgba8UnormSrgb, size);
                    textures.insert(id, TextureHandle::new("egui", layout)?);
                }
                let ([x, y], texture) = (pos.unwrap_or_default(), &textures[&id]);
                let pitch = texture.size()[0] as usize * 4;
                texture.edit(0, |bytes| {
                    let rows = image.as_raw().chunks(image.width() * 4);
                    for (to, from) in bytes.chunks_mut(pitch).skip(y).zip(rows) {
                        to[x * 4..][..from.len()].copy_from_slice(from);
                    }
                })?;
            }
        }
        *pixels_per_point = output.pixels_per_point;
        *primitives = egui.tessellate(std::mem::take(&mut output.shapes), *pixels_per_point);
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Painting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct EguiPass(Painter, Program);

impl Pass for EguiPass {
    fn name(&self) -> &str {
        "egui"
    }

    fn declare(&self, plan: &mut Plan) {
        if plan.has_ui {
            plan.draw_on(Slot::TARGET);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let (painting, style) = (self.0.lock(), Style::screen("paint").blended());
        let mut pass = self.1.start(frame, Slot::TARGET, Style { vertex: "place", ..style })?;
        let wgpu::Extent3d { width, height, .. } = frame.view.target.texture().size();
        Viewport { x: 0, y: 0, width, height }.confine(&mut pass);
        let (pixels, scale) = (egui::vec2(width as f32, height as f32), painting.pixels_per_point);
        let screen = [pixels.x / scale, pixels.y / scale, frame.view.needs_encoding().into(), 0.0];

        for ClippedPrimitive { clip_rect, primitive } in &painting.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let clip = *clip_rect * scale;
            let [low, high] =
                [clip.min, clip.max].map(|it| it.round().clamp(egui::Pos2::ZERO, pixels.to_pos2()));
            let size = high - low;
            pass.set_scissor_rect(low.x as u32, low.y as u32, size.x as u32, size.y as u32);

            let image = painting.textures.get(&mesh.texture_id).cloned().map(Image::Texture);
            let source = image.map(|image| frame.texture(&image)).transpose()?;
            let corners = Vec::from_iter(mesh.indices.iter().map(|&at| mesh.vertices[at as usize]));
            let (source, items) = (source.as_ref(), bytemuck::cast_slice(&corners));
            let bindings = Bindings { source, items, ..Bindings::params(&screen) };
            frame.draw(&mut pass, &bindings, corners.len() as u32, 1)?;
        }
        Ok(())
    }
}
