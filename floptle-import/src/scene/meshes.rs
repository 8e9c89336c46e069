//! Triangulates meshes, and gives them their skins and morph targets.

use std::collections::HashMap;

use floptle_model::Color;
use serde_json::{Value, json};
use ufbx::{BlendChannel, Mesh, MeshPart, Node, SkinDeformer};

use super::{Materials, Output, index_of, xyz};
use crate::Error;

/// Each glTF mesh so far, by its source and its materials.
#[derive(Default)]
pub(super) struct Meshes(HashMap<(u32, Vec<u32>), usize>);

/// The channels that become a mesh's morph targets, in order.
pub(super) fn channels(mesh: &Mesh) -> impl Iterator<Item = &BlendChannel> {
    let all = mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels);
    all.filter(|channel| channel.target_shape.is_some())
}

fn skin_of(mesh: &Mesh) -> Option<&SkinDeformer> {
    mesh.skin_deformers.first().map(AsRef::as_ref).filter(|skin| !skin.clusters.is_empty())
}

impl Meshes {
    /// Gives `json` the mesh and the skin of `node`, if it has them.
    pub(super) fn attach(
        &mut self,
        node: &Node,
        json: &mut Value,
        materials: &mut Materials,
        output: &mut Output,
    ) -> Result<(), Error> {
        let Some(mesh) = node.mesh.as_ref().filter(|it| it.num_triangles > 0) else {
            return Ok(());
        };
        let ids = node.materials.iter().map(|material| material.element.typed_id);
        let key = (mesh.element.typed_id, ids.collect());
        let index = match self.0.get(&key) {
            Some(&known) => known,
            None => {
                let mut primitives = Vec::new();
                for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
                    let own = node.materials.get(part.index as usize).map(AsRef::as_ref);
                    let (material, is_textured) = materials.add(own, output)?;
                    // Under a picture, vertex colours are masks for some other engine's shader.
                    let mut primitive = primitive(mesh, part, !is_textured, output)?;
                    primitive["material"] = material.into();
                    primitives.push(primitive);
                }
                let names = Value::from_iter(channels(mesh).map(|it| &*it.element.name));
                let mesh = json!({
                    "name": &*mesh.element.name,
                    "primitives": primitives,
                    "weights": Value::from_iter(channels(mesh).map(|channel| channel.weight)),
                    "extras": { "targetNames": names },
                });
                *self.0.entry(key).or_insert(output.push("meshes", mesh))
            }
        };
        json["mesh"] = index.into();
        if let Some(skin) = skin_of(mesh) {
            json["skin"] = add_skin(node, skin, output)?.into();
        }
        Ok(())
    }
}

/// Vertices with no weight follow the mesh's own node, which is then the last joint.
fn add_skin(node: &Node, skin: &SkinDeformer, output: &mut Output) -> Result<usize, Error> {
    if skin.clusters.len() >= u16::MAX.into() {
        return Err(output.format.too_large());
    }
    let bones = skin.clusters.iter().map(|it| (it.bone_node.as_deref(), it.geometry_to_bone));
    let has_loose = skin.vertices.iter().any(|vertex| vertex.num_weights == 0);
    let joints: Vec<_> = bones.chain(has_loose.then_some((None, node.geometry_to_node))).collect();
    let matrices = joints.iter().map(|(_, m)| {
        let columns = [
            [m.m00, m.m10, m.m20, 0.0],
            [m.m01, m.m11, m.m21, 0.0],
            [m.m02, m.m12, m.m22, 0.0],
            [m.m03, m.m13, m.m23, 1.0],
        ];
        std::array::from_fn::<_, 16, _>(|at| columns[at / 4][at % 4] as f32)
    });
    let binds = output.floats(matrices)?;
    let joints = Value::from_iter(joints.iter().map(|joint| index_of(joint.0.unwrap_or(node))));
    Ok(output.push("skins", json!({ "joints": joints, "inverseBindMatrices": binds })))
}

