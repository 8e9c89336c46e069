//! What the tool has made of a project's files, kept in the cache so that it is made once.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use floptle_bundle::{Bundle, Compression, Entry, Frame, PIECE_SIZE, Writer};
use floptle_fs::{FileBlob, Files, GamePath};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::content_hash::ContentHash;
use crate::toolchain::Cache;

/// What has not been used for this long is deleted.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

const LABEL: &str = "label";

/// One job's place in the cache. The file there is a bundle of its outputs' pieces, and a label.
///
/// A job that reads further files may give other outputs for the same key. Each result then has a
/// place of its own, so that none is replaced while another export reads it, and the key's place
/// only says which files those are.
#[derive(Clone)]
pub(super) struct Stash(PathBuf);

/// A file that a job made.
pub(super) struct Output {
    pub(super) path: GamePath,
    pub(super) bytes: Vec<u8>,
    pub(super) compression: Compression,
}

/// The hash of each file that a job read, besides those in its key. It is empty for one that the job
/// could not read.
pub(super) type Inputs = BTreeMap<String, String>;

/// What [`Inputs`] has for a file. One in another letter case is not the same as none.
pub(super) fn hash_of(read: &Result<Vec<u8>, floptle_fs::Error>) -> Option<String> {
    match read {
        Ok(bytes) => Some(ContentHash::of(bytes)),
        Err(floptle_fs::Error::WrongCase { real, .. }) => Some(real.to_string()),
        Err(_) => None,
    }
}

#[derive(Serialize, Deserialize)]
struct Label<N> {
    outputs: Vec<String>,
    inputs: Inputs,
    notes: N,
}

/// What a job left.
pub(super) struct Stashed<N> {
    place: Stash,
    pub(super) outputs: Vec<(GamePath, Vec<Entry>)>,
    pub(super) inputs: Inputs,
    pub(super) notes: N,
}

impl Stash {
    /// The place for the job that `key` describes.
    pub(super) fn new(cache: &Cache, key: &[&[u8]]) -> Self {
        let recipe = env!("FLOPTLE_RECIPE").as_bytes();
        Self(
            cache
                .folder()
                .join("assets")
                .join(ContentHash::of_parts(key.iter().copied().chain([recipe]))),
        )
    }

    /// What is there, if that is whole and `files` still has the same inputs.
    pub(super) fn get<N: DeserializeOwned>(&self, files: &dyn Files) -> Option<Stashed<N>> {
        let hash = |path: &str| hash_of(&files.read(&path.parse().ok()?));
        let mut inputs = self.look::<IgnoredAny>().ok()?.inputs;
        inputs.iter_mut().for_each(|(path, own)| *own = hash(path).unwrap_or_default());
        let stashed = self.for_inputs(&inputs).look().ok()?;
        for place in [self, &stashed.place] {
            let file = File::options().append(true).open(&place.0);
            drop(file.and_then(|file| file.set_modified(SystemTime::now())));
        }
        Some(stashed)
    }

    fn for_inputs(&self, inputs: &Inputs) -> Self {
        if inputs.is_empty() {
            return self.clone();
        }
        let key = self.0.file_name().unwrap_or_default().as_encoded_bytes();
        let parts = inputs.iter().flat_map(|(path, hash)| [path.as_bytes(), hash.as_bytes()]);
        Self(self.0.with_file_name(ContentHash::of_parts(parts.chain([key]))))
    }

    fn look<N: DeserializeOwned>(&self) -> Result<Stashed<N>> {
        let bundle = self.open()?;
        let Label { outputs, inputs, notes } =
            serde_json::from_slice(&bundle.read(&LABEL.parse()?)?)?;
        let mut outputs = outputs
            .iter()
            .map(|path| Ok((path.parse()?, Vec::new())))
            .collect::<Result<Vec<_>>>()?;
        for entry in bundle.entries() {
            bundle.frame(entry)?;
            if let Some((number, _)) = entry.path.as_str().split_once('/') {
                outputs
                    .get_mut(number.parse::<usize>()?)
                    .context("no such output")?
                    .1
                    .push(entry.clone());
            }
        }
        Ok(Stashed { place: self.clone(), outputs, inputs, notes })
    }

    pub(super) fn put<N: Serialize + DeserializeOwned>(
        &self,
        outputs: &[Output],
        inputs: Inputs,
        notes: N,
    ) -> Result<Stashed<N>> {
        if !inputs.is_empty() {
            self.write(&[], inputs.clone(), ())?;
        }
        self.for_inputs(&inputs).write(outputs, inputs, notes)
    }

    fn write<N: Serialize + DeserializeOwned>(
        &self,
        outputs: &[Output],
        inputs: Inputs,
        notes: N,
    ) -> Result<Stashed<N>> {
        let folder = self.0.parent().context("the cache has no folder")?;
        let write = || {
            fs::create_dir_all(folder)?;
            let file = tempfile::NamedTempFile::new_in(folder)?;
            let mut writer = Writer::new(BufWriter::new(file.as_file()))?;
            for (number, output) in outputs.iter().enumerate() {
                for (piece, bytes) in output.bytes.chunks(PIECE_SIZE).enumerate() {
                    writer.add(
                        &format!("{number}/{piece:03}").parse()?,
                        bytes,
                        output.compression,
                    )?;
                }
            }
            let label = Label {
                outputs: outputs.iter().map(|output| output.path.to_string()).collect(),
                inputs,
                notes,
            };
            writer.add(&LABEL.parse()?, &serde_json::to_vec(&label)?, Compression::Quick)?;
            drop(writer.finish()?);
            file.persist(&self.0)?;
            self.look()
        };
        write().with_context(|| format!("cannot write to the cache, {}", folder.display()))
    }

    fn open(&self) -> Result<Bundle> {
        Ok(Bundle::open(&self.0.to_string_lossy(), FileBlob::open(&self.0)?)?)
    }

    /// Deletes what has long gone unused. Failing to costs only room.
    pub(super) fn prune(cache: &Cache) {
        let entries = fs::read_dir(cache.folder().join("assets")).into_iter().flatten().flatten();
        // The user chooses the cache's folder, and may have an `assets` of their own there.
        for entry in entries.filter(|entry| ContentHash::is_one(&entry.file_name())) {
            let age = entry
                .metadata()
                .and_then(|about| about.modified())
                .ok()
                .and_then(|at| at.elapsed().ok());
            if age > Some(KEPT_FOR) {
                drop(fs::remove_file(entry.path()));
            }
        }
    }
}

impl<N> Stashed<N> {
    pub(super) fn frame(&self, piece: &Entry) -> Result<Frame> {
        Ok(self.place.open()?.frame(piece)?)
    }

    /// The bytes of each output.
    pub(super) fn read(&self) -> Result<Vec<Vec<u8>>> {
        let bundle = self.place.open()?;
        let whole = |(_, pieces): &(GamePath, Vec<Entry>)| {
            let mut bytes = Vec::new();
            for piece in pieces {
                bundle.frame(piece).context("the cache changed while it was being read")?;
                bytes.extend(bundle.read(&piece.path)?);
            }
            Ok(bytes)
        };
        self.outputs.iter().map(whole).collect()
    }
}
