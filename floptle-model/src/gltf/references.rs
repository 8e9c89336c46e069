//! What a model names outside itself.

use super::container;
use super::document::{Document, Json};
use super::pictures::used_images;
use super::uri::Uri;
use crate::ModelError;

/// What [`model_references`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelReferences {
    /// Its buffers and the pictures that it shows, by their paths from the model.
    pub files: Vec<String>,
    /// The strings among its nodes' extras, any of which a game may take for a file's name.
    pub extras: Vec<String>,
}

/// Reads a model's JSON, and none of the files that it names.
///
/// # Errors
/// If the file is not glTF 2.0.
pub fn model_references(file: &[u8]) -> Result<ModelReferences, ModelError> {
    let (document, _) = container::parse::<Document>(file)?;
    let images = used_images(&document).map(|(index, _)| &document.images[index]);
    let path = |part: &Json| match Uri::parse(part["uri"].as_str()?) {
        Uri::Path(path) => Some(path),
        Uri::Data(_) => None,
    };
    let files = document.buffers.iter().chain(images).filter_map(path).collect();

    let mut extras = Vec::new();
    let mut unread: Vec<&Json> = document.nodes.iter().map(|node| &node.extras).collect();
    while let Some(value) = unread.pop() {
        match value {
            Json::String(text) => extras.push(text.clone()),
            Json::Array(items) => unread.extend(items),
            Json::Object(fields) => unread.extend(fields.values()),
            _ => {}
        }
    }
    Ok(ModelReferences { files, extras })
}