fn primitive(
    mesh: &Mesh,
    part: &MeshPart,
    shows_colors: bool,
    output: &mut Output,
) -> Result<Value, Error> {
    let colors = Some(&mesh.vertex_color).filter(|colors| colors.exists && shows_colors);
    let color = |corner: usize| {
        colors.map(|it| it[corner]).map_or([1.0; 4], |it| {
            Color::srgb(it.x as f32, it.y as f32, it.z as f32).with_alpha(it.w as f32).to_array()
        })
    };
    let uv = |set: usize, corner: usize| {
        let at = mesh.uv_sets.get(set).map(|set| set.vertex_uv[corner]).unwrap_or_default();
        [at.x as f32, (1.0 - at.y) as f32]
    };
    let normal = |corner: usize| xyz(mesh.vertex_normal[corner]);
    let vertex = |corner: usize| mesh.vertex_indices[corner] as usize;

    // Each vertex of the output is the first corner of its kind.
    let (mut corners, mut known, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    let mut triangles = vec![0; mesh.max_face_triangles * 3];
    for &face in &part.face_indices {
        let count = ufbx::triangulate_face(&mut triangles, mesh, mesh.faces[face as usize]);
        for corner in triangles[..count as usize * 3].iter().map(|&corner| corner as usize) {
            let ([x, y, z], [u, v], [s, t], [r, g, b, a]) =
                (normal(corner), uv(0, corner), uv(1, corner), color(corner));
            let key = (vertex(corner), [x, y, z, u, v, s, t, r, g, b, a].map(f32::to_bits));
            indices.push(*known.entry(key).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            }));
        }
    }
    let corners = || corners.iter().copied();

    let mut attributes = json!({
        "POSITION": output.floats(corners().map(|at| xyz(mesh.vertex_position[at])))?,
        "NORMAL": output.floats(corners().map(normal))?,
    });
    for set in 0..mesh.uv_sets.len().min(2) {
        attributes[format!("TEXCOORD_{set}")] =
            output.floats(corners().map(|at| uv(set, at)))?.into();
    }
    if colors.is_some() {
        attributes["COLOR_0"] = output.floats(corners().map(color))?.into();
    }
    if let Some(skin) = skin_of(mesh) {
        let (joints, weights): (Vec<_>, Vec<_>) =
            corners().map(|at| strongest(skin, vertex(at))).unzip();
        attributes["JOINTS_0"] = output.joints(&joints)?.into();
        attributes["WEIGHTS_0"] = output.floats(weights.into_iter())?.into();
    }
    let mut targets = Vec::new();
    for shape in channels(mesh).filter_map(|channel| channel.target_shape.as_deref()) {
        let offsets = |list: &[ufbx::Vec3], corner: usize| {
            let at = ufbx::get_blend_shape_offset_index(shape, vertex(corner)) as usize;
            list.get(at).copied().map_or([0.0; 3], xyz)
        };
        let moved = output.floats(corners().map(|at| offsets(&shape.position_offsets, at)))?;
        let mut target = json!({ "POSITION": moved });
        if shape.normal_offsets.iter().any(|&offset| xyz(offset) != [0.0; 3]) {
            let turned = corners().map(|at| offsets(&shape.normal_offsets, at));
            target["NORMAL"] = output.floats(turned)?.into();
        }
        targets.push(target);
    }
    Ok(
        json!({ "attributes": attributes, "indices": output.indices(&indices)?, "targets": targets }),
    )
}

/// A vertex's four strongest joints, which ufbx lists first, and their shares.
fn strongest(skin: &SkinDeformer, vertex: usize) -> ([u16; 4], [f32; 4]) {
    let own = skin.vertices.get(vertex).map_or(&[][..], |it| {
        &skin.weights.as_ref()[it.weight_begin as usize..][..it.num_weights.min(4) as usize]
    });
    let (mut joints, mut weights) = ([0; 4], [0.0; 4]);
    if own.is_empty() {
        (joints[0], weights[0]) = (skin.clusters.len() as u16, 1.0);
    }
    let total: f64 = own.iter().map(|it| it.weight).sum();
    for (at, each) in own.iter().enumerate() {
        (joints[at], weights[at]) = (each.cluster_index as u16, (each.weight / total) as f32);
    }
    (joints, weights)
}
