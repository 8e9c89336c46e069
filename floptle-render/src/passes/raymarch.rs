//! Traces the scene's signed-distance solids, for the camera and for the lights.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{Recorded, shader_pass};
use crate::graph::Ranking;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::graph::{Frustum, Lens};
use crate::{Bounds, Solid, SolidShape};

/// `Solid` in `raymarch.wgsl`. Every shape is a core, a box or a ring, grown by `rounding`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    center: Vec3,
    /// The radius beyond which it affects nothing.
    reach: f32,
    unrotation: Quat,
    core: Vec3,
    rounding: f32,
    color: Vec3,
    roughness: f32,
    metallic: f32,
    blend: f32,
    ring: u32,
    subtract: u32,
}

impl Item {
    fn new(solid: &Solid, lens: &Lens, widest_blend: f32) -> Self {
        let (core, rounding) = match solid.shape {
            SolidShape::Sphere { radius } => (Vec3::ZERO, radius),
            SolidShape::Box { size, rounding } => {
                let rounding = rounding.min(size.min_element() / 2.0).max(0.0);
                (size / 2.0 - rounding, rounding)
            }
            SolidShape::Capsule { height, radius } => (Vec3::Y * (height / 2.0 - radius), radius),
            SolidShape::Torus { radius, thickness } => (Vec3::X * radius, thickness),
            #[allow(unreachable_patterns, reason = "from outside the crate there may be more")]
            _ => (Vec3::ZERO, 0.0),
        };
        let core = core.max(Vec3::ZERO);
        let rotation = Vec4::from(solid.rotation).try_normalize().unwrap_or(Vec4::W);
        Self {
            center: lens.relative(solid.position),
            reach: (core.length() + rounding + widest_blend * 1.5) * 1.02,
            unrotation: Quat::from_vec4(rotation).conjugate(),
            core,
            rounding,
            color: Vec3::from_slice(&solid.color.to_array()),
            roughness: solid.roughness,
            metallic: solid.metallic,
            blend: solid.blend.max(1e-5),
            ring: matches!(solid.shape, SolidShape::Torus { .. }).into(),
            subtract: solid.subtract.into(),
        }
    }
}

/// `Job` in `raymarch.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    clip_from_world: Mat4,
    low: Vec2,
    high: Vec2,
    count: u32,
    texel: f32,
    padding: [u32; 2],
    lamp: Vec4,
}

#[derive(Default)]
struct Kept {
    nearest: Ranking,
    items: Vec<Item>,
}

impl Kept {
    /// The nearest solids, still in the scene's order, as that decides what carves what.
    fn gather(&mut self, frame: &Frame) -> &[Item] {
        let (solids, lens) = (&frame.scene.solids, frame.lens);
        let frustum = Frustum::new(&lens.clip_from_world);
        let gap = |solid: &Solid| {
            let item = Item::new(solid, lens, solid.blend);
            // One that is out of sight still casts its shadow, if there is room.
            let unseen = if frustum.touches(item.center, item.reach) { 0.0 } else { 1e12 };
            f64::from(item.center.length() - item.reach) + unseen
        };
        let placed =
            solids.iter().zip(0..).filter(|(solid, _)| solid.layers.meets(frame.view.layers));
        let placed = placed.map(|(solid, at)| (gap(solid), at)).filter(|(gap, _)| gap.is_finite());
        self.nearest
            .rank(placed.map(|(gap, at)| (Ranking::rising(gap), at)))
            .keep_first(Solid::MAX_IN_VIEW);
        let chosen = self.nearest.indices().map(|index| &solids[index]);
        let widest_blend = chosen.clone().map(|solid| solid.blend).fold(0.0, f32::max);
        self.items.clear();
        self.items.extend(chosen.map(|solid| Item::new(solid, lens, widest_blend)));
        &self.items
    }
}

pub(super) fn pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if !plan.scene.solids.is_empty() {
            plan.read_shadows();
            plan.draw_on(Slot::DEPTH);
            plan.draw_on(Slot::COLOR);
        }
    };
    shader_pass("raymarch", Stage::Opaque, program!("raymarch"), declare, trace)
}

fn trace(frame: &mut Frame, program: &mut Program, kept: &mut Kept) -> Recorded {
    let items = kept.gather(frame);
    let style = Style::quads("span", "trace").with_depth(Depth::Write);
    let mut pass = program.start(frame, Slot::COLOR, Style { blend: None, ..style })?;
    draw(frame, &mut pass, items, &frame.lens.clip_from_world, 0.0, Vec4::ZERO)
}

pub(super) fn shadow_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if !plan.scene.solids.is_empty() && plan.shadows_size().is_some() {
            plan.draw_on(Slot::SHADOWS);
        }
    };
    shader_pass("raymarch shadows", Stage::Opaque, program!("raymarch"), declare, trace_shadows)
}

fn trace_shadows(frame: &mut Frame, program: &mut Program, kept: &mut Kept) -> Recorded {
    let items = kept.gather(frame);
    let mut pass = program.start(
        frame,
        Slot::SHADOWS,
        Style::quads("span", "trace_shadow").with_depth(Depth::Write),
    )?;
    for cascade in frame.shadows.into_iter().flat_map(|it| &it.cascades).filter(|it| !it.is_drawn) {
        cascade.area.confine(&mut pass);
        draw(frame, &mut pass, items, &cascade.clip_from_world, cascade.texel, Vec4::ZERO)?;
    }
    for map in frame.lamp_shadows.into_iter().flat_map(|it| &it.stale) {
        map.area.confine(&mut pass);
        draw(frame, &mut pass, items, &map.clip_from_world, map.texel, map.position.extend(1.0))?;
    }
    Ok(())
}

/// Traces only the rectangle of the picture that the solids can cover.
fn draw(
    frame: &mut Frame,
    pass: &mut wgpu::RenderPass,
    items: &[Item],
    clip_from_world: &Mat4,
    texel: f32,
    lamp: Vec4,
) -> Recorded {
    let mut covered = Bounds::EMPTY;
    for item in items.iter().filter(|item| item.subtract == 0) {
        for corner in 0..8 {
            let sides = BVec3::new(corner & 1 == 0, corner & 2 == 0, corner & 4 == 0);
            let offset = Vec3::select(sides, Vec3::ONE, Vec3::NEG_ONE) * item.reach;
            let clip = clip_from_world * (item.center + offset).extend(1.0);
            covered = if clip.w > 0.0 {
                covered.including(clip.truncate() / clip.w)
            } else {
                // A corner behind the camera could put the rest anywhere.
                Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }
            };
        }
    }
    let (low, high) =
        (covered.min.truncate().max(Vec2::NEG_ONE), covered.max.truncate().min(Vec2::ONE));
    if low.cmpge(high).any() {
        return Ok(());
    }
    let (clip_from_world, count) = (*clip_from_world, items.len() as u32);
    let params = Job { clip_from_world, low, high, count, texel, padding: [0; 2], lamp };
    let bindings = Bindings { items: bytemuck::cast_slice(items), ..Bindings::params(&params) };
    frame.draw_quads(pass, &bindings, 1)
}
