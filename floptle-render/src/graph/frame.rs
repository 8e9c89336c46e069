//! What a pass records with.

use super::plan::{Access, Slot};
use super::targets::Wired;
use super::timer::Timer;
use super::{
    Attachment, BindGroups, Gpu, GraphError, LampShadows, Lens, Pass, Scratch, SunShadows,
    TargetFormats, Targets,
};
use crate::store::{Glyphs, GpuGroup, SceneMirror, Store, UiQuads};
use crate::visibility::{Builder, Lists, SceneIndex};
use crate::{DrawError, Scene, Stats, View};

/// The renderer's own things, which every pass of a view works with.
pub(crate) struct Shared<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) groups: &'a [GpuGroup],
    pub(crate) index: &'a SceneIndex,
    pub(crate) mirror: &'a SceneMirror,
    pub(crate) glyphs: &'a mut Glyphs,
    pub(crate) ui_quads: &'a mut UiQuads,
    /// See [`View::stored_target`].
    pub(crate) stored_target: Option<&'a wgpu::TextureView>,
    pub(crate) builder: &'a mut Builder,
    /// The lists that passes have culled, in the order that they ask for them.
    pub(crate) culled: &'a mut Vec<Lists>,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) bind_groups: &'a mut BindGroups,
    pub(crate) stats: &'a mut Stats,
    pub(crate) timer: &'a mut Option<Timer>,
    pub(crate) problems: &'a mut Vec<DrawError>,
    pub(crate) view_group: &'a wgpu::BindGroup,
    pub(crate) targets: &'a Targets,
    /// The name of the pass that is recording.
    pub(crate) name: &'a mut String,
    /// The levels that it has begun drawing to, and so must not clear again.
    pub(crate) begun: &'a mut Vec<(Slot, [u32; 2])>,
}

/// What a pass records with.
pub struct Frame<'a> {
    /// The device and queue.
    pub gpu: &'a Gpu,
    /// The host's encoder.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// The scene being drawn.
    pub scene: &'a Scene,
    /// The view being drawn.
    pub view: &'a View<'a>,
    /// Its camera, fitted to it.
    pub lens: &'a Lens,
    /// Where the sun's shadow maps are, if it has any.
    pub shadows: Option<&'a SunShadows>,
    /// Where those of points and spots are, if the scene has any.
    pub lamp_shadows: Option<&'a LampShadows>,
    /// The state of [`Slot::ENVIRONMENT`], if the scene has a use for it.
    pub environment: Option<&'a super::EnvironmentMaps>,
    pub(super) lists: &'a Lists,
    pub(super) shared: Shared<'a>,
    pass: usize,
    /// What this pass draws to in place of the view's target.
    own_target: Option<&'a wgpu::TextureView>,
    pub(super) culls: usize,
    /// Those of the render pass that was last begun.
    pub(super) formats: TargetFormats,
    /// Group 2 of the program that was last set.
    pub(super) own_layout: Option<wgpu::BindGroupLayout>,
}

impl std::fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Frame").finish_non_exhaustive()
    }
}

impl<'a> Frame<'a> {
    /// Records the passes that have been planned for a view.
    pub(crate) fn run(
        gpu: &'a Gpu,
        encoder: &'a mut wgpu::CommandEncoder,
        plan: &super::Plan<'a>,
        shared: Shared<'a>,
        passes: &mut [Box<dyn Pass>],
    ) -> Result<(), DrawError> {
        let super::Plan { scene, view, lens, shadows, lamp_shadows, lists, .. } = *plan;
        let (order, formats) = (shared.targets.order(), TargetFormats::new(&[], None));
        let mut frame = Self {
            gpu,
            encoder,
            scene,
            view,
            lens,
            shadows,
            lamp_shadows,
            environment: plan.environment,
            lists,
            shared,
            pass: 0,
            own_target: None,
            culls: 0,
            formats,
            own_layout: None,
        };
        for &pass in order {
            (frame.pass, frame.own_target) = (pass, None);
            frame.shared.stats.passes += 1;
            frame.shared.begun.clear();
            passes[pass].name().clone_into(frame.shared.name);
            frame.clear_buffers();
            match passes[pass].record(&mut frame) {
                Err(error) if error.spares_the_frame() => {
                    frame.report(error);
                    frame.pass_through();
                }
                outcome => outcome?,
            }
        }
        frame.shared.culled.truncate(frame.culls);
        Ok(())
    }

