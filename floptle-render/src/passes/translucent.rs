//! Draws translucent meshes, sprites and particles in one order, from far to near.

use std::ops::Range;

use super::frost::Frost;
use super::opaque::SAMPLED_DEPTH;
use super::particles::Particles;
use super::sprites::{LIGHT_MAP, Sprites};
use super::{Recorded, meshes, set_shaded};
use crate::graph::{
    Attachment, Bindings, Frame, MeshProgram, Pass, Phase, Plan, Preparation, Program, Resource,
    Slot, Stage, Style,
};
use crate::{Image, ShaderKind, Shading};

/// Copies of the solid surfaces and the sky: to read, and to go on writing while the original is read.
const BEHIND: Slot = Slot("behind");
const OWN_DEPTH: Slot = Slot("translucent depth");
/// With MSAA, a copy of the picture so far, to draw on.
const SAMPLES: Slot = Slot("translucent samples");

const SPREAD: Style = Style::screen("spread");

pub(super) struct Translucent {
    meshes: MeshProgram,
    sprites: Sprites,
    particles: Particles,
    frost: Frost,
    spread: Program,
}

impl Translucent {
    pub(super) fn new() -> Self {
        Self {
            meshes: meshes::program(),
            sprites: Sprites::new(),
            particles: Particles::new(),
            frost: Frost::new(),
            spread: program!("spread"),
        }
    }
}

impl Pass for Translucent {
    fn name(&self) -> &str {
        "blended"
    }

    fn stage(&self) -> Stage {
        Stage::Blended
    }

    fn prepare(&mut self, preparation: &Preparation) {
        for view in preparation.views {
            let formats = meshes::formats().with_samples(view.samples());
            self.meshes.prepare(preparation, Phase::Translucent, meshes::SHADED, formats);
            if view.samples() > 1 && preparation.gpu.compiles_in_background() {
                self.spread.prepare(preparation.gpu, SPREAD, formats);
            }
        }
        self.frost.prepare(preparation);
    }

    fn declare(&self, plan: &mut Plan) {
        let (layer, size) = (&plan.scene.layer_2d, plan.view.scene_size());
        let emitters = plan.scene.emitters.iter().filter(|emitter| !emitter.particles.is_empty());
        if !plan.sees(Phase::Translucent)
            && layer.sprites.is_empty()
            && emitters.clone().next().is_none()
        {
            return;
        }
        plan.read_shadows();
        plan.read(Slot::DEPTH);
        // Solids are not in the multisampled depth.
        let is_sampled = plan.view.samples() > 1 && plan.scene.solids.is_empty();
        if is_sampled {
            let samples =
                Resource::texture(Slot::COLOR_FORMAT, size).with_samples(plan.view.samples());
            plan.provide(SAMPLES, samples);
            plan.draw_on(SAMPLED_DEPTH);
            plan.filter(Slot::COLOR);
        } else {
            plan.draw_on(Slot::COLOR);
        }
        if !layer.sprites.is_empty() && !layer.lights.is_empty() {
            plan.read(LIGHT_MAP);
        }
        let shadings =
            layer.sprites.iter().map(|it| &it.shading).chain(emitters.map(|it| &it.shading));
        let refracts =
            plan.sees_refraction() || shadings.flatten().any(|it| it.shader().reads_behind());
        if refracts {
            let mips = if plan.sees_glass() { u32::MAX } else { 1 };
            plan.provide(BEHIND, Resource::texture(Slot::COLOR_FORMAT, size).with_mips(mips));
        }
        if !is_sampled && (refracts || plan.sees_solid_blending()) {
            plan.create(OWN_DEPTH, Slot::DEPTH_FORMAT, size);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let inputs = Bindings {
            depth: frame.input(Slot::DEPTH),
            behind: frame.output(BEHIND),
            ..Bindings::NONE
        };
        let source = frame.input(Slot::COLOR).or(frame.output(Slot::COLOR));
        for (from, to) in [(source, inputs.behind), (inputs.depth, frame.output(OWN_DEPTH))] {
            from.zip(to).inspect(|(from, to)| frame.copy(from, to));
        }
        self.frost.record(frame, BEHIND)?;
        let is_sampled = frame.output(SAMPLES).is_some();
        let (color, depth) = match frame.output(OWN_DEPTH) {
            _ if is_sampled => (
                Attachment::new(SAMPLES).resolved_to(Slot::COLOR).discarded(),
                Attachment::new(SAMPLED_DEPTH).discarded(),
            ),
            Some(_) => (Attachment::new(Slot::COLOR), Attachment::new(OWN_DEPTH)),
            None => (Attachment::new(Slot::COLOR), Attachment::new(Slot::DEPTH)),
        };
        let mut pass = frame.begin_with(&[color], Some(depth.loaded()))?;
        if is_sampled {
            self.spread.set(frame, &mut pass, SPREAD, None)?;
            frame.draw(&mut pass, &Bindings { source, ..Bindings::NONE }, 3, 1)?;
        }

        let list = frame.draw_list(Phase::Translucent, &inputs)?;
        let mut quads =
            [self.sprites.gather(frame, &inputs)?, self.particles.gather(frame, &inputs)?];
        let distances = [frame.distances(), quads[0].distances, quads[1].distances];
        let mut next = [0; 3];
        while let Some((kind, run)) = next_run(distances, &mut next) {
            match kind.checked_sub(1) {
                None => self.meshes.draw(frame, &mut pass, &list.slice(run), meshes::SHADED),
                Some(at) => quads[at].draw(frame, &mut pass, run),
            }
        }
        Ok(())
    }
}

/// The longest run of one list that comes before all that is left of the others. Each list is
/// already in order, and at equal distances an earlier list goes first.
fn next_run(distances: [&[f32]; 3], next: &mut [usize; 3]) -> Option<(usize, Range<usize>)> {
    let head = |kind: usize| distances[kind].get(next[kind]).copied();
    let furthest = |kinds: &mut dyn Iterator<Item = usize>| {
        kinds
            .filter_map(|kind| Some((kind, head(kind)?)))
            .reduce(|a, b| if b.1 > a.1 { b } else { a })
    };
    let (kind, _) = furthest(&mut (0..3))?;
    let rival =
        furthest(&mut (0..3).filter(|&other| other != kind)).map_or(f32::NEG_INFINITY, |it| it.1);
    let start = next[kind];
    next[kind] += 1 + distances[kind][start + 1..].iter().take_while(|&&it| it >= rival).count();
    Some((kind, start..next[kind]))
}

/// What a run of quads shows.
pub(super) type Look<'a> = (Option<Image>, Option<&'a Shading>);

