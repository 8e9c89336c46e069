//! Very many copies of one object, with no object for each.
//!
//! The ground is cut into cells, and each cell's items come in a random order. The further a cell
//! is, the fewer of them show, and only those are ever made. They are kept in batches, as rows of
//! the scene's palettes, so all the batches in sight are one draw.

mod cells;
mod source;

use std::any::Any;
use std::sync::Arc;

use glam::{DVec2, DVec3, Quat, Vec3};

use self::cells::Cells;
use self::source::Source;
use super::tracked::Tracked;
use super::{ObjectId, Scene, find};
use crate::ranges::Ranges;
use crate::{Camera, Color};

/// One copy of a scattered object, within that object's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScatterItem {
    /// Where it is.
    pub position: DVec3,
    /// Its turn.
    pub rotation: Quat,
    /// Its size.
    pub scale: f32,
    /// Multiplies its colour, with each channel from 0 to 1. Alpha is unused.
    pub tint: Color,
}

impl ScatterItem {
    /// An item that is as the object is, but for its place.
    pub const fn at(position: DVec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: 1.0, tint: Color::WHITE }
    }
}

/// A place where a [rule](Scatter::by_rule) may put an item.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ScatterSpot {
    /// Its x and z.
    pub place: DVec2,
    /// Numbers from 0 to 1 that are its own, and the same each time that it is asked about.
    pub random: [f32; 4],
}

impl ScatterSpot {
    /// The spot at a place, whose numbers follow from `seed`.
    pub fn new(place: DVec2, seed: u64) -> Self {
        Self { place, random: source::shares(seed) }
    }
}

/// Where a scattered object's copies are, and how far they show.
///
/// ```
/// use floptle_render::glam::{DVec2, DVec3};
/// use floptle_render::{Camera, Material, Model, Scatter, ScatterItem, Scene, Shape};
///
/// let mut scene = Scene::new();
/// let stone = scene.add(&Model::shape(Shape::Box, Material::default()).into());
/// let field = Scatter::by_rule(DVec2::splat(8000.0), 0.5, 7, |spot| {
///     let item = ScatterItem::at(DVec3::new(spot.place.x, 0.0, spot.place.y));
///     Some(ScatterItem { scale: 0.1 + spot.random[0], ..item })
/// });
/// scene.set_scatter(stone, field.within(40.0, 160.0));
/// // Before each frame:
/// scene.update_scatters(&[Camera::default()]);
/// ```
#[derive(Clone)]
pub struct Scatter {
    source: Source,
    near: f32,
    far: f32,
}

impl std::fmt::Debug for Scatter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scatter").field("far", &self.far).finish_non_exhaustive()
    }
}

impl Scatter {
    /// The most items that a scene's scatters hold at once. Those too far to show do not count.
    pub const MAX_ITEMS: usize = 3_000_000;

    /// Spreads `density` spots evenly over each square unit of a rectangle of `size` in x and z, centred
    /// on the object. `rule` says what stands at each, whenever a camera comes near it.
    pub fn by_rule(
        size: DVec2,
        density: f64,
        seed: u32,
        rule: impl Fn(ScatterSpot) -> Option<ScatterItem> + Send + Sync + 'static,
    ) -> Self {
        Self::of(Source::Rule { half: size.abs() / 2.0, density, seed, rule: Arc::new(rule) })
    }

    /// The items that `item` gives for the numbers below `count`. It is asked whenever a camera comes near one.
    pub fn of_items(count: u32, item: impl Fn(u32) -> ScatterItem + Send + Sync + 'static) -> Self {
        Self::of(Source::Items { count, item: Arc::new(item) })
    }

    fn of(source: Source) -> Self {
        Self { source, near: 25.0, far: 100.0 }
    }

    /// The same, with every item shown up to `near` from a camera, and none past `far`. Between
    /// them, items shrink away so that each part of the screen has about as many. At first they are
    /// 25 and 100. An orthographic camera sees all as if from as far as its picture is high.
    #[must_use]
    pub fn within(self, near: f32, far: f32) -> Self {
        let far = if far > 1e-3 { far.min(1e7) } else { 1e-3 };
        Self { near: near.max(far * 1e-3).min(far), far, ..self }
    }

    /// About how many items are held round one camera, if they are `density` to the square unit.
    pub fn items_held(density: f64, near: f32, far: f32) -> f64 {
        let (whole, far) = (f64::from((near * cells::FADE).min(far)), f64::from(far));
        density * std::f64::consts::PI * whole * whole * (1.0 + 2.0 * libm::log(far / whole))
    }
}

