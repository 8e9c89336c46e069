//! Turns a file's node tree and skins into this crate's.

use glam::{Affine3A, DMat3, DQuat, DVec3, Mat4, Vec3};

use super::accessor::Source;
use super::document::{self, Json, JsonExt};
use crate::model::{lookup, rig::parents_first};
use crate::{Clip, Light, ModelError, Node, Projection, Property, Skin, Track, Transform};

/// Every node in the file, though only those in its default scene draw or shine.
pub(super) fn read(source: Source) -> Result<Vec<Node>, ModelError> {
    let document = source.document;
    let lights = super::lights::read(document);
    let nodes = document.nodes.iter().map(|node| convert(source, node, &lights));
    let mut nodes = nodes.collect::<Result<Vec<_>, _>>()?;
    for (parent, node) in document.nodes.iter().enumerate() {
        for &child in &node.children {
            lookup(&nodes, child, "node")?;
            if nodes[child].parent.replace(parent).is_some_and(|earlier| earlier != parent) {
                let cause = "it has two parents, or the nodes form a cycle";
                return Err(ModelError::invalid(format!("node {child}"), cause));
            }
        }
    }

    let mut shown = vec![document.scenes.is_empty(); nodes.len()];
    if !document.scenes.is_empty() {
        let scene = lookup(&document.scenes, document.scene.unwrap_or(0), "scene")?;
        for root in scene["nodes"].items().iter().filter_map(JsonExt::index) {
            lookup(&nodes, root, "node")?;
            shown[root] = true;
        }
    }
    for (index, parent) in parents_first(&nodes)? {
        shown[index] |= parent.is_some_and(|parent| shown[parent]);
        if !shown[index] {
            let node = &mut nodes[index];
            (node.mesh, node.light, node.camera, node.extras) = (None, None, None, None);
        }
    }

    for (index, node) in document.nodes.iter().enumerate() {
        let copies = &node.extensions["EXT_mesh_gpu_instancing"]["attributes"];
        if copies.is_object() && nodes[index].mesh.is_some() {
            add_copies(source, copies, index, &mut nodes)?;
        }
    }
    Ok(nodes)
}

fn convert(source: Source, node: &document::Node, lights: &[Light]) -> Result<Node, ModelError> {
    let document = source.document;
    let mesh = node.mesh.map(|index| lookup(&document.meshes, index, "mesh")).transpose()?;
    let weights = match mesh {
        Some(mesh) if node.weights.is_empty() => &mesh.weights,
        _ => &node.weights,
    };
    source.buffers.spend(weights.len(), 4)?;
    let own_light = node.extensions["KHR_lights_punctual"]["light"].index();
    let rest = Transform::IDENTITY;
    Ok(Node {
        name: node.name.clone().unwrap_or_default(),
        parent: None,
        transform: node.matrix.first_chunk().map_or_else(
            || Transform {
                translation: *node.translation.first_chunk().unwrap_or(&rest.translation),
                rotation: rotation(node.rotation.first_chunk()),
                scale: *node.scale.first_chunk().unwrap_or(&rest.scale),
            },
            decompose,
        ),
        mesh: node.mesh,
        skin: node.skin,
        weights: weights.clone(),
        light: own_light.and_then(|index| lights.get(index)).copied(),
        camera: node.camera.and_then(|index| document.cameras.get(index)).map(camera),
        is_hidden: node.is_hidden(),
        extras: node.extras.is_object().then(|| node.extras.to_string()),
        _more: crate::More::NONE,
    })
}

/// Four zeros, which some exporters write, are no rotation.
fn rotation(given: Option<&[f32; 4]>) -> [f32; 4] {
    let has_direction = |parts: &[f32; 4]| parts.iter().any(|part| (part * part).is_normal());
    given.copied().filter(has_direction).unwrap_or(Transform::IDENTITY.rotation)
}

