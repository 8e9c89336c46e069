//! Finds the lights that reach each part of a view.
//!
//! The view is cut into columns, rows and slices of depth, each with a mask of lights, and a pixel
//! takes the lights that its three masks share. A light flips its bit where its run of masks starts
//! and where it ends, and one sweep fills in the rest. So a large light costs what a small one does,
//! and no cluster can overflow.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::LampShadows;
use super::lights::{LightRows, is_shining_sun, pack};
use crate::Light;
use crate::visibility::{Lens, Ranking};

/// `lights.wgsl` has the same numbers.
const COLUMNS: usize = 64;
const ROWS: usize = 48;
const SLICES: usize = 32;
const HEADER_WORDS: usize = 4;

/// The part of a view that a light reaches.
#[derive(Clone, Copy)]
struct Extent {
    /// Its left, bottom, right and top, in clip space.
    sides: Vec4,
    /// The [keys](depth_key) of its nearest and furthest depths.
    depths: Vec2,
}

/// Lists a view's lights besides the first sun. It holds only the memory for that.
#[derive(Default)]
pub(crate) struct Clusters {
    lights: Vec<LightRows>,
    extents: Vec<Extent>,
}

impl Clusters {
    /// How many lights reach a view, and the bytes of its `light_rows`.
    pub(crate) fn build(
        &mut self,
        lights: &[Light],
        lens: &Lens,
        shadows: Option<&LampShadows>,
    ) -> (u32, &[u8]) {
        let depths = self.gather(lights, lens, shadows);
        if self.lights.len() > Light::MAX_IN_VIEW {
            self.keep_nearest();
        }
        if !self.lights.is_empty() {
            self.append_masks(depths);
        }
        (self.extents.len() as u32, bytemuck::cast_slice(&self.lights))
    }

    /// Lists the lights in sight, and gives the keys of the depths that are worth slicing.
    fn gather(&mut self, lights: &[Light], lens: &Lens, shadows: Option<&LampShadows>) -> Vec2 {
        self.lights.clear();
        self.extents.clear();
        let (sun, view_from_world) =
            (lights.iter().position(is_shining_sun), lens.axes.transpose());
        let (shift, scale) = (twice(lens.shift), twice(lens.half_size.recip()));
        let (mut nearest, mut furthest) = (f32::MAX, f32::MIN);
        for (index, light) in lights.iter().enumerate() {
            let (mut rows, center, radius) = pack(light, lens);
            let center = view_from_world * center * Vec3::new(1.0, 1.0, -1.0);
            let (front, back) = (center.z - radius, center.z + radius);
            let is_shining = light.intensity > 0.0 && radius > 0.0 && Some(index) != sun;
            if !(is_shining && back >= lens.near && front <= lens.far) {
                continue;
            }
            let sides = (sides_of(center, radius, lens) - shift) * scale;
            if !(sides * Vec4::new(1.0, 1.0, -1.0, -1.0)).cmple(Vec4::ONE).all() {
                continue;
            }
            if light.shadows {
                rows[3] = shadows.map_or(Vec4::ZERO, |shadows| shadows.tile_of(index));
            }
            self.lights.push(rows);
            let depths = Vec2::new(depth_key(front, lens), depth_key(back, lens));
            self.extents.push(Extent { sides, depths });
            // The first and last slices have no end, so a vast light need not stretch the others.
            let spread = radius.min(center.z.abs() * 0.5);
            (nearest, furthest) = (nearest.min(center.z - spread), furthest.max(center.z + spread));
        }
        Vec2::new(depth_key(nearest, lens), depth_key(furthest, lens))
    }

    #[cold]
    fn keep_nearest(&mut self) {
        let distances = self.lights.iter().map(|rows| Ranking::rising(rows[0].xyz().length()));
        let mut ranking = Ranking::default();
        ranking.rank(distances.zip(0..)).keep_first(Light::MAX_IN_VIEW);
        for (to, from) in ranking.indices().enumerate() {
            (self.lights[to], self.extents[to]) = (self.lights[from], self.extents[from]);
        }
        self.lights.truncate(Light::MAX_IN_VIEW);
        self.extents.truncate(Light::MAX_IN_VIEW);
    }