    /// The texture of a slot that this pass reads or filters.
    pub fn input(&self, slot: Slot) -> Option<&'a wgpu::TextureView> {
        self.wired(slot)?.input?.view()
    }

    /// The texture of a slot that this pass creates, draws on or filters into.
    pub fn output(&self, slot: Slot) -> Option<&'a wgpu::TextureView> {
        let wired = self.wired(slot)?;
        if slot == Slot::TARGET {
            Some(self.own_target.unwrap_or(self.view.target))
        } else {
            wired.output?.view()
        }
    }

    /// One mip level of one layer of [`Frame::output`], or else of [`Frame::input`].
    pub fn level(&self, slot: Slot, mip: u32, layer: u32) -> Option<&'a wgpu::TextureView> {
        self.wired(slot)?.either()?.level(mip, layer)
    }

    /// The buffer of a slot that this pass has declared. For one that it filters, it is the output.
    pub fn buffer(&self, slot: Slot) -> Option<&'a wgpu::Buffer> {
        self.wired(slot)?.either()?.buffer()
    }

    /// The buffer of a slot that this pass reads or filters.
    pub fn input_buffer(&self, slot: Slot) -> Option<&'a wgpu::Buffer> {
        self.wired(slot)?.input?.buffer()
    }

    /// Whether a [kept](super::Resource::kept) slot has been made for this frame, and so holds zeros.
    pub fn is_new(&self, slot: Slot) -> bool {
        self.wired(slot)
            .and_then(|wired| wired.either())
            .is_some_and(|it| self.shared.targets.is_new(it))
    }

    /// The format of [`Frame::output`].
    pub fn format(&self, slot: Slot) -> Option<wgpu::TextureFormat> {
        let texture = self.output(slot)?.texture();
        let is_hosts = slot == Slot::TARGET && self.own_target.is_none();
        Some(if is_hosts { self.view.format } else { texture.format() })
    }

    /// Has this pass blend on [`Slot::TARGET`] as CSS does, by mixing sRGB values, and says whether
    /// its shader must then give such values. That needs the view that [has the
    /// interface](super::Plan::has_ui), and a texture whose own format is not an sRGB or float one.
    pub fn blend_in_srgb(&mut self) -> bool {
        self.own_target = self.shared.stored_target;
        self.own_target.is_some() || self.view.needs_encoding()
    }

    /// Bind group 0, which has `view` and the samplers.
    pub fn view_group(&self) -> &'a wgpu::BindGroup {
        self.shared.view_group
    }

    /// Copies the first level of one texture over that of another, of the same format and size.
    pub fn copy(&mut self, from: &wgpu::TextureView, to: &wgpu::TextureView) {
        let (from, to) = (from.texture(), to.texture());
        self.encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
    }

    /// Notes why something was left out. The frame goes on, and `Renderer::draw` then returns it,
    /// unless it is [`DrawError::Pending`].
    pub fn report(&mut self, problem: DrawError) {
        problem.add_to(self.shared.problems);
    }

    pub(super) fn wired(&self, slot: Slot) -> Option<Wired<'a>> {
        self.shared.targets.wired(self.pass).find(|wired| wired.slot == slot)
    }

    pub(super) fn misuse(&self, slot: Slot, cause: &'static str) -> DrawError {
        GraphError::Misuse { pass: self.shared.name.clone(), slot: slot.0, cause }.into()
    }

    fn clear_buffers(&mut self) {
        for wired in self.shared.targets.wired(self.pass) {
            if let (Access::Create(resource), Some(buffer)) =
                (wired.access, wired.output.and_then(|it| it.buffer()))
                && resource.is_transient()
            {
                self.encoder.clear_buffer(buffer, 0, None);
            }
        }
    }

    /// Stands in for a pass that gave up, so that those after it read nothing stale.
    fn pass_through(&mut self) {
        for Wired { slot, input, output, .. } in self.shared.targets.wired(self.pass) {
            let Some(output) = output.filter(|_| slot != Slot::TARGET) else { continue };
            let is_drawn = |view: &&wgpu::TextureView| {
                view.texture().usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
            };
            if let Some((from, to)) = input.and_then(|it| it.buffer()).zip(output.buffer()) {
                self.encoder.copy_buffer_to_buffer(from, 0, to, 0, to.size());
            } else if let Some((from, to)) = input.and_then(|it| it.view()).zip(output.view()) {
                self.copy(from, to);
            } else if let Some(view) = output.view().filter(is_drawn) {
                let one = [Attachment::new(slot)];
                let (colors, depth) =
                    one.split_at(usize::from(!view.texture().format().has_depth_aspect()));
                drop(self.begin_with(colors, depth.first().copied()));
            }
        }
    }
}
