//! Finds the files that an FBX or OBJ model names, which are seldom where it says.

use std::collections::HashMap;
use std::rc::Rc;

use floptle_model::{Picture, PictureDecoder};
use serde_json::json;

use super::output::{Output, uri};
use super::{as_utf8, file_name};
use crate::picture::Budget;
use crate::{Beside, Error, ReadBeside, is_foreign_picture};

/// A texture's picture.
pub(super) struct Source {
    pub(super) id: u32,
    pub(super) name: String,
    /// Its path from the model, unless it is inside it.
    path: Option<String>,
    bytes: Vec<u8>,
}

pub(super) struct Pictures<'a, 'b> {
    pub(super) read: &'a mut ReadBeside<'b>,
    stem: &'a str,
    /// Where a file is looked for by its own name, each ending in a slash or empty.
    folders: Vec<String>,
    /// Both by a source's id.
    sources: HashMap<u32, Option<Rc<Source>>>,
    images: HashMap<u32, usize>,
    budget: Budget,
}

impl<'a, 'b> Pictures<'a, 'b> {
    pub(super) fn new(stem: &'a str, read: &'a mut ReadBeside<'b>) -> Self {
        let mut folders = ["", "textures/", "../textures/", "../"].map(String::from).to_vec();
        folders.push(format!("{stem}.fbm/"));
        let (sources, images) = Default::default();
        Self { read, stem, folders, sources, images, budget: Budget::OF_A_MODEL }
    }

    fn find(&mut self, written: &str) -> Option<Beside> {
        let written = written.trim().trim_matches('"').replace('\\', "/");
        let (name, first) = (file_name(&written), &self.folders[0]);
        let is_relative = !written.starts_with('/') && !written.contains(':');
        let as_written = is_relative.then(|| format!("{first}{written}"));
        let by_name = self.folders.iter().map(|folder| format!("{folder}{name}"));
        as_written.into_iter().chain(by_name).find_map(|path| (self.read)(&path).ok())
    }

    /// The text of all the `.mtl` files that an OBJ file names.
    pub(super) fn material_library(&mut self, file: &[u8], output: &mut Output) -> Vec<u8> {
        let lines = file.split(|&byte| byte == b'\n' || byte == b'\r');
        let lines = lines.filter_map(|line| line.trim_ascii().strip_prefix(b"mtllib"));
        let (mut library, mut seen) = (Vec::new(), Vec::new());
        for line in lines.map(String::from_utf8_lossy).take(256) {
            // One name may have spaces, one line may have several names, and files get renamed.
            let mut found = Vec::from_iter(self.find(&line));
            if found.is_empty() {
                found.extend(line.split_whitespace().take(16).filter_map(|name| self.find(name)));
            }
            if found.is_empty() {
                found.extend(self.find(&format!("{}.mtl", self.stem)));
            }
            if found.is_empty() {
                let name = line.trim();
                output
                    .warn(format!("{name} is missing, so it has no materials; put that beside it"));
            }
            for Beside { path, bytes } in found {
                if !seen.contains(&path) {
                    library.extend(as_utf8(&bytes).iter().chain(b"\n"));
                    output.add_source(&path, bytes.len());
                    seen.push(path);
                }
            }
        }
        // A library names pictures from its own folder.
        if let Some((folder, _)) = seen.first().and_then(|path| path.rsplit_once('/')) {
            self.folders.insert(0, format!("{folder}/"));
        }
        library
    }

    /// One that is missing is a warning, as downloaded models often name pictures that they lack.
    pub(super) fn source(
        &mut self,
        texture: &ufbx::Texture,
        output: &mut Output,
    ) -> Option<Rc<Source>> {
        let id = if texture.has_file { texture.file_index } else { !texture.element.typed_id };
        if let Some(known) = self.sources.get(&id) {
            return known.clone();
        }
        let names = [&texture.relative_filename, &texture.absolute_filename, &texture.filename];
        let mut names = names.into_iter().filter(|name| !name.is_empty()).peekable();
        let name = names.peek().map_or("a picture", |it| file_name(it)).to_owned();
        let found = match &*texture.content {
            [] => names.find_map(|name| self.find(name)).map(|it| (Some(it.path), it.bytes)),
            content => Some((None, content.to_vec())),
        };
        if found.is_none() {
            output.warn(format!("{name} is missing, and left out; put it beside the model"));
        }
        let source = found.map(|(path, bytes)| Rc::new(Source { id, name, path, bytes }));
        self.sources.entry(id).or_insert(source).clone()
    }

    /// The glTF image that shows `source` as it is.
    pub(super) fn image(&mut self, source: &Source, output: &mut Output) -> Result<usize, Error> {
        if let Some(&known) = self.images.get(&source.id) {
            return Ok(known);
        }
        let image = match &source.path {
            Some(path) => output.push("images", json!({ "uri": uri(path) })),
            None => embed(&source.name, self.plain(source)?, output)?,
        };
        Ok(*self.images.entry(source.id).or_insert(image))
    }

    fn plain(&mut self, source: &Source) -> Result<Vec<u8>, Error> {
        match is_foreign_picture(&source.bytes) {
            true => self.budget.convert(&source.bytes).map_err(|cause| source.blame(&cause)),
            false => Ok(source.bytes.clone()),
        }
    }

    /// The pixels of `source`, on which the model then depends.
    pub(super) fn decode(
        &mut self,
        source: &Source,
        output: &mut Output,
    ) -> Result<Picture, Error> {
        let blame = |cause| source.blame(&cause);
        let mut decoder = PictureDecoder::new(self.plain(source)?).map_err(blame)?.unturned();
        self.budget.spend(decoder.size())?;
        source.path.iter().for_each(|path| output.add_source(path, source.bytes.len()));
        loop {
            if let Some(picture) = decoder.step().map_err(blame)? {
                return Ok(picture);
            }
        }
    }
}

impl Source {
    fn blame(&self, cause: &dyn std::fmt::Display) -> Error {
        let (picture, cause) = (self.name.clone(), cause.to_string());
        floptle_model::ModelError::Picture { picture, cause }.into()
    }
}

pub(super) fn embed(name: &str, file: Vec<u8>, output: &mut Output) -> Result<usize, Error> {
    output.allow(file.len());
    let kind = if file.starts_with(b"\xFF") { "image/jpeg" } else { "image/png" };
    let view = output.view(file)?;
    Ok(output.push("images", json!({ "name": name, "bufferView": view, "mimeType": kind })))
}
