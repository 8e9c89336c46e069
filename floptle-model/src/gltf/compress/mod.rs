//! Rewrites a model as a small `.glb` that loads to the same nodes, positions and poses.

mod streams;

use std::collections::BTreeMap;
use std::fmt::Display;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, json};

use self::streams::{Streams, Use};
use super::accessor::Source;
use super::buffers::{Buffers, MESHOPT};
use super::document::{Document, Json, JsonExt, Primitive};
use super::extensions::{MAPS, materials_of};
use super::geometry::{self, DETAIL_LEVELS};
use super::materials::{CORE_SLOTS, coordinate_sets, slot_in_tangent_space};
use super::pictures::{used_images, used_materials};
use super::uri::{ReadFile, Uri};
use super::{container, glb};
use crate::{DetailLevel, ExtensionMap, ModelError, PictureRole};

/// The attributes that the loader reads, besides two sets of texture coordinates.
const ATTRIBUTES: [(&str, Use); 8] = [
    ("POSITION", Use::Exact("positions")),
    ("NORMAL", Use::Normals),
    ("TANGENT", Use::Tangents),
    ("COLOR_0", Use::Exact("colors")),
    ("JOINTS_0", Use::Exact("joints")),
    ("JOINTS_1", Use::Exact("joints")),
    ("WEIGHTS_0", Use::Exact("weights")),
    ("WEIGHTS_1", Use::Exact("weights")),
];
const MORPHS: [(&str, Use); 2] =
    [("POSITION", Use::Exact("morphs")), ("NORMAL", Use::Exact("morphs"))];

/// In the order of `texture_slots`.
const ROLES: [PictureRole; CORE_SLOTS] = [
    PictureRole::Color,
    PictureRole::Data,
    PictureRole::Normals,
    PictureRole::Data,
    PictureRole::Color,
];

