//! Decodes Draco models as the tool reads them, so that no player carries the decoder.

use std::io::{self, Cursor};

use floptle_fs::{Error, Files, GamePath, OpenFile};
use floptle_player::FileKind;
use floptle_render::decompress_draco;

const MARK: &[u8] = b"KHR_draco_mesh_compression";

/// The same files, with each Draco model given as a plain one under its own name.
pub(super) struct WithoutDraco<F>(pub(super) F);

impl<F: Files> WithoutDraco<F> {
    fn plain_model(&self, path: &GamePath) -> Result<Vec<u8>, Error> {
        let file = self.0.read(path)?;
        if memchr::memmem::find(&file, MARK).is_none() {
            return Ok(file);
        }
        let plain = decompress_draco(&file, |beside| self.0.read(&path.sibling(beside)?));
        Ok(plain.map_err(io::Error::other).map_err(Error::io(path))?.unwrap_or(file))
    }
}

impl<F: Files> Files for WithoutDraco<F> {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        if FileKind::of(path) != FileKind::Model {
            return self.0.open(path);
        }
        let model = self.plain_model(path)?;
        OpenFile::new(path, model.len() as u64, Cursor::new(model))
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        self.0.list()
    }
}
