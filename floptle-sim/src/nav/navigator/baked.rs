//! Tiles that were made earlier, and the file that carries them.
//!
//! Each is known by a digest of its settings and its bodies, so one that is out of date is never
//! used, and a navmesh is the same with them as without.

use std::sync::Arc;

use super::mesh::Mesh;
use super::patch::Patch;
use super::tile::SIDE;
use crate::Error;

/// The last byte is the version.
const MAGIC: &[u8] = b"FLNAV\x01";

/// Tiles of a navmesh that need not be made again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakedTiles(Arc<[(u64, Arc<[Patch]>)]>);

impl BakedTiles {
    fn new(mut tiles: Vec<(u64, Arc<[Patch]>)>) -> Self {
        tiles.sort_by_key(|tile| tile.0);
        tiles.dedup_by_key(|tile| tile.0);
        Self(tiles.into())
    }

    pub(super) fn of(mesh: &Mesh) -> Self {
        Self::new(mesh.tiles.iter().map(|tile| (tile.key, Arc::clone(&tile.patches))).collect())
    }

    pub(super) fn get(&self, key: u64) -> Option<Arc<[Patch]>> {
        self.0.binary_search_by_key(&key, |tile| tile.0).ok().map(|at| Arc::clone(&self.0[at].1))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These and `other`'s.
    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        Self::new([&self.0[..], &other.0[..]].concat())
    }

    /// As a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        for (key, patches) in self.0.iter() {
            bytes.extend(key.to_le_bytes().into_iter().chain((patches.len() as u32).to_le_bytes()));
            for Patch { rect, lowest, unit, heights } in patches.iter() {
                bytes.extend(
                    [rect.as_flattened(), &lowest.to_le_bytes(), &unit.to_le_bytes()].concat(),
                );
                bytes.extend(heights.iter().flat_map(|height| height.to_le_bytes()));
            }
        }
        bytes
    }

    /// Reads such a file.
    ///
    /// # Errors
    /// If it is damaged, or of another version.
    pub fn from_bytes(file: &[u8]) -> Result<Self, Error> {
        let mut rest = file.strip_prefix(MAGIC).ok_or("it is not a navmesh of this release")?;
        let mut tiles = Vec::new();
        while !rest.is_empty() {
            tiles.push(read_tile(&mut rest).ok_or("the navmesh is damaged")?);
        }
        Ok(Self::new(tiles))
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn read_tile(rest: &mut &[u8]) -> Option<(u64, Arc<[Patch]>)> {
    let (key, count) = (u64::from_le_bytes(take(rest)?), u32::from_le_bytes(take(rest)?));
    let mut patches = Vec::new();
    for _ in 0..count {
        let rect @ [[left, near], [right, far]] = [take(rest)?, take(rest)?];
        let (lowest, unit) = (f32::from_le_bytes(take(rest)?), f32::from_le_bytes(take(rest)?));
        (left < right
            && near < far
            && usize::from(right.max(far)) <= SIDE
            && (lowest + unit * 1e5).is_finite())
        .then_some(())?;
        let cells =
            if unit == 0.0 { 0 } else { usize::from(right - left) * usize::from(far - near) };
        let heights = rest
            .split_off(..2 * cells)?
            .as_chunks()
            .0
            .iter()
            .map(|&it| u16::from_le_bytes(it))
            .collect();
        patches.push(Patch { rect, lowest, unit, heights });
    }
    Some((key, patches.into()))
}