/// A picture that a model uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelPicture<'a> {
    /// Its bytes, from inside the model.
    Embedded(&'a [u8]),
    /// Its path from the model.
    Beside(&'a str),
}

/// Rewrites a model as one `.glb` with `EXT_meshopt_compression`, less what the loader never reads.
/// It is for this crate's loader: others may miss the bounds and the lists that are left out.
///
/// The copyright, nodes, names, extras, positions, skins and animation keys keep every bit. Normals and texture
/// coordinates are rounded far below what can be seen. Unless `keeps_corners`, a triangle may start
/// at another of its corners, which only a physics engine could tell.
///
/// Each mesh gains its [detail levels](crate::MeshData::simplified).
///
/// The result holds no pictures. `place_picture` is given each that is used, and answers with the
/// path from the model at which it will be found. See [`ModelLoader`](crate::ModelLoader) for
/// `read_file`, which here is asked only for buffers.
///
/// # Errors
/// As for loading, or if `place_picture` fails.
pub fn compress_model<E: Display>(
    file: &[u8],
    keeps_corners: bool,
    read_file: impl FnMut(&str) -> Result<Vec<u8>, E>,
    place_picture: impl FnMut(ModelPicture, PictureRole) -> Result<String, E>,
) -> Result<Vec<u8>, ModelError> {
    compress_model_sharing(file, keeps_corners, read_file, place_picture, |_| None)
}

/// [`compress_model`], with which characters that have the same clips can share them. `place_keys` is
/// given each large run of animation keys, and may answer with the path from the model at which it
/// will be found.
///
/// # Errors
/// As for [`compress_model`].
pub fn compress_model_sharing<E: Display>(
    file: &[u8],
    keeps_corners: bool,
    mut read_file: impl FnMut(&str) -> Result<Vec<u8>, E>,
    mut place_picture: impl FnMut(ModelPicture, PictureRole) -> Result<String, E>,
    mut place_keys: impl FnMut(&[u8]) -> Option<String>,
) -> Result<Vec<u8>, ModelError> {
    let read: &mut ReadFile = &mut |path| read_file(path).map_err(|error| error.to_string());
    let (document, chunk) = container::open(file)?;
    let mut json: Map<String, Json> = container::parse(file)?.0;
    let buffers = Buffers::read_all(file, chunk, &document, read)?;
    let source = Source { document: &document, buffers: &buffers };

    let used = used_materials(&document);
    for (_, material) in
        items(json.get_mut("materials")).enumerate().filter(|(at, _)| !used.contains(at))
    {
        *material = json!({});
    }
    let mut images = vec![json!({}); document.images.len()];
    for (index, role) in roles(&document) {
        let image = &document.images[index];
        let unusable = |cause: String| ModelError::invalid(format!("image {index}"), cause);
        let placed = match (image["uri"].as_str().map(Uri::parse), image["bufferView"].index()) {
            (Some(Uri::Path(path)), _) => place_picture(ModelPicture::Beside(&path), role),
            (Some(data), _) => {
                place_picture(ModelPicture::Embedded(&data.read(read).map_err(unusable)?), role)
            }
            (None, Some(view)) => {
                place_picture(ModelPicture::Embedded(buffers.view(&document, view)?.0), role)
            }
            (None, None) => return Err(unusable("it has neither data nor a path".into())),
        };
        let path = placed.map_err(|error| unusable(error.to_string()))?;
        images[index]["uri"] = as_uri(&path).into();
    }

    let mut copier = Copier { source, streams: Streams::default() };
    copier.meshes(&mut json, keeps_corners)?;
    copier.motion(&mut json)?;
    let (buffers, views, binary) =
        copier.streams.encode(&mut |keys| place_keys(keys).as_deref().map(as_uri))?;
    let extensions = json!([MESHOPT, "KHR_mesh_quantization"]);
    let parts = [
        ("extensionsUsed", extensions.clone()),
        ("extensionsRequired", extensions),
        ("images", images.into()),
        ("buffers", buffers),
        ("bufferViews", views),
        ("accessors", copier.streams.accessors.into()),
    ];
    json.extend(parts.map(|(name, part)| (name.to_owned(), part)));
    Ok(glb::write(&json.into(), binary))
}

fn as_uri(path: &str) -> String {
    utf8_percent_encode(path, NON_ALPHANUMERIC).to_string()
}

/// The files beside a model that its materials show, by their paths from it.
///
/// # Errors
/// If the file is not glTF 2.0.
pub fn pictures_beside(file: &[u8]) -> Result<Vec<(String, PictureRole)>, ModelError> {
    let (document, _) = container::open(file)?;
    let beside =
        |(index, role): (usize, _)| match Uri::parse(document.images[index]["uri"].as_str()?) {
            Uri::Path(path) => Some((path, role)),
            _ => None,
        };
    Ok(roles(&document).into_iter().filter_map(beside).collect())
}

/// What each image that is used is to its materials.
fn roles(document: &Document) -> BTreeMap<usize, PictureRole> {
    let mut roles = BTreeMap::new();
    for (image, slot) in used_images(document) {
        let role = match slot.checked_sub(CORE_SLOTS).map(|at| MAPS[at].0) {
            None => ROLES[slot],
            Some(ExtensionMap::ClearcoatNormal) => PictureRole::Normals,
            Some(map) if map.is_srgb() => PictureRole::Color,
            Some(_) => PictureRole::Data,
        };
        let known = roles.entry(image).or_insert(role);
        *known = role.max(*known);
    }
    roles
}

pub(super) fn items(list: Option<&mut Json>) -> impl Iterator<Item = &mut Json> {
    list.and_then(Json::as_array_mut).into_iter().flatten()
}

/// Points each use of an accessor at its copy in the streams.
struct Copier<'a> {
    source: Source<'a>,
    streams: Streams,
}