/// Splits a matrix in 64-bit scalar arithmetic, which gives the same bits everywhere.
fn decompose(matrix: &[f32; 16]) -> Transform {
    let [x, y, z, translation] = [0, 4, 8, 12].map(|at| Vec3::from_slice(&matrix[at..]).as_dvec3());
    let mirror = if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 };
    let scale = DVec3::new(x.length() * mirror, y.length(), z.length());
    // An axis that is squashed flat takes its direction from the other two.
    let unit = |own: DVec3, a: DVec3, b: DVec3, fallback: DVec3| {
        own.try_normalize().or(a.cross(b).try_normalize()).unwrap_or(fallback)
    };
    let axes = DMat3::from_cols(
        unit(x * mirror, y, z, DVec3::X),
        unit(y, z, x, DVec3::Y),
        unit(z, x, y, DVec3::Z),
    );
    Transform {
        translation: translation.as_vec3().into(),
        rotation: DQuat::from_mat3(&axes).as_quat().to_array(),
        scale: scale.as_vec3().into(),
    }
}

fn camera(json: &Json) -> Projection {
    match json["type"].as_str() {
        Some("orthographic") => Projection::Orthographic {
            height: 2.0 * json["orthographic"]["ymag"].number_or(1.0).abs(),
        },
        _ => Projection::Perspective {
            fov_y: json["perspective"]["yfov"].number_or(1.0).clamp(0.01, 3.0),
        },
    }
}

/// Replaces a node's mesh with a child for each of its instances.
fn add_copies(
    source: Source,
    attributes: &Json,
    parent: usize,
    nodes: &mut Vec<Node>,
) -> Result<(), ModelError> {
    let read = |name: &str| match attributes[name].index() {
        Some(accessor) => source.list(accessor)?.numbers(),
        None => Ok(Vec::new()),
    };
    let (translations, rotations, scales) =
        (read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?);
    let (translations, rotations, scales) =
        (translations.as_chunks().0, rotations.as_chunks().0, scales.as_chunks().0);
    let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
    let (name, weights) = (nodes[parent].name.clone(), nodes[parent].weights.clone());
    source.buffers.spend(count, size_of::<Node>() + name.len() + size_of_val(&weights[..]))?;
    let (mesh, rest) = (nodes[parent].mesh.take(), Transform::IDENTITY);
    nodes.extend((0..count).map(|at| {
        let transform = Transform {
            translation: *translations.get(at).unwrap_or(&rest.translation),
            rotation: rotation(rotations.get(at)),
            scale: *scales.get(at).unwrap_or(&rest.scale),
        };
        let (name, weights) = (name.clone(), weights.clone());
        Node { name, parent: Some(parent), transform, mesh, weights, ..Node::default() }
    }));
    Ok(())
}

/// Has each track that morphs a node with instances morph those, as they have taken its mesh.
pub(super) fn morph_copies(
    source: Source,
    nodes: &[Node],
    clips: &mut [Clip],
) -> Result<(), ModelError> {
    let (own, copies) = nodes.split_at(source.document.nodes.len());
    for clip in clips.iter_mut().filter(|_| !copies.is_empty()) {
        let mut tracks = clip.tracks().to_vec();
        for track in clip.tracks().iter().filter(|track| track.property == Property::Weights) {
            // They were added in the order of their parents.
            let [first, end] = [track.node, track.node.saturating_add(1)]
                .map(|node| own.len() + copies.partition_point(|copy| copy.parent < Some(node)));
            source.buffers.spend(end - first, size_of::<Track>() + track.values.len())?;
            tracks.extend((first..end).map(|node| Track { node, ..track.clone() }));
        }
        *clip = Clip::new(clip.name(), tracks);
    }
    Ok(())
}

pub(super) fn read_skin(source: Source, json: &Json) -> Result<Skin, ModelError> {
    let joints: Vec<_> = json["joints"].items().iter().filter_map(JsonExt::index).collect();
    let matrices = match json["inverseBindMatrices"].index() {
        Some(accessor) => source.list(accessor)?.vectors::<16>(0..joints.len())?,
        None => Vec::new(),
    };
    let inverse_binds = matrices.iter().map(Mat4::from_cols_array).map(Affine3A::from_mat4);
    Ok(Skin { joints, inverse_binds: inverse_binds.collect(), _more: crate::More::NONE })
}
