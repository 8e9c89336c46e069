//! Makes a mesh's detail levels.

use glam::Vec3;
use meshopt::{SimplifyOptions as Options, SimplifyVertex as Lock, VertexDataAdapter};

use super::{DetailLevel, MeshData, Topology};

/// Each level aims at this share of the last one's triangles, and is dropped if it keeps the second.
const REDUCTION: [f32; 2] = [0.35, 0.7];

/// A mesh with fewer triangles than this costs less than the draw that a level would add.
const FEWEST_TRIANGLES: usize = 32;

/// How much a normal and a colour count, beside a position in a mesh one unit across.
const WEIGHTS: [f32; 6] = [0.1, 0.1, 0.1, 0.5, 0.5, 0.5];

/// The share of its surface that a level may lose without that counting as error.
const SPARE_AREA: f32 = 0.2;

impl MeshData {
    /// Works out what to put in [`detail_levels`](Self::detail_levels), for a mesh that has been
    /// [checked](crate::Geometry::new). An export does this for every model.
    pub fn simplified(&self) -> Vec<DetailLevel> {
        let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&self.positions), 12, 0);
        let is_wanted =
            self.topology == Topology::Triangles && self.indices.len() >= FEWEST_TRIANGLES * 3;
        let Some(vertices) = vertices.ok().filter(|_| is_wanted) else { return Vec::new() };

        let (attributes, locks, area) = (self.attributes(), self.seams(), self.area(&self.indices));
        // Even triangles bend better. An open edge of what does not bend may meet another mesh's.
        let is_deformed = !(self.joints.is_empty() && self.morph_targets.is_empty());
        let options = Options::ErrorAbsolute
            | Options::Permissive
            | if is_deformed { Options::RegularizeLight } else { Options::LockBorder };

        // Each has its least error. Seams go last, once the whole mesh covers a few pixels.
        let unlocked = Vec::from_iter(locks.iter().map(|_| Lock::None));
        let ways = [
            (options | Options::Prune, &locks, 0.0),
            (options, &locks, 0.0),
            (options, &unlocked, area.sqrt() / 8.0),
        ];

        let mut levels = Vec::<DetailLevel>::new();
        let (mut indices, mut strayed) = (self.whole_triangles(), 0.0_f32);
        while indices.len() >= FEWEST_TRIANGLES * 3 && levels.len() < Self::MAX_DETAIL_LEVELS {
            let before = indices.len() as f32;
            let reduce = |&(options, locks, least): &(Options, &Vec<Lock>, f32)| {
                let mut added = 0.0;
                let fewer = meshopt::simplify_with_attributes_and_locks(
                    &indices,
                    &vertices,
                    attributes.as_flattened(),
                    &WEIGHTS,
                    size_of_val(&WEIGHTS),
                    locks,
                    (before * REDUCTION[0]) as usize,
                    f32::MAX,
                    options,
                    Some(&mut added),
                );
                // Many things that are each too small to see may still make a forest or a floor.
                let is_usable = !fewer.is_empty() && fewer.len() as f32 <= before * REDUCTION[1];
                (is_usable && added.is_finite()).then_some((fewer, added, least))
            };
            let Some((fewer, added, least)) = ways.iter().find_map(reduce) else { break };
            indices = fewer;
            strayed = strayed.hypot(added).max(least);
            // Each leaf that goes is too small to miss, and yet a tree without them all is bare.
            let lost = (area * (1.0 - SPARE_AREA) - self.area(&indices)).max(0.0);
            let error = strayed.max(lost.sqrt() / 4.0);
            // A level that is hardly truer than the next would hardly be shown.
            levels.pop_if(|finer| finer.error * 1.25 >= error);
            levels.push(DetailLevel {
                indices: meshopt::optimize_vertex_cache_strip(&indices, self.positions.len()),
                error,
            });
        }
        levels
    }

    /// Less those with two corners in one place, which would pin their neighbours.
    fn whole_triangles(&self) -> Vec<u32> {
        let is_whole = |corners: &&[u32; 3]| {
            let [a, b, c] = corners.map(|at| self.positions[at as usize]);
            a != b && b != c && c != a
        };
        self.indices.as_chunks().0.iter().filter(is_whole).flatten().copied().collect()
    }

    fn attributes(&self) -> Vec<[f32; WEIGHTS.len()]> {
        let of_vertex = |at: usize| {
            let [x, y, z] = self.normals.get(at).copied().unwrap_or_default();
            let [r, g, b, _] = self.colors.get(at).copied().unwrap_or_default();
            [x, y, z, r, g, b].map(|it| if it.is_finite() { it.clamp(-1.0, 1.0) } else { 0.0 })
        };
        (0..self.positions.len()).map(of_vertex).collect()
    }

    /// Marks where texture coordinates jump, since a triangle across that would show other texels.
    fn seams(&self) -> Vec<Lock> {
        let mut firsts = std::collections::HashMap::new();
        let lock = |(at, position): (usize, &[f32; 3])| {
            let first = *firsts.entry(position.map(|it| (it + 0.0).to_bits())).or_insert(at);
            let jumps = |uvs: &[[f32; 2]]| uvs.get(at) != uvs.get(first);
            if jumps(&self.uvs) || jumps(&self.second_uvs) { Lock::Protect } else { Lock::None }
        };
        self.positions.iter().enumerate().map(lock).collect()
    }

    fn area(&self, indices: &[u32]) -> f32 {
        let of_triangle = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|at| Vec3::from(self.positions[at as usize]));
            f64::from((b - a).cross(c - a).length() / 2.0)
        };
        indices.as_chunks().0.iter().map(of_triangle).sum::<f64>() as f32
    }
}
