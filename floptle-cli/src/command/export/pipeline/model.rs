//! Compresses a model, and takes its pictures and keys out so that equal ones are stored once.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use floptle_bundle::Compression;
use floptle_fs::GamePath;
use floptle_player::FileKind;
use floptle_render::{
    Model, ModelLoader, ModelPicture, PictureRole, compress_model_sharing, pictures_beside,
    strip_model_metadata, verify_model,
};

use super::{Encoding, Job, MaterialNeeds};
use crate::command::project::converted;
use crate::command::stash::Output;
use crate::content_hash::ContentHash;

impl Job<'_> {
    pub(super) fn model(&mut self, file: Vec<u8>) -> Result<Vec<Output>> {
        let (files, path, is_kept) = (&self.project.stored, self.path, self.treatment.is_kept);
        let plain_picture = |bytes, path: &GamePath| {
            anyhow::Ok(converted::plain(&**files, path, FileKind::Picture, bytes)?.0)
        };
        // A picture that is not kept is decoded when it is compressed.
        let original = load(file.clone(), !is_kept, |name| {
            let beside = path.sibling(name)?;
            let bytes = files.read(&beside)?;
            self.inputs.insert(beside.to_string(), ContentHash::of(&bytes));
            plain_picture(bytes, &beside)
        })?;
        self.notes.scripts = scripts_named_by(&original);
        self.notes.materials = MaterialNeeds::of(&original);
        for (name, role) in pictures_beside(&file)? {
            let known = self.notes.pictures.entry(path.sibling(&name)?.to_string()).or_default();
            *known = (role as usize).max(*known);
        }
        verify_model(&file, |name| files.read(&path.sibling(name)?))?;
        let mut buffers = Vec::new();
        let read_buffer = |name: &str| {
            let beside = path.sibling(name)?;
            buffers.push(beside.to_string());
            anyhow::Ok(files.read(&beside)?)
        };
        if is_kept {
            // Its pictures stay inside it.
            self.notes.encodings.extend([Encoding::Jpeg, Encoding::Png]);
            let stripped = strip_model_metadata(&file, read_buffer)?;
            if stripped.is_some() {
                self.notes.buffers = buffers;
            }
            let bytes = stripped.unwrap_or(file);
            return Ok(vec![Output { path: path.clone(), bytes, compression: Compression::Best }]);
        }

        let (keeps_corners, mut pictures) =
            (self.project.game.manifest.physics, Vec::<Output>::new());
        let place_picture = |picture: ModelPicture, role: PictureRole| match picture {
            ModelPicture::Beside(name) => Ok(name.to_owned()),
            ModelPicture::Embedded(bytes) => {
                let bytes = self.picture(bytes, Some(role))?;
                let name = format!("picture-{}", ContentHash::of(&bytes));
                pictures.push(Output {
                    path: path.sibling(&name)?,
                    bytes,
                    compression: Compression::Quick,
                });
                Ok(name)
            }
        };
        let mut keys = Vec::new();
        let place_keys = |bytes: &[u8]| {
            let name = format!("keys-{}", ContentHash::of(bytes));
            let path = path.sibling(&name).ok()?;
            keys.push(Output { path, bytes: bytes.into(), compression: Compression::Best });
            Some(name)
        };
        let bytes =
            compress_model_sharing(&file, keeps_corners, read_buffer, place_picture, place_keys)?;
        let mut beside = pictures;
        beside.extend(keys);
        self.notes.buffers = buffers;

        let again = load(bytes.clone(), true, |name| {
            let wanted = path.sibling(name)?;
            let own = beside.iter().find(|output| output.path == wanted);
            let read = || plain_picture(files.read(&wanted)?, &wanted);
            own.map_or_else(read, |output| Ok(output.bytes.clone()))
        });
        ensure!(
            again.is_ok_and(|again| (again.figures(), again.bounds())
                == (original.figures(), original.bounds())),
            "it does not load the same once compressed; give it `keep = true` under [export.files]"
        );
        beside.insert(0, Output { path: path.clone(), bytes, compression: Compression::Best });
        Ok(beside)
    }
}

fn scripts_named_by(model: &Model) -> BTreeSet<String> {
    let extras = model.data().nodes.iter().filter_map(|node| node.extras.as_deref());
    let fields = extras.filter_map(|text| serde_json::from_str::<serde_json::Map<_, _>>(text).ok());
    let paths =
        fields.flatten().filter_map(|(_, value)| value.as_str()?.trim().parse::<GamePath>().ok());
    paths
        .filter(|path| FileKind::of(path) == FileKind::Script)
        .map(|path| path.to_string())
        .collect()
}

fn load(
    file: Vec<u8>,
    defers_pictures: bool,
    mut read: impl FnMut(&str) -> Result<Vec<u8>>,
) -> Result<Model> {
    let mut loader = ModelLoader::new(file).deferring_pictures(defers_pictures);
    loop {
        let Some(model) = loader.step(&mut read)? else { continue };
        let problems: Vec<_> = model.problems().iter().map(ToString::to_string).collect();
        if !problems.is_empty() {
            bail!("{}", problems.join("; "));
        }
        return Ok(model);
    }
}