/// Sprites or particles, sorted and sent.
pub(super) struct Quads<'a> {
    pub(super) program: (&'a mut Program, Style),
    pub(super) distances: &'a [f32],
    /// Each run that shows the same, by its first item.
    pub(super) runs: Vec<(u32, Look<'a>)>,
    pub(super) params: [f32; 4],
    pub(super) items: crate::graph::Span,
    pub(super) inputs: Bindings<'a>,
    /// This frame's bind group for each image, by its address.
    pub(super) groups: std::collections::HashMap<usize, wgpu::BindGroup>,
}

impl Quads<'_> {
    fn draw(&mut self, frame: &mut Frame, pass: &mut wgpu::RenderPass, items: Range<usize>) {
        let (start, end) = (items.start as u32, items.end as u32);
        let first = self.runs.partition_point(|run| run.0 <= start) - 1;
        let mut set = None;
        for at in first..self.runs.partition_point(|run| run.0 < end) {
            let run = self.runs[at].0.max(start)
                ..self.runs.get(at + 1).map_or(end, |next| next.0.min(end));
            match self.prepare(frame, pass, at, &mut set) {
                Ok(group) => frame.draw_bound(pass, &group, 4, run),
                Err(error) => frame.report(error),
            }
        }
    }

    /// `set` is the shading whose pipeline the pass has.
    fn prepare(
        &mut self,
        frame: &mut Frame,
        pass: &mut wgpu::RenderPass,
        run: usize,
        set: &mut Option<Option<*const Shading>>,
    ) -> Result<wgpu::BindGroup, crate::DrawError> {
        let (image, shading) = &self.runs[run].1;
        if set.take() != Some(shading.map(std::ptr::from_ref)) {
            set_shaded(
                frame,
                pass,
                (self.program.0, self.program.1),
                *shading,
                ShaderKind::Surface,
            )?;
        }
        *set = Some(shading.map(std::ptr::from_ref));
        let address = image.as_ref().map_or(0, Image::address);
        if let Some(group) = self.groups.get(&address) {
            return Ok(group.clone());
        }
        let source = image.as_ref().map(|image| frame.texture(image)).transpose()?;
        let (params, written_items) = (bytemuck::bytes_of(&self.params), Some(&self.items));
        let group = frame.bind(&Bindings {
            params,
            written_items,
            source: source.as_ref(),
            ..self.inputs
        })?;
        Ok(self.groups.entry(address).or_insert(group).clone())
    }
}