impl Copier<'_> {
    fn copy(&mut self, place: Option<&mut Json>, usage: Use) -> Result<(), ModelError> {
        if let Some((index, place)) = place.and_then(|place| Some((place.index()?, place))) {
            *place = self.streams.add(self.source, index, usage)?.into();
        }
        Ok(())
    }

    fn attributes(
        &mut self,
        all: Option<&mut Json>,
        wanted: &[(&str, Use)],
    ) -> Result<(), ModelError> {
        let Some(all) = all.and_then(Json::as_object_mut) else { return Ok(()) };
        all.retain(|name, _| wanted.iter().any(|own| own.0 == name));
        wanted.iter().try_for_each(|&(name, usage)| self.copy(all.get_mut(name), usage))
    }

    fn meshes(
        &mut self,
        json: &mut Map<String, Json>,
        keeps_corners: bool,
    ) -> Result<(), ModelError> {
        let document = self.source.document;
        let parsed = document.meshes.iter().enumerate();
        let parsed = parsed.flat_map(|(at, mesh)| mesh.primitives.iter().map(move |it| (at, it)));
        let written = items(json.get_mut("meshes")).flat_map(|it| items(it.get_mut("primitives")));
        for (primitive, (mesh, parsed)) in written.zip(parsed) {
            self.detail_levels(primitive, mesh, parsed)?;
            let is_bumpy = materials_of(document, parsed).find_map(slot_in_tangent_space).is_some();
            let sets = coordinate_sets(document, parsed).map(|set| format!("TEXCOORD_{set}"));
            let mut wanted: Vec<_> =
                ATTRIBUTES.into_iter().filter(|own| is_bumpy || own.1 != Use::Tangents).collect();
            wanted.extend(sets.iter().map(|name| (&name[..], Use::Uvs)));
            self.attributes(primitive.get_mut("attributes"), &wanted)?;
            for target in items(primitive.get_mut("targets")) {
                self.attributes(Some(target), &MORPHS)?;
            }
            let may_turn = !keeps_corners && primitive["mode"].index().unwrap_or(4) == 4;
            self.copy(
                primitive.get_mut("indices"),
                if may_turn { Use::Triangles } else { Use::Indices },
            )?;
        }
        Ok(())
    }

    fn detail_levels(
        &mut self,
        written: &mut Json,
        mesh: usize,
        parsed: &Primitive,
    ) -> Result<(), ModelError> {
        let sets = coordinate_sets(self.source.document, parsed);
        let levels = geometry::read(self.source, parsed, mesh, sets)?.data().simplified();
        let write = |level: &DetailLevel| {
            let indices = self.streams.add_triangles(&level.indices);
            json!({ "indices": indices, "error": level.error })
        };
        let levels: Vec<_> = levels.iter().map(write).collect();
        let Some(fields) = written.as_object_mut() else { return Ok(()) };
        let mut extensions = parsed.extensions.as_object().cloned().unwrap_or_default();
        extensions.remove(DETAIL_LEVELS);
        extensions.extend((!levels.is_empty()).then(|| (DETAIL_LEVELS.into(), levels.into())));
        fields.remove("extensions");
        fields.extend((!extensions.is_empty()).then(|| ("extensions".into(), extensions.into())));
        Ok(())
    }

    fn motion(&mut self, json: &mut Map<String, Json>) -> Result<(), ModelError> {
        for skin in items(json.get_mut("skins")) {
            self.copy(skin.get_mut("inverseBindMatrices"), Use::Exact("binds"))?;
        }
        for node in items(json.get_mut("nodes")) {
            let copies = node.pointer_mut("/extensions/EXT_mesh_gpu_instancing/attributes");
            self.attributes(
                copies,
                &["TRANSLATION", "ROTATION", "SCALE"].map(|name| (name, Use::Exact("copies"))),
            )?;
        }
        for sampler in
            items(json.get_mut("animations")).flat_map(|clip| items(clip.get_mut("samplers")))
        {
            self.copy(sampler.get_mut("input"), Use::Exact("times"))?;
            self.copy(sampler.get_mut("output"), Use::KEYS)?;
            if let Some(fields) = sampler.as_object_mut() {
                fields.retain(|name, value| name != "interpolation" || value != "LINEAR");
            }
        }
        Ok(())
    }
}