    fn append_masks(&mut self, depths: Vec2) {
        const MASKS: usize = COLUMNS + ROWS + SLICES;
        let count = self.lights.len();
        let stride = count.div_ceil(32) + 1;
        let slicing = SLICES as f32 / (depths.y - depths.x).max(1e-9);
        let words = HEADER_WORDS + (MASKS + 1) * stride;
        self.lights.resize(count + words.div_ceil(size_of::<LightRows>() / 4), [Vec4::ZERO; 4]);
        self.lights[count][0] = Vec4::new(slicing, depths.x, 0.0, 0.0);
        let masks: &mut [u32] = bytemuck::cast_slice_mut(&mut self.lights[count..]);
        let masks = &mut masks[HEADER_WORDS..words];

        let counts = twice(Vec2::new(COLUMNS as f32, ROWS as f32));
        for (index, Extent { sides, depths: own }) in self.extents.iter().enumerate() {
            let cells = ((*sides * 0.5 + 0.5) * counts).clamp(Vec4::ZERO, counts - 1.0).as_ivec4();
            let last = Vec2::splat(SLICES as f32 - 1.0);
            let slices = ((*own - depths.x) * slicing).clamp(Vec2::ZERO, last).as_ivec2();
            let (word, bit) = (1 + index / 32, 1 << (index % 32));
            let mut flip = |start: usize, first: i32, last: i32| {
                masks[(start + first as usize) * stride + word] ^= bit;
                masks[(start + last as usize + 1) * stride + word] ^= bit;
            };
            flip(0, cells.x, cells.z);
            flip(COLUMNS, cells.y, cells.w);
            flip(COLUMNS + ROWS, slices.x, slices.y);
        }

        let mut running = [0; Light::MAX_IN_VIEW / 32];
        for mask in masks.chunks_exact_mut(stride) {
            let mut filled = 0;
            for (at, (word, running)) in mask[1..].iter_mut().zip(&mut running).enumerate() {
                *running ^= *word;
                *word = *running;
                filled |= u32::from(*word != 0) << at;
            }
            mask[0] = filled;
        }
        let (every, low_bits) = (&mut masks[MASKS * stride..], |count| u32::MAX >> (32 - count));
        every.fill(u32::MAX);
        every[0] = low_bits(stride - 1);
        every[stride - 1] = low_bits((count - 1) % 32 + 1);
    }
}

fn twice(pair: Vec2) -> Vec4 {
    Vec4::new(pair.x, pair.y, pair.x, pair.y)
}

/// What is sliced evenly. In perspective it is a float's bits, which rise as its logarithm does.
#[inline]
fn depth_key(depth: f32, lens: &Lens) -> f32 {
    let depth = if depth > lens.near { depth } else { lens.near };
    if lens.orthographic { depth } else { depth.to_bits().cast_signed() as f32 }
}

/// The left, bottom, right and top of a sphere's picture, one unit in front of the camera.
#[inline]
fn sides_of(center: Vec3, radius: f32, lens: &Lens) -> Vec4 {
    let (across, depth) = (twice(center.truncate()), center.z);
    let outward = Vec4::new(-radius, -radius, radius, radius);
    if lens.orthographic {
        across + outward
    } else if depth > radius * 1.01 {
        // The planes through the eye that touch it.
        let clear = depth * depth - radius * radius;
        let [x, y] = [center.x, center.y].map(|side| (side * side + clear).sqrt());
        (across * depth + outward * Vec4::new(x, y, x, y)) * clear.recip()
    } else {
        // It is beside or around the eye, so take its box.
        let edges = across + outward;
        let is_outermost_near = (edges * outward).cmpgt(Vec4::ZERO);
        edges / Vec4::select(is_outermost_near, Vec4::splat(lens.near), Vec4::splat(depth + radius))
    }
}
