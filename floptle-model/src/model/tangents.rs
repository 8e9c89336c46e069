//! MikkTSpace tangents, which are what a normal map is baked against.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;

use bevy_mikktspace::{Ops, TangentSpace};
use glam::{Affine2, Vec2};

use super::{DetailLevel, Geometry, MeshData, MorphTarget, Topology};

type Generate = fn(&MeshData, &[[f32; 2]], Affine2) -> Option<MeshData>;

static FLOPTLE_PART_TANGENTS: Option<Generate> = Some(with_tangents);

/// The algorithm's time is the square of the number of corners that meet at a point.
const MOST_CORNERS_AT_A_POINT: usize = 1024;

impl Geometry {
    /// The same, drawn with MikkTSpace tangents for a normal map that is laid on it so. The loader
    /// does this wherever a file has a normal map and no tangents.
    ///
    /// Nothing changes if it has tangents, lacks normals or those coordinates, or has over 1,024
    /// triangles at one point.
    #[must_use]
    pub fn with_tangents(mut self, second_uvs: bool, transform: Affine2) -> Self {
        let data = &*self.data;
        let uvs = if second_uvs { &data.second_uvs } else { &data.uvs };
        if data.topology == Topology::Triangles
            && data.tangents.is_empty()
            && !(data.normals.is_empty() || uvs.is_empty())
            && let Some(generate) = black_box(&FLOPTLE_PART_TANGENTS)
        {
            self.with_tangents = generate(data, uvs, transform).map(Arc::new);
        }
        self
    }
}

fn with_tangents(data: &MeshData, uvs: &[[f32; 2]], transform: Affine2) -> Option<MeshData> {
    // Bakers count v from the bottom, so that green points up.
    let upright = |uv: &[f32; 2]| transform.transform_point2((*uv).into()) * Vec2::new(1.0, -1.0);
    let uvs: Vec<_> = uvs.iter().map(|uv| upright(uv).to_array()).collect();
    let is_finite = data.normals.as_flattened().iter().chain(uvs.as_flattened());
    if !is_finite.into_iter().all(|number| number.is_finite()) || has_crowded_point(data) {
        return None;
    }
    let mut corners = Corners { data, uvs, tangents: vec![[0.0; 4]; data.indices.len()] };
    bevy_mikktspace::generate_tangents(&mut corners).ok()?;

    // A vertex is split where its corners disagree, as they do along a mirror's seam.
    let (mut known, mut sources, mut tangents) = (HashMap::new(), Vec::new(), Vec::new());
    let vertex_of = |(&source, tangent): (&u32, [f32; 4])| {
        *known.entry((source, tangent.map(f32::to_bits))).or_insert_with(|| {
            sources.push(source as usize);
            tangents.push(tangent);
            sources.len() as u32 - 1
        })
    };
    let indices = data.indices.iter().zip(corners.tangents).map(vertex_of).collect();
    let added = sources.len() as f64 / data.positions.len() as f64;
    if data.gpu_bytes() as f64 * added.max(1.0) + size_of_val(&tangents[..]) as f64
        > Geometry::MAX_BYTES as f64
    {
        return None;
    }
    let target = |own: &MorphTarget| MorphTarget {
        positions: gather(&own.positions, &sources),
        normals: gather(&own.normals, &sources),
    };
    let mut copies = vec![0; data.positions.len()];
    (0..).zip(&sources).for_each(|(copy, &source)| copies[source] = copy);
    let level = |own: &DetailLevel| DetailLevel {
        indices: own.indices.iter().map(|&source| copies[source as usize]).collect(),
        error: own.error,
    };
    Some(MeshData {
        detail_levels: data.detail_levels.iter().map(level).collect(),
        indices,
        tangents,
        positions: gather(&data.positions, &sources),
        normals: gather(&data.normals, &sources),
        uvs: gather(&data.uvs, &sources),
        second_uvs: gather(&data.second_uvs, &sources),
        colors: gather(&data.colors, &sources),
        joints: gather(&data.joints, &sources),
        weights: gather(&data.weights, &sources),
        morph_targets: data.morph_targets.iter().map(target).collect(),
        ..MeshData::default()
    })
}

fn has_crowded_point(data: &MeshData) -> bool {
    let mut counts = HashMap::new();
    data.indices.iter().any(|&index| {
        let count = counts.entry(data.positions[index as usize].map(f32::to_bits)).or_insert(0);
        *count += 1;
        *count > MOST_CORNERS_AT_A_POINT
    })
}

/// An empty list stays empty.
fn gather<T: Copy>(list: &[T], sources: &[usize]) -> Vec<T> {
    sources.iter().filter_map(|&source| list.get(source).copied()).collect()
}

struct Corners<'a> {
    data: &'a MeshData,
    uvs: Vec<[f32; 2]>,
    /// One for each index.
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.data.indices[face * 3 + corner] as usize
    }
}

/// Gives the same bits on every platform.
struct Libm;

impl Ops for Libm {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl bevy_mikktspace::Geometry<Libm> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[self.vertex(face, corner)]
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs[self.vertex(face, corner)]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded();
    }
}
