//! Finds the damage that the loader turns into a wrong model without a word.
//!
//! glTF has no checksum. What can be found is a stretch of zeros, as a failed copy leaves, where
//! no exporter would write one.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::accessor::Source;
use super::buffers::Buffers;
use super::container;
use super::document::{Json, JsonExt};
use super::pictures::used_images;
use super::uri::{ReadFile, Uri};
use crate::{ModelError, verify_picture};

/// This many zeros in a row are eight triangles with every corner at the first vertex.
const SUSPECT_INDICES: usize = 24;
const SUSPECT_POSITIONS: usize = 16;

/// Checks a model's own pictures with [`verify_picture`], and its meshes for stretches of zeros.
/// See [`ModelLoader`](crate::ModelLoader) for `read_file`, which here is asked only for buffers.
///
/// # Errors
/// If the file is not glTF 2.0, a buffer cannot be read, or it is damaged.
pub fn verify_model<E: Display>(
    file: &[u8],
    mut read_file: impl FnMut(&str) -> Result<Vec<u8>, E>,
) -> Result<(), ModelError> {
    let read: &mut ReadFile = &mut |path| read_file(path).map_err(|error| error.to_string());
    let (document, chunk) = container::open(file)?;
    let buffers = Buffers::read_all(file, chunk, &document, read)?;
    for index in used_images(&document).map(|used| used.0).collect::<BTreeSet<_>>() {
        let image = &document.images[index];
        let unusable = |cause: String| ModelError::invalid(format!("image {index}"), cause);
        let bytes = match (image["uri"].as_str().map(Uri::parse), image["bufferView"].index()) {
            (Some(data @ Uri::Data(_)), _) => &data.read(read).map_err(unusable)?,
            (None, Some(view)) => buffers.view(&document, view)?.0,
            _ => continue,
        };
        verify_picture(bytes).map_err(|error| unusable(error.to_string()))?;
    }

    let (json, _) = container::parse::<Json>(file)?;
    let (source, mut seen) = (Source { document: &document, buffers: &buffers }, BTreeSet::new());
    for (index, mesh) in document.meshes.iter().enumerate() {
        for primitive in &mesh.primitives {
            let Some(positions) = primitive.attributes["POSITION"].index() else { continue };
            let mut is_wiped = seen.insert(positions)
                && are_wiped(source, positions, &json["accessors"][positions])?;
            if let Some(indices) = primitive.indices.filter(|&indices| seen.insert(indices)) {
                let indices = source.list(indices)?.indices()?;
                is_wiped |= indices.split(|&it| it != 0).any(|run| run.len() >= SUSPECT_INDICES);
            }
            if is_wiped {
                let cause = "part of it has been overwritten with zeros";
                return Err(ModelError::invalid(format!("mesh {index}"), cause));
            }
        }
    }
    Ok(())
}

/// Whether positions lie at the origin where their stated bounds say that they cannot.
fn are_wiped(source: Source, accessor: usize, stated: &Json) -> Result<bool, ModelError> {
    let list = source.list(accessor)?;
    let [least, most] = ["min", "max"].map(|key| stated[key].numbers_or([0.0; 3]));
    if !list.is_stored() || least == most {
        return Ok(false);
    }
    let positions = list.vectors::<3>(0..list.len())?;
    let longest = positions.split(|it| *it != [0.0; 3]).map(<[_]>::len).max().unwrap_or(0);
    let holds_origin = (0..3).all(|axis| least[axis] <= 0.0 && most[axis] >= 0.0);
    Ok(longest >= 3 && longest == positions.len() || longest >= SUSPECT_POSITIONS && !holds_origin)
}
