//! A grid of words that is cheap to copy, to compare and to change in part.

use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh64::xxh64;

const SIDE: u32 = 32;

#[derive(Clone)]
struct Tile {
    words: [u32; (SIDE * SIDE) as usize],
    hash: u64,
}

/// A grid of 32-bit words, such as a terrain's heights. Clones share each tile until it is changed.
#[derive(Clone)]
pub struct Raster {
    size: [u32; 2],
    tiles: Arc<[Arc<Tile>]>,
    digest: u64,
}

impl std::fmt::Debug for Raster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Raster").field("size", &self.size).finish_non_exhaustive()
    }
}

impl PartialEq for Raster {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Raster {
    /// The most words along a side.
    pub const MAX_SIDE: u32 = 4097;

    /// Columns by rows of zeros. Each side is held from 2 to [`Raster::MAX_SIDE`].
    pub fn new(size: [u32; 2]) -> Self {
        let size = size.map(|side| side.clamp(2, Self::MAX_SIDE));
        let mut blank = Tile { words: [0; _], hash: 0 };
        blank.seal();
        let count = size[0].div_ceil(SIDE) * size[1].div_ceil(SIDE);
        let tiles = std::iter::repeat_n(Arc::new(blank), count as usize).collect();
        let mut raster = Self { size, tiles, digest: 0 };
        raster.seal();
        raster
    }

    /// The same with what `word` gives for each column and row.
    pub fn filled(size: [u32; 2], word: &mut dyn FnMut([u32; 2]) -> u32) -> Self {
        let mut raster = Self::new(size);
        raster.edit(raster.size.map(|side| 0..side), &mut |at, _| word(at));
        raster
    }

    /// Its columns and rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// A hash of its size and its words, the same on every platform.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The word at a column and row, or the nearest that there is.
    #[inline]
    pub fn get(&self, [x, y]: [u32; 2]) -> u32 {
        let (x, y) = (x.min(self.size[0] - 1), y.min(self.size[1] - 1));
        let tile = &self.tiles[(y / SIDE * self.size[0].div_ceil(SIDE) + x / SIDE) as usize];
        tile.words[(y % SIDE * SIDE + x % SIDE) as usize]
    }

    /// Every word, row after row.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        (0..self.size[1]).flat_map(move |y| (0..self.size[0]).map(move |x| self.get([x, y])))
    }

    /// Replaces each word in some columns and rows with what `change` makes of it.
    pub fn edit(&mut self, area: [Range<u32>; 2], change: &mut dyn FnMut([u32; 2], u32) -> u32) {
        let [columns, rows] =
            [0, 1].map(|axis| area[axis].start..area[axis].end.min(self.size[axis]));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let within = |all: &Range<u32>, tile: u32| {
            all.start.max(tile * SIDE)..all.end.min((tile + 1) * SIDE)
        };
        let (across, tiles) = (self.size[0].div_ceil(SIDE), Arc::make_mut(&mut self.tiles));
        for down in rows.start / SIDE..rows.end.div_ceil(SIDE) {
            for along in columns.start / SIDE..columns.end.div_ceil(SIDE) {
                let tile = Arc::make_mut(&mut tiles[(down * across + along) as usize]);
                for y in within(&rows, down) {
                    for x in within(&columns, along) {
                        let word = &mut tile.words[(y % SIDE * SIDE + x % SIDE) as usize];
                        *word = change([x, y], *word);
                    }
                }
                tile.seal();
            }
        }
        self.seal();
    }

    /// Columns and rows that cover every word in which it differs from `other`.
    pub fn differences(&self, other: &Self) -> Vec<[Range<u32>; 2]> {
        if self.size != other.size {
            return vec![self.size.map(|side| 0..side)];
        }
        let across = self.size[0].div_ceil(SIDE);
        let pairs = (0..).zip(self.tiles.iter().zip(other.tiles.iter()));
        let area = |at: u32| {
            let corner = [at % across, at / across].map(|tile| tile * SIDE);
            [0, 1].map(|axis| corner[axis]..self.size[axis].min(corner[axis] + SIDE))
        };
        pairs.filter(|(_, (a, b))| a.hash != b.hash).map(|(at, _)| area(at)).collect()
    }

    fn seal(&mut self) {
        let seed = u64::from(self.size[0]) << 32 | u64::from(self.size[1]);
        self.digest =
            self.tiles.iter().fold(seed, |sum, tile| xxh64(&tile.hash.to_le_bytes(), sum));
    }
}

impl Tile {
    fn seal(&mut self) {
        self.hash = xxh64(bytemuck::cast_slice(&self.words), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_leaves_clones_alone_and_is_found_by_its_tiles() {
        let old = Raster::filled([100, 70], &mut |[x, y]| x + y * 100);
        assert!(old.words().eq(0..7000));
        let mut new = old.clone();
        new.edit([95..200, 30..34], &mut |_, word| word + 1);
        assert_eq!((old.get([99, 33]), new.get([99, 33]), new.get([94, 33])), (3399, 3400, 3394));
        assert_eq!(
            new.differences(&old),
            [[64..96, 0..32], [96..100, 0..32], [64..96, 32..64], [96..100, 32..64]]
        );
        assert_ne!(new, old);
        new.edit([95..100, 30..34], &mut |_, word| word - 1);
        assert_eq!(new, old);
    }
}
