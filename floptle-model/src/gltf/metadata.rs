//! Takes the metadata out of the pictures inside a model, and changes nothing else.

use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::buffers::{Buffers, MESHOPT};
use super::compress::items;
use super::document::{Json, JsonExt};
use super::uri::{ReadFile, Uri};
use super::{container, glb};
use crate::ModelError;
use crate::picture::metadata::pixels_only;

/// Rewrites a model as one `.glb`, with its buffers inside, whose own pictures hold nothing but
/// their pixels. It gives `None` if they hold nothing else already.
///
/// See [`ModelLoader`](crate::ModelLoader) for `read_file`, which here is asked only for buffers.
///
/// # Errors
/// If the file is not glTF 2.0, or a buffer cannot be read.
pub fn strip_model_metadata<E: Display>(
    file: &[u8],
    mut read_file: impl FnMut(&str) -> Result<Vec<u8>, E>,
) -> Result<Option<Vec<u8>>, ModelError> {
    let read: &mut ReadFile = &mut |path| read_file(path).map_err(|error| error.to_string());
    let (document, chunk) = container::open(file)?;
    let (mut json, _) = container::parse::<Json>(file)?;
    let buffers = Buffers::read_all(file, chunk, &document, read)?;
    let (mut binary, mut starts) = (Vec::new(), Vec::new());
    for bytes in buffers.contents() {
        buffers.spend(bytes.len(), 1)?;
        binary.resize(binary.len().next_multiple_of(4), 0);
        starts.push(binary.len());
        binary.extend(bytes);
    }

    let mut has_changed = false;
    for image in items(json.get_mut("images")) {
        let mut stripped = |old: &[u8]| {
            let new = Some(pixels_only(old)).filter(|new| new != old);
            has_changed |= new.is_some();
            new
        };
        if let Some(data @ Uri::Data(_)) = image["uri"].as_str().map(Uri::parse)
            && let Some(new) = stripped(&data.read(read).unwrap_or_default())
        {
            let format = if new[0] == 0xFF { "jpeg" } else { "png" };
            image["uri"] =
                format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(new)).into();
        }
        if let Some(index) = image["bufferView"].index()
            && let Ok((old, _)) = buffers.view(&document, index)
            && let Some(mut new) = stripped(old)
        {
            // Padded to its old length, so that no other view moves.
            new.resize(old.len(), 0);
            let view = &document.buffer_views[index];
            let start = starts.get(view.buffer).map(|start| start.saturating_add(view.byte_offset));
            if let Some(place) =
                start.and_then(|start| binary.get_mut(start..)?.get_mut(..old.len()))
            {
                place.copy_from_slice(&new);
            }
        }
    }
    if !has_changed {
        return Ok(None);
    }

    let rebase = |view: Option<&mut Json>| {
        let Some(view) = view.filter(|view| view.is_object()) else { return };
        let start = starts.get(view["buffer"].index().unwrap_or(0)).unwrap_or(&0);
        view["byteOffset"] = start.saturating_add(view["byteOffset"].index().unwrap_or(0)).into();
        view["buffer"] = 0.into();
    };
    for view in items(json.get_mut("bufferViews")) {
        rebase(view.pointer_mut(&format!("/extensions/{MESHOPT}")));
        rebase(Some(view));
    }
    json["buffers"] = json!([{ "byteLength": binary.len() }]);
    Ok(Some(glb::write(&json, binary)))
}
