//! Draws the 2D layer: its lights into a map of the screen, then its sprites under that map.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2, Vec3};

use super::translucent::Quads;
use super::{Recorded, shader_pass};
use crate::graph::Ranking;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::graph::{Frustum, Lens};
use crate::{Color, DrawError, Filter, Sprite};

pub(super) const LIGHT_MAP: Slot = Slot("2d light");

pub(super) fn light_pass() -> Box<dyn Pass> {
    let declare =
        |plan: &mut Plan| plan.create(LIGHT_MAP, Slot::COLOR_FORMAT, plan.view.scene_size());
    shader_pass("2d light", Stage::Blended, program!("light2d"), declare, draw_lights)
}

fn draw_lights(frame: &mut Frame, program: &mut Program, edges: &mut Vec<[Vec2; 2]>) -> Recorded {
    let (layer, lens) = (&frame.scene.layer_2d, frame.lens);
    let mut pass = program.start(frame, LIGHT_MAP, Style::quads("cover", "shine"))?;
    let frustum = Frustum::new(&lens.clip_from_world);
    for light in &layer.lights {
        let mut center = lens.relative(light.position.extend(0.0));
        if lens.orthographic {
            // Any depth looks the same, and this one is never clipped.
            center.z = -(lens.near + lens.far) / 2.0;
        }
        if !(light.range > 0.0 && frustum.touches(center, light.range)) {
            continue;
        }
        let from_light = |edge: &[DVec2; 2]| edge.map(|end| (end - light.position).as_vec2());
        edges.clear();
        edges.extend(layer.occluders.iter().map(from_light).filter(|&[a, b]| {
            a.perp_dot(b) < 0.0
                && a.min(b).max_element() < light.range
                && a.max(b).min_element() > -light.range
        }));
        let shadows = [light.softness, edges.len() as f32, 0.0, 0.0];
        let params = [center.extend(light.range).to_array(), light.color.to_array(), shadows];
        let bindings = Bindings { items: bytemuck::cast_slice(edges), ..Bindings::params(&params) };
        frame.draw_quads(&mut pass, &bindings, 1)?;
    }
    Ok(())
}

/// `Sprite` in `sprites.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    center: Vec3,
    /// 1 if it is unlit, plus 2 if it is not smoothed.
    flags: u32,
    /// From the middle to the right edge, and to the top.
    right: Vec2,
    up: Vec2,
    region: [Vec2; 2],
    color: Color,
}

impl Item {
    fn new(sprite: &Sprite, lens: &Lens) -> Self {
        let (sine, cosine) = libm::sincosf(sprite.rotation);
        let half = sprite.size / 2.0;
        Self {
            center: lens.relative(sprite.position),
            flags: u32::from(sprite.unlit) + 2 * u32::from(sprite.filter == Filter::Nearest),
            right: Vec2::new(cosine, sine) * half.x,
            up: Vec2::new(-sine, cosine) * half.y,
            region: sprite.region,
            color: sprite.color,
        }
    }
}

pub(super) struct Sprites {
    program: Program,
    order: Ranking,
    items: Vec<Item>,
    distances: Vec<f32>,
}

impl Sprites {
    pub(super) fn new() -> Self {
        let (order, items, distances) = Default::default();
        Self { program: program!("sprites"), order, items, distances }
    }

    /// Sends those in sight, in order of z away from the camera and then of the scene's list.
    pub(super) fn gather<'a, 'f: 'a>(
        &'a mut self,
        frame: &mut Frame<'f>,
        inputs: &Bindings<'a>,
    ) -> Result<Quads<'a>, DrawError> {
        let Self { program, order, items, distances } = self;
        let (layer, lens) = (&frame.scene.layer_2d, frame.lens);
        let (sprites, frustum) = (&layer.sprites, Frustum::new(&lens.clip_from_world));
        let in_sight = sprites.iter().zip(0..).filter(|(sprite, _)| {
            // A shader may move its corners.
            let radius = sprite.size.length() * if sprite.shading.is_some() { 1.5 } else { 0.5 };
            sprite.layers.meets(frame.view.layers)
                && frustum.touches(lens.relative(sprite.position), radius)
        });
        let toward_camera = if lens.forward().z > 0.0 { -1.0 } else { 1.0 };
        order.rank(
            in_sight.map(|(sprite, at)| (Ranking::rising(sprite.position.z * toward_camera), at)),
        );
        items.clear();
        items.extend(order.indices().map(|at| Item::new(&sprites[at], lens)));
        distances.clear();
        distances.extend(items.iter().map(|item| item.center.dot(lens.forward())));

        let (mut runs, mut start) = (Vec::new(), 0);
        for (first, alike) in order.runs(|a, b| sprites[a].looks_like(&sprites[b])) {
            runs.push((start, (sprites[first].image(), sprites[first].shading.as_deref())));
            start += alike.count() as u32;
        }
        let second = frame.input(LIGHT_MAP);
        Ok(Quads {
            program: (program, Style::quads("place_corner", "shade").with_depth(Depth::Test)),
            distances,
            runs,
            params: layer.ambient.with_alpha(second.is_some().into()).to_array(),
            items: frame.write(bytemuck::cast_slice(items))?,
            inputs: Bindings { second, ..*inputs },
            groups: Default::default(),
        })
    }
}
