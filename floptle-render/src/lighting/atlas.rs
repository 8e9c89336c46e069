//! Gives each point and spot a block of the shadow texture, and knows which maps there are stale.
//!
//! The atlas is a row of cells in Morton order, so that an aligned run of 4ⁿ of them is a block of the
//! same shape as one. A lamp is known by where it is, so one that moves is a new lamp.

use glam::DVec3;

use super::casters::Casters;
use super::lamp_maps::{Block, Lamp, LampShadows};
use super::lights::{pack, range_of};
use super::{LampCache, Shot, ViewShadows, is_shadowed_lamp};
use crate::visibility::{Frustum, Ranking};
use crate::{Layers, Light};

const CELLS: usize = Light::MAX_SHADOWED;
/// The texture grows by this many cells at a time, which are 16 across and 8 down.
const BAND: usize = 128;
/// The level of the largest block: that of a resolution over 1,024.
const TOP_LEVEL: u32 = 4;

/// A lamp that some view sees.
struct Wanted {
    view: usize,
    /// Its index among the scene's lights.
    light: usize,
    lamp: Lamp,
    layers: Layers,
    range: f32,
    /// The level of block that suits its size in the picture.
    level: u32,
    distance: f32,
}

/// A lamp that has a block.
struct Entry {
    lamp: Lamp,
    layers: Layers,
    /// Its index among the scene's lights when it was last seen.
    light: usize,
    /// How far its maps show casters.
    reach: f32,
    /// Its block is 4 to the power of `level` cells from this one, once it has been placed.
    cell: Option<usize>,
    level: u32,
    /// A bit for each map that must be drawn before it is read, and for each that last was.
    stale: u8,
    drawn: u8,
    is_seen: bool,
}

#[derive(Default)]
pub(super) struct Atlas {
    entries: Vec<Entry>,
    casters: Casters,
    wanted: Vec<Wanted>,
    /// How many cells the texture has room for.
    cells: usize,
    /// The highest level at which every lamp in sight would fit.
    fair_level: u32,
    layout: Layout,
}

/// If any of this changes, the texture may be another, or its maps elsewhere.
#[derive(Clone, Copy, Default, PartialEq)]
struct Layout {
    size: [u32; 2],
    top: u32,
    /// The side of a cell's squares, in texels.
    square: u32,
    /// A bit for each view that holds the texture.
    views: u64,
}

impl Layout {
    fn block(&self, entry: &Entry) -> Block {
        let cell = entry.cell.unwrap_or(0) as u32;
        let even_bits = |bits: u32| (0..4).map(|at| (bits >> at) & (1 << at)).sum::<u32>();
        let (column, row) = (even_bits(cell), even_bits(cell >> 1) + cell / 256 * 16);
        let corner = [column * 3 * self.square, self.top + row * 2 * self.square];
        Block { corner, square: self.square << entry.level }
    }
}

impl LampCache for Atlas {
    fn fit(&mut self, shot: Shot, taken: [u32; 2], shadows: &mut [ViewShadows]) {
        let settings = shot.views.iter().map(|(view, _)| view.effects.shadows);
        let resolution = settings.clone().flatten().map(|it| it.resolution).max().unwrap_or(0);
        let square = if resolution > 512 { 64 } else { 32 };
        self.list_wanted(shot, square, TOP_LEVEL - u32::from(resolution <= 1024));
        self.admit(&shot.scene.lights);
        self.place();
        if self.cells == 0 {
            return;
        }

        let height = (self.cells / BAND) as u32 * 16 * square;
        let size = [taken[0].max(48 * square), taken[1] + height];
        let views = settings.fold(0, |bits: u64, it| bits.rotate_left(1) | u64::from(it.is_some()));
        let layout = Layout { size, top: taken[1], square, views };
        let is_lost = std::mem::replace(&mut self.layout, layout) != layout;
        for entry in &mut self.entries {
            entry.drawn = 0;
            entry.stale |= if is_lost { entry.lamp.faces() } else { 0 };
        }
        self.mark_touched(shot);
        self.hand_out(shot, shadows);
    }

    fn redo(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.stale |= entry.drawn);
    }
}

impl Atlas {
    fn list_wanted(&mut self, shot: Shot, square: u32, top_level: u32) {
        self.wanted.clear();
        let views = shot.views.iter().enumerate();
        for (at, (view, lens)) in views.filter(|(_, (view, _))| view.effects.shadows.is_some()) {
            let frustum = Frustum::new(&lens.clip_from_world);
            let focal = view.scene_size()[1] as f32 / (2.0 * lens.half_size.y);
            let lights = shot.scene.lights.iter().enumerate();
            for (index, light) in lights.filter(|it| is_shadowed_lamp(it.1)) {
                let ((rows, center, radius), range) = (pack(light, lens), range_of(light));
                if light.intensity > 0.0 && range > 0.0 && frustum.touches(center, radius) {
                    let distance = rows[0].truncate().length();
                    let pixels = focal * range / if lens.orthographic { 1.0 } else { distance };
                    // A square has about two texels for each pixel from the lamp to the end of its light.
                    let level = ((pixels * 3.0) as u32 / square).max(1).ilog2().min(top_level);
                    let (lamp, layers) = (Lamp::new(light), view.layers);
                    let wanted =
                        Wanted { view: at, light: index, lamp, layers, range, level, distance };
                    self.wanted.push(wanted);
                }
            }
        }
    }

