//! Gives each cell of a scatter its items, in an order of which any start covers it evenly.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3Swizzles};

use super::{ScatterItem, ScatterSpot};

type Rule = dyn Fn(ScatterSpot) -> Option<ScatterItem> + Send + Sync;

#[derive(Clone)]
pub(super) enum Source {
    Rule { half: DVec2, density: f64, seed: u32, rule: Arc<Rule> },
    Items { count: u32, item: Arc<dyn Fn(u32) -> ScatterItem + Send + Sync> },
}

/// SplitMix64's.
fn mix(number: u64) -> u64 {
    let bits = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

pub(super) fn shares(seed: u64) -> [f32; 4] {
    let bits = mix(seed);
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65536.0)
}

/// Cells are numbered within this many bits along each axis.
const CELL_BITS: u32 = 20;

fn key_of(cell: IVec2) -> u64 {
    let [x, z] = cell.to_array().map(|at| (at as u64) % (1 << CELL_BITS));
    x << CELL_BITS | z
}

/// A source, cut into square cells.
pub(super) struct Grid {
    pub(super) source: Source,
    pub(super) side: f64,
    /// The first and the last cell that may hold something.
    pub(super) ends: [IVec2; 2],
    /// The numbers of given items, cell after cell, and the key and the start of each cell there.
    order: Vec<u32>,
    starts: Vec<(u64, u32)>,
}

impl Grid {
    /// Its cells are at least `least` across, and at most `most`. Within that they hold `wanted` items.
    pub(super) fn new(source: Source, [least, most]: [f64; 2], wanted: u32) -> Self {
        let ([low, high], density) = match &source {
            Source::Rule { half, density, .. } => ([-*half, *half], *density),
            Source::Items { count, item } => {
                let places =
                    (0..*count).map(|at| item(at).position.xz()).filter(|it| it.is_finite());
                let [low, high] = places.fold([DVec2::MAX, DVec2::MIN], |[low, high], place| {
                    [low.min(place), high.max(place)]
                });
                ([low, high], f64::from(*count) / (high - low + least).element_product())
            }
        };
        let furthest = low.abs().max(high.abs()).max_element().min(1e12);
        let side = (f64::from(wanted) / density).sqrt().max(least).min(most);
        let side = side.max(furthest / f64::from(1 << (CELL_BITS - 2)));
        let mut grid =
            Self { source, side, ends: [IVec2::ZERO; 2], order: Vec::new(), starts: Vec::new() };
        grid.ends = [low, high].map(|end| grid.cell_at(end));
        grid.sort_items();
        grid
    }

    pub(super) fn cell_at(&self, place: DVec2) -> IVec2 {
        let most = DVec2::splat(f64::from(1 << (CELL_BITS - 1)) - 1.0);
        (place / self.side).floor().clamp(-most, most).as_ivec2()
    }

    fn sort_items(&mut self) {
        let Source::Items { count, item } = &self.source else { return };
        let keyed = |at: u32| {
            let shuffle = mix(at.into()) >> (CELL_BITS * 2);
            (
                key_of(self.cell_at(item(at).position.xz())) << (64 - CELL_BITS * 2) | shuffle,
                at as usize,
            )
        };
        let mut all: Vec<(u64, usize)> = (0..*count).map(keyed).collect();
        all.sort_unstable();
        for (start, &(key, _)) in (0..).zip(&all) {
            let key = key >> (64 - CELL_BITS * 2);
            if self.starts.last().is_none_or(|last| last.0 != key) {
                self.starts.push((key, start));
            }
        }
        self.order = all.into_iter().map(|it| it.1 as u32).collect();
        self.order.shrink_to_fit();
    }

    /// The numbers to ask [`Grid::item`] about, for a cell.
    pub(super) fn numbers(&self, cell: IVec2) -> std::ops::Range<u32> {
        if let Source::Rule { density, half, .. } = self.source {
            let area = self.part_within(cell, half).1.element_product();
            return 0..(density * area + f64::from(shares(self.seed(cell))[2])) as u32;
        }
        let Ok(at) = self.starts.binary_search_by_key(&key_of(cell), |it| it.0) else {
            return 0..0;
        };
        self.starts[at].1..self.starts.get(at + 1).map_or(self.order.len() as u32, |next| next.1)
    }

    /// The corner and the size of what a cell has of a rule's rectangle, which may be far the smaller.
    fn part_within(&self, cell: IVec2, half: DVec2) -> (DVec2, DVec2) {
        let [low, high] =
            [0.0, 1.0].map(|far| ((cell.as_dvec2() + far) * self.side).max(-half).min(half));
        (low, high - low)
    }

    pub(super) fn item(&self, cell: IVec2, number: u32) -> Option<ScatterItem> {
        match &self.source {
            Source::Items { item, .. } => Some(item(self.order[number as usize])),
            Source::Rule { half, rule, .. } => {
                // The R2 sequence, shaken by about the gap between its points so that no rows show.
                const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
                let (seed, nth) = (self.seed(cell), f64::from(number));
                let own = seed.wrapping_add(u64::from(number) * 2 + 1);
                let [start, shake] =
                    [seed, own].map(|it| glam::Vec2::from_slice(&shares(it)).as_dvec2());
                let within = (start + STEP * nth + shake * 0.7 / (nth + 1.0).sqrt()).fract_gl();
                let (corner, size) = self.part_within(cell, *half);
                rule(ScatterSpot::new(corner + within * size, own.wrapping_add(1)))
            }
        }
    }

    fn seed(&self, cell: IVec2) -> u64 {
        let Source::Rule { seed, .. } = self.source else { return 0 };
        mix(key_of(cell) ^ mix(seed.into()))
    }
}