/// The rows that batches are kept in.
pub(crate) struct Rows<'a> {
    all: &'a mut Tracked<[f32; 4]>,
    free: &'a mut Ranges,
}

/// A cell of a scatter, as it is culled.
pub(crate) struct CellSphere {
    /// The sphere round its items' places, in the world.
    pub(crate) center: DVec3,
    pub(crate) radius: f32,
    /// The largest of their scales.
    pub(crate) scale: f32,
}

/// A scatter's batches. A program that scatters nothing has none of the code behind this.
pub(crate) trait Batches: Any + Send + Sync {
    /// How many items each has.
    fn size(&self) -> u32;

    /// Changes whenever they do.
    fn revision(&self) -> u64;

    /// Asks `distance` how far each cell is, unless it is out of sight, and gives `show` the number
    /// of each batch that shows from there.
    fn visit(
        &self,
        distance: &mut dyn FnMut(&CellSphere) -> Option<f32>,
        show: &mut dyn FnMut(&CellSphere, f32, u32),
    );

    fn release(&mut self, rows: &mut Rows);
}

impl std::fmt::Debug for dyn Batches {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Batches")
    }
}

impl Scene {
    /// Draws an object once for each of a scatter's items, and not at its own place. They share its
    /// materials, parameters, pose, tint, layers and shadow, and have no outline.
    pub fn set_scatter(&mut self, id: ObjectId, scatter: Scatter) {
        self.clear_scatter(id);
        let Some(group) = self.group_of(id) else { return };
        let triangles = group.source.triangles();
        self.scatters.push((id.slot, Box::new(Cells::new(scatter, triangles))));
        self.mark_scattered(id, true);
    }

    /// Gives an object's scatter another rule or other items, which differ from the old only inside
    /// `areas`: each the least and the most x and z. It costs only as much as those hold.
    pub fn change_scatter(&mut self, id: ObjectId, scatter: Scatter, areas: &[[DVec2; 2]]) {
        let is_there = self.contains(id);
        let rows = &mut Rows { all: &mut self.palettes, free: &mut self.free_rows };
        let own = self.scatters.iter_mut().find(|it| is_there && it.0 == id.slot);
        if !own
            .and_then(|it| cells_of(&mut it.1))
            .is_some_and(|it| it.change(rows, &scatter, areas))
        {
            self.set_scatter(id, scatter);
        }
    }

    /// Draws an object once again, at its own place.
    pub fn clear_scatter(&mut self, id: ObjectId) {
        if self.contains(id) && self.details[id.slot as usize].is_scattered {
            let rows = &mut Rows { all: &mut self.palettes, free: &mut self.free_rows };
            self.scatters
                .extract_if(.., |it| it.0 == id.slot)
                .for_each(|mut it| it.1.release(rows));
            self.mark_scattered(id, false);
        }
    }

    /// Makes the items that these cameras could see, and a share of those that they soon may. Call it
    /// before each frame, once objects have been moved.
    pub fn update_scatters(&mut self, cameras: &[Camera]) {
        let rows = &mut Rows { all: &mut self.palettes, free: &mut self.free_rows };
        let mut budget = cells::ITEMS_AHEAD;
        for (slot, batches) in &mut self.scatters {
            let (object, record) =
                (&self.objects[*slot as usize], &self.records.items()[*slot as usize]);
            let matrix =
                glam::DAffine3::from_mat3_translation(record.basis().as_dmat3(), object.position);
            if let Some(cells) = cells_of(batches).filter(|_| object.visible) {
                cells.update(rows, (&matrix, record.stretch), cameras, &mut budget);
            }
        }
    }

    fn mark_scattered(&mut self, id: ObjectId, is_scattered: bool) {
        if let Some(object) = find(&mut self.objects, id) {
            let details = &mut self.details[id.slot as usize];
            details.is_scattered = is_scattered;
            object.restyle(details);
        }
    }
}

fn cells_of(batches: &mut Box<dyn Batches>) -> Option<&mut Cells> {
    (&mut **batches as &mut dyn Any).downcast_mut()
}

/// The two rows that `scatter.wgsl` reads an item from.
fn rows_of(item: &ScatterItem, from: Vec3) -> [[f32; 4]; 2] {
    let turn = glam::Vec4::from(item.rotation).normalize_or(glam::Vec4::W);
    // A square root spends a byte about as sRGB does, and a float holds three bytes exactly.
    let [r, g, b, _] =
        item.tint.to_array().map(|it| (it.clamp(0.0, 1.0).sqrt() * 255.0 + 0.5) as u32);
    let tint = (r | g << 8 | b << 16) as f32;
    [from.extend(item.scale).into(), (turn * turn.w.signum()).with_w(tint).into()]
}
