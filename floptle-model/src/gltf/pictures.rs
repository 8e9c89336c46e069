//! Reads and decodes the pictures that a file's materials use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::accessor::Source;
use super::document::{Document, Json, JsonExt};
use super::extensions::material_indices;
use super::materials::texture_slots;
use super::uri::{ReadFile, Uri};
use crate::{ModelError, Picture, PictureDecoder, Problem};

/// The most pixels in all of one model's pictures: a gibibyte of RGBA.
const MAX_PIXELS: u64 = 1 << 28;

pub(super) struct Pictures {
    /// Whether a material uses each image.
    used: Vec<bool>,
    /// Each image dealt with so far, or `None` if it is unused or unusable.
    done: Vec<Option<Arc<Picture>>>,
    /// The first image to name each file.
    by_path: BTreeMap<String, usize>,
    decoder: Option<PictureDecoder>,
    defers: bool,
    pixels: u64,
    pub(super) problems: Vec<Problem>,
}

impl Pictures {
    pub(super) fn new(document: &Document, defers: bool) -> Self {
        let mut used = vec![false; document.images.len()];
        used_images(document).for_each(|(image, _)| used[image] = true);
        let (done, by_path, problems) = Default::default();
        Self { used, done, by_path, decoder: None, defers, pixels: 0, problems }
    }

    pub(super) fn get(&self, image: usize) -> Option<&Arc<Picture>> {
        self.done.get(image)?.as_ref()
    }

    pub(super) fn next_file(&self, document: &Document) -> Option<String> {
        let index = self.done.len();
        let is_unread = self.decoder.is_none() && self.used[index];
        match Uri::parse(document.images[index]["uri"].as_str().filter(|_| is_unread)?) {
            Uri::Path(path) if !self.by_path.contains_key(&path) => Some(path),
            _ => None,
        }
    }

    /// Works on the next image, and says whether that finished it.
    pub(super) fn step(&mut self, source: Source, read: &mut ReadFile) -> Result<bool, ModelError> {
        let index = self.done.len();
        let image = &source.document.images[index];
        let uri = image["uri"].as_str().map(Uri::parse);
        let first = match &uri {
            Some(Uri::Path(path)) if self.used[index] => {
                *self.by_path.entry(path.clone()).or_insert(index)
            }
            _ => index,
        };
        if !self.used[index] || first != index {
            self.done.push(self.get(first).cloned());
            return Ok(true);
        }

        let Some(outcome) = self.decode(source, image, uri.as_ref(), read).transpose() else {
            return Ok(false);
        };
        let name = match (uri, image["name"].as_str()) {
            (Some(Uri::Path(path)), _) => path,
            (_, Some(name)) => name.into(),
            _ => format!("image {index}"),
        };
        self.finish(name, outcome.map(Arc::new)).map(|()| true)
    }

    /// Takes the next image, which is the file `path`, as the caller has decoded it.
    pub(super) fn supply(
        &mut self,
        path: String,
        outcome: Result<Arc<Picture>, String>,
    ) -> Result<(), ModelError> {
        self.by_path.insert(path.clone(), self.done.len());
        self.finish(path, outcome)
    }

    fn finish(
        &mut self,
        name: String,
        outcome: Result<Arc<Picture>, String>,
    ) -> Result<(), ModelError> {
        match &outcome {
            Ok(picture) => self.pixels += u64::from(picture.width()) * u64::from(picture.height()),
            Err(cause) => self.problems.push(Problem { picture: name, cause: cause.clone() }),
        }
        if self.pixels > MAX_PIXELS {
            return Err(ModelError::TooLarge { what: "pixels in its pictures", limit: MAX_PIXELS });
        }
        self.done.push(outcome.ok());
        Ok(())
    }

    fn decode(
        &mut self,
        Source { document, buffers }: Source,
        image: &Json,
        uri: Option<&Uri>,
        read: &mut ReadFile,
    ) -> Result<Option<Picture>, String> {
        let mut decoder = match self.decoder.take() {
            Some(decoder) => decoder,
            None => {
                let file = match (uri, image["bufferView"].index()) {
                    (Some(uri), _) => uri.read(read)?,
                    (None, Some(view)) => {
                        let bytes = buffers.view(document, view).map_err(|e| e.to_string())?.0;
                        buffers.spend(bytes.len(), 1).map_err(|error| error.to_string())?;
                        bytes.to_vec()
                    }
                    (None, None) => {
                        return Err("the model gives neither its data nor a path".into());
                    }
                };
                let decoder = PictureDecoder::new(file).map_err(|error| error.to_string())?;
                decoder.unturned().deferring(self.defers)
            }
        };
        let picture = decoder.step().map_err(|error| error.to_string())?;
        self.decoder = picture.is_none().then_some(decoder);
        Ok(picture)
    }
}

pub(super) fn used_materials(document: &Document) -> BTreeSet<usize> {
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    primitives.flat_map(material_indices).collect()
}

/// Each use of an image that exists, with its place among the material's [`texture_slots`].
pub(super) fn used_images(document: &Document) -> impl Iterator<Item = (usize, usize)> {
    let materials =
        used_materials(document).into_iter().filter_map(|at| document.materials.get(at));
    let slots = materials.flat_map(|material| texture_slots(material).into_iter().enumerate());
    slots.filter_map(|(place, slot)| {
        let image = image_of(document.textures.get(slot["index"].index()?)?)?;
        (image < document.images.len()).then_some((image, place))
    })
}

/// The image of a texture. One given only by an extension, as WebP is, is tried so that it is
/// reported.
pub(super) fn image_of(texture: &Json) -> Option<usize> {
    texture["source"].index().or_else(|| {
        texture["extensions"].as_object()?.values().find_map(|each| each["source"].index())
    })
}
