//! Rewrites a model that uses extensions whose decoders only a tool carries.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use serde_json::json;

use super::buffers::{Buffers, MESHOPT};
use super::compress::items;
use super::document::{Document, Json, JsonExt};
use super::pictures::used_images;
use super::uri::{ReadFile, Uri};
use super::{container, glb, meshopt};
use crate::ModelError;

const KHR_MESHOPT: &str = "KHR_meshopt_compression";
const PICTURE_EXTENSIONS: [&str; 3] =
    ["EXT_texture_avif", "EXT_texture_webp", "KHR_texture_basisu"];

/// Rewrites a model as a `.glb` that needs neither `KHR_meshopt_compression` nor an extension for
/// WebP, AVIF or KTX2 pictures, and in which each hidden part has a name of its own.
///
/// `convert_picture` is given each picture that the model holds and shows, and may answer with a PNG
/// file to take its place. The result names the same files beside it as the original did. See
/// [`ModelLoader`](crate::ModelLoader) for `read_file`, which here is asked only for buffers.
///
/// # Errors
/// If the file is not glTF 2.0, is damaged or too large, a buffer cannot be read, or
/// `convert_picture` fails.
pub fn convert_model<E: Display, F: Display>(
    file: &[u8],
    mut read_file: impl FnMut(&str) -> Result<Vec<u8>, E>,
    mut convert_picture: impl FnMut(&[u8]) -> Result<Option<Vec<u8>>, F>,
) -> Result<Vec<u8>, ModelError> {
    rewrite(file, &mut |path| read_file(path).map_err(|error| error.to_string()), &mut |picture| {
        convert_picture(picture).map_err(|error| error.to_string())
    })
}

type ConvertPicture<'a> = dyn FnMut(&[u8]) -> Result<Option<Vec<u8>>, String> + 'a;

fn rewrite(
    file: &[u8],
    read: &mut ReadFile,
    convert_picture: &mut ConvertPicture,
) -> Result<Vec<u8>, ModelError> {
    let (mut document, chunk) = container::parse::<Document>(file)?;
    let (mut json, _) = container::parse::<Json>(file)?;
    for buffer in &mut document.buffers {
        if buffer["extensions"][KHR_MESHOPT]["fallback"] == true {
            *buffer = json!({ "extensions": { MESHOPT: { "fallback": true } } });
        }
    }
    let buffers = Buffers::read_all(file, chunk, &document, read)?;

    let mut views = vec![None; document.buffer_views.len()];
    for index in used_images(&document).map(|used| used.0).collect::<BTreeSet<_>>() {
        let image = &document.images[index];
        let name = image["name"].as_str().map_or(String::new(), |name| format!(" ({name})"));
        let unusable =
            |cause| ModelError::Picture { picture: format!("image {index}{name}"), cause };
        let (old, view) = match (image["uri"].as_str().map(Uri::parse), image["bufferView"].index())
        {
            (Some(data @ Uri::Data(_)), _) => (&data.read(read).map_err(unusable)?[..], None),
            (None, Some(view)) => (buffers.view(&document, view)?.0, Some(view)),
            _ => continue,
        };
        if view.is_some_and(|view| views[view].is_some()) {
            continue;
        }
        let Some(new) = convert_picture(old).map_err(unusable)? else { continue };
        let view = view.unwrap_or(views.len());
        views.resize(views.len().max(view + 1), None);
        views[view] = Some(new);
        json["images"][index] =
            json!({ "name": image["name"], "bufferView": view, "mimeType": "image/png" });
    }

    let (mut binary, mut placed) = (Vec::new(), Vec::new());
    for (index, picture) in views.into_iter().enumerate() {
        let (start, mut stride) = (binary.len(), 0);
        match picture {
            Some(picture) => binary.extend(picture),
            None => {
                let view = &document.buffer_views[index];
                stride = view.byte_stride;
                match &view.extensions[KHR_MESHOPT] {
                    packed @ Json::Object(_) => {
                        binary.extend(buffers.unpack(packed, index, meshopt::decode_khr)?);
                    }
                    _ => {
                        let bytes = buffers.view(&document, index)?.0;
                        buffers.spend(bytes.len(), 1)?;
                        binary.extend(bytes);
                    }
                }
            }
        }
        let mut view =
            json!({ "buffer": 0, "byteOffset": start, "byteLength": binary.len() - start });
        if stride > 0 {
            view["byteStride"] = stride.into();
        }
        placed.push(view);
        binary.resize(binary.len().next_multiple_of(4), 0);
    }
    // No view uses the old buffers. They stay so that whoever loads the model knows its sources.
    let is_beside = |it: &&Json| matches!(it["uri"].as_str().map(Uri::parse), Some(Uri::Path(_)));
    let beside = document.buffers.iter().filter(is_beside).cloned();
    json["buffers"] = [json!({ "byteLength": binary.len() })].into_iter().chain(beside).collect();
    json["bufferViews"] = placed.into();

    for texture in items(json.get_mut("textures")).filter_map(Json::as_object_mut) {
        let Some(Json::Object(extensions)) = texture.get_mut("extensions") else { continue };
        let removed = PICTURE_EXTENSIONS.map(|name| extensions.remove(name));
        if let Some(source) = removed.iter().flatten().find_map(|it| it["source"].index()) {
            texture.entry("source").or_insert(source.into());
        }
    }
    for list in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Json::Array(names)) = json.get_mut(list) {
            let gone = PICTURE_EXTENSIONS.into_iter().chain([KHR_MESHOPT, MESHOPT]);
            names.retain(|name| !gone.clone().any(|gone| name == gone));
        }
    }
    name_hidden_parts(&document, &mut json);
    Ok(glb::write(&json, binary))
}

/// A game hides and shows parts by name, so one that starts hidden cannot share its name.
fn name_hidden_parts(document: &Document, json: &mut Json) {
    let nodes = &document.nodes;
    let name = |index: usize| nodes[index].name.as_deref().unwrap_or_default();
    let mut uses = HashMap::<&str, usize>::from([("", 1)]);
    for index in (0..nodes.len()).filter(|&index| nodes[index].mesh.is_some()) {
        *uses.entry(name(index)).or_default() += 1;
    }
    let mut due: Vec<_> = (0..nodes.len()).filter(|&index| nodes[index].is_hidden()).collect();
    let mut seen = BTreeSet::new();
    while let Some(index) = due.pop() {
        let Some(node) = nodes.get(index).filter(|_| seen.insert(index)) else { continue };
        due.extend(&node.children);
        if node.mesh.is_some()
            && uses[name(index)] > 1
            && let Some(fields) = json["nodes"][index].as_object_mut()
        {
            fields.insert("name".into(), format!("{}#{index}", name(index)).into());
        }
    }
}