    /// Gives the wanted lamps entries, the nearest first, and settles their levels.
    fn admit(&mut self, lights: &[Light]) {
        let Self { entries, wanted, .. } = self;
        entries.iter_mut().for_each(|entry| entry.is_seen = false);
        let (mut ranking, mut seen) = (Ranking::default(), 0);
        ranking.rank(wanted.iter().map(|it| Ranking::rising(it.distance)).zip(0..));
        for wanted in ranking.indices().map(|at| &wanted[at]) {
            if seen == CELLS {
                break;
            }
            let Wanted { lamp, layers, light, range, .. } = *wanted;
            let at = entries.iter().position(|it| it.serves(wanted)).unwrap_or_else(|| {
                let (reach, cell, level, stale, drawn) = (range, None, 0, 0, 0);
                let is_seen = false;
                entries.push(Entry {
                    lamp,
                    layers,
                    light,
                    reach,
                    cell,
                    level,
                    stale,
                    drawn,
                    is_seen,
                });
                entries.len() - 1
            });
            let entry = &mut entries[at];
            seen += usize::from(!std::mem::replace(&mut entry.is_seen, true));
            entry.light = light;
            if range > entry.reach {
                // With room to spare, so that a range which flickers settles.
                (entry.reach, entry.stale) = (range * 1.25, lamp.faces());
            }
        }
        let is_still_there = |entry: &Entry| {
            lights.get(entry.light).is_some_and(|it| it.shadows && Lamp::new(it) == entry.lamp)
        };
        entries.retain(|entry| entry.is_seen || is_still_there(entry));

        // It rises later than it falls, or one lamp at the edge of sight would keep resizing all.
        let level_for = |lamps: usize| (CELLS / lamps.max(1)).max(1).ilog2() / 2;
        let fair = self.fair_level.clamp(level_for(seen + seen / 2), level_for(seen));
        self.fair_level = fair;
        for entry in entries.iter_mut().filter(|entry| entry.is_seen) {
            let levels = wanted.iter().filter(|it| entry.serves(it)).map(|it| it.level);
            // A block that is larger than it need be is kept, as that saves drawing it.
            let level = levels.fold(entry.level, u32::max).min(fair);
            if std::mem::replace(&mut entry.level, level) != level {
                entry.cell = None;
            }
        }
    }

    /// Finds a block for each entry that has none. There is always one, as none is over the fair level.
    fn place(&mut self) {
        let run = |entry: &Entry| entry.cell.map_or(0..0, |cell| cell..cell + entry.cells());
        let mut used = [false; CELLS];
        self.entries.iter().for_each(|entry| used[run(entry)].fill(true));
        for at in 0..self.entries.len() {
            let count = self.entries[at].cells();
            while self.entries[at].is_seen && self.entries[at].cell.is_none() {
                let free = used.chunks(count).position(|cells| !cells.contains(&true));
                if let Some(free) = free {
                    let entry = &mut self.entries[at];
                    (entry.cell, entry.stale) = (Some(free * count), entry.lamp.faces());
                    used[run(entry)].fill(true);
                    self.cells = self.cells.max(run(entry).end.next_multiple_of(BAND));
                } else {
                    let mut unseen = self.entries.iter_mut().filter(|it| !it.is_seen);
                    let Some(unseen) = unseen.find(|it| it.cell.is_some()) else { break };
                    used[run(unseen)].fill(false);
                    unseen.cell = None;
                }
            }
        }
        self.entries.retain(|entry| entry.cell.is_some());
    }

    /// Marks the maps in which a caster has come, gone or changed.
    fn mark_touched(&mut self, shot: Shot) {
        let Self { entries, casters, layout, .. } = self;
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for Entry { lamp, reach, .. } in &*entries {
            low = low.min(lamp.position - f64::from(*reach));
            high = high.max(lamp.position + f64::from(*reach));
        }
        casters.update(shot, [low, high], &mut |caster| {
            for entry in entries.iter_mut().filter(|it| it.stale != it.lamp.faces()) {
                if caster.layers.meets(entry.layers)
                    && caster.gap(entry.lamp.position) <= entry.reach
                {
                    entry.stale |= entry.lamp.faces_touching(layout.block(entry), caster);
                }
            }
        });
    }

    /// Tells each view where its lamps' maps are. The first that sees a stale one draws it.
    fn hand_out(&mut self, shot: Shot, shadows: &mut [ViewShadows]) {
        let size = self.layout.size;
        for (own, (view, _)) in shadows.iter_mut().zip(shot.views) {
            own.sun.iter_mut().for_each(|sun| sun.size = size);
            let empty = LampShadows { size, stale: Vec::new(), tiles: Vec::new() };
            own.lamps = view.effects.shadows.map(|_| empty);
        }
        for wanted in &self.wanted {
            let entry = self.entries.iter_mut().find(|it| it.is_seen && it.serves(wanted));
            let Some((entry, own)) = entry.zip(shadows[wanted.view].lamps.as_mut()) else {
                continue;
            };
            let (block, lens) = (self.layout.block(entry), &shot.views[wanted.view].1);
            own.tiles.push((wanted.light, entry.lamp.tile(block)));
            let faces = (0..6).filter(|face| entry.stale >> face & 1 != 0);
            own.stale.extend(faces.map(|face| entry.lamp.map(block, face, entry.reach, lens)));
            entry.drawn |= std::mem::take(&mut entry.stale);
        }
    }
}

impl Entry {
    fn serves(&self, wanted: &Wanted) -> bool {
        self.lamp == wanted.lamp && self.layers == wanted.layers
    }

    fn cells(&self) -> usize {
        1 << (2 * self.level)
    }
}
