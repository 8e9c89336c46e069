//! Turns a glTF primitive into checked geometry.

use std::ops::Range;

use super::accessor::Source;
use super::container::{DRACO, refuse};
use super::document::{Json, JsonExt, Primitive};
use crate::{Bounds, DetailLevel, Geometry, MeshData, ModelError, MorphTarget, Topology};

/// A list of this many vertices is cheap enough to keep whole, however few of them are used.
const SHORT_LIST: usize = 256;

/// A primitive's extension: a list of `indices` accessors, each with its `error`. They count from the
/// first vertex that the loader keeps.
pub(super) const DETAIL_LEVELS: &str = "FLOPTLE_detail_levels";

/// `sets` are the two sets of texture coordinates to keep.
pub(super) fn read(
    source: Source,
    primitive: &Primitive,
    mesh: usize,
    sets: [usize; 2],
) -> Result<Geometry, ModelError> {
    let place = || format!("mesh {mesh}");
    let Some(positions) = primitive.attributes["POSITION"].index() else {
        return Geometry::new(MeshData::default());
    };
    let positions = source.list(positions)?;
    if !positions.is_stored() && primitive.extensions[DRACO].is_object() {
        return Err(refuse(DRACO));
    }

    let (order, window) = match primitive.indices {
        Some(accessor) => rebase(source.list(accessor)?.indices()?, positions.len())
            .map_err(|cause| ModelError::invalid(place(), cause))?,
        None => {
            source.buffers.spend(positions.len(), 4)?;
            ((0..positions.len() as u32).collect(), 0..positions.len())
        }
    };
    let Some((topology, indices)) = as_list(primitive.mode.unwrap_or(4), order) else {
        return Err(ModelError::invalid(place(), "its drawing mode is unknown"));
    };
    if indices.is_empty() {
        return Geometry::new(MeshData::default());
    }

    let vertices = Vertices { source, window };
    let own = &primitive.attributes;
    let mut data = MeshData {
        topology,
        indices,
        positions: vertices.read(own, "POSITION")?,
        normals: vertices.read(own, "NORMAL")?,
        tangents: vertices.read(own, "TANGENT")?,
        uvs: vertices.read(own, &format!("TEXCOORD_{}", sets[0]))?,
        second_uvs: vertices.read(own, &format!("TEXCOORD_{}", sets[1]))?,
        colors: vertices.read(own, "COLOR_0")?,
        ..MeshData::default()
    };
    if data.normals.is_empty() {
        // They were made for normals that are not there.
        data.tangents.clear();
    }
    if let Some(colors) = own["COLOR_0"].index()
        && source.list(colors)?.width() < 4
    {
        data.colors.iter_mut().for_each(|color| color[3] = 1.0);
    }
    if own["JOINTS_0"].is_number() && own["WEIGHTS_0"].is_number() {
        vertices.read_skinning(own, &mut data)?;
    }
    for target in &primitive.targets {
        // A target with no data here still takes its full room on the GPU.
        source.buffers.spend(data.positions.len(), 8)?;
        let (positions, normals) =
            (vertices.read(target, "POSITION")?, vertices.read(target, "NORMAL")?);
        data.morph_targets.push(MorphTarget { positions, normals });
    }
    for level in primitive.extensions[DETAIL_LEVELS].items() {
        let indices = level["indices"].index().map(|at| source.list(at)?.indices()).transpose()?;
        let (indices, error) = (indices.unwrap_or_default(), level["error"].number_or(f32::MAX));
        data.detail_levels.push(DetailLevel { indices, error });
    }
    let geometry = Geometry::named(data, &place)?;
    source.buffers.spend(geometry.joint_bounds().len(), size_of::<Bounds>())?;
    Ok(geometry)
}

/// Finds the run of vertices that the indices use, and counts from its start.
///
/// Some exporters give every primitive of a scene one vast list of vertices.
fn rebase(mut indices: Vec<u32>, count: usize) -> Result<(Vec<u32>, Range<usize>), String> {
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else {
        return Ok((indices, 0..0));
    };
    if last as usize >= count {
        return Err(format!("index {last} is out of range, as it has {count} vertices"));
    }
    let window = first as usize..last as usize + 1;
    if window.len() > count / 2 || count <= SHORT_LIST {
        return Ok((indices, 0..count));
    }
    indices.iter_mut().for_each(|index| *index -= first);
    Ok((indices, window))
}

/// Unrolls strips, loops and fans, so that only three topologies reach the GPU.
fn as_list(mode: usize, order: Vec<u32>) -> Option<(Topology, Vec<u32>)> {
    let joined = |order: &[u32]| order.windows(2).flatten().copied().collect();
    let triples = order.windows(3);
    Some(match mode {
        0 => (Topology::Points, order),
        1 => (Topology::Lines, order),
        2 => (Topology::Lines, joined(&[&order, order.get(..1).unwrap_or_default()].concat())),
        3 => (Topology::Lines, joined(&order)),
        4 => (Topology::Triangles, order),
        5 => {
            let strip =
                triples.enumerate().flat_map(|(at, t)| [t[0], t[1 + at % 2], t[2 - at % 2]]);
            (Topology::Triangles, strip.collect())
        }
        6 => (Topology::Triangles, triples.flat_map(|t| [t[1], t[2], order[0]]).collect()),
        _ => return None,
    })
}

/// The run of vertices that one primitive uses.
struct Vertices<'a> {
    source: Source<'a>,
    window: Range<usize>,
}

impl Vertices<'_> {
    /// An attribute's values, or nothing if it is absent.
    fn read<const N: usize>(
        &self,
        attributes: &Json,
        name: &str,
    ) -> Result<Vec<[f32; N]>, ModelError> {
        match attributes[name].index() {
            Some(accessor) => self.source.list(accessor)?.vectors(self.window.clone()),
            None => Ok(Vec::new()),
        }
    }

    /// Reads joints and weights, keeping the strongest four where a vertex has more.
    fn read_skinning(&self, attributes: &Json, data: &mut MeshData) -> Result<(), ModelError> {
        let mut joints = self.read::<4>(attributes, "JOINTS_0")?;
        data.weights = self.read(attributes, "WEIGHTS_0")?;
        for set in 1.. {
            let more_joints = self.read::<4>(attributes, &format!("JOINTS_{set}"))?;
            if more_joints.is_empty() {
                break;
            }
            let more_weights = self.read::<4>(attributes, &format!("WEIGHTS_{set}"))?;
            let kept = joints.iter_mut().zip(&mut data.weights);
            for ((joints, weights), more) in kept.zip(more_joints.into_iter().zip(more_weights)) {
                for (joint, weight) in more.0.into_iter().zip(more.1) {
                    let weaker = |a: usize, b: usize| if weights[b] < weights[a] { b } else { a };
                    let weakest = (1..4).fold(0, weaker);
                    if weight > weights[weakest] {
                        (joints[weakest], weights[weakest]) = (joint, weight);
                    }
                }
            }
        }
        data.joints = joints.into_iter().map(|joints| joints.map(|joint| joint as u16)).collect();
        Ok(())
    }
}
