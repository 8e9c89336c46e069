//! Puts a project's files into a bundle.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result};
use floptle_bundle::{Compression, Writer};
use floptle_fs::{Files, GamePath};
use indicatif::{ProgressBar, ProgressIterator};

use crate::content_hash::ContentHash;

pub(super) struct Packed {
    pub(super) hash: String,
    pub(super) size: u64,
}

pub(super) fn write_bundle(files: &dyn Files, paths: &[GamePath], out: &Path) -> Result<Packed> {
    let cannot_write = || format!("cannot write the bundle in {}", out.display());
    let mut writer = Writer::new(BufWriter::new(File::create(out).with_context(cannot_write)?))?;
    for path in paths.iter().progress_with(ProgressBar::new(paths.len() as u64)) {
        let compression = match path.extension().as_deref() {
            // A stray bundle is an earlier export, or part of one.
            Some("flpk") => continue,
            Some("png" | "jpg" | "jpeg" | "ogg" | "mp3" | "flac") => Compression::Quick,
            _ => Compression::Best,
        };
        writer.add(path, &files.read(path)?, compression)?;
    }
    writer.finish().with_context(cannot_write)?;

    let mut written = BufReader::new(File::open(out)?);
    let (mut hash, mut size) = (ContentHash::default(), 0);
    while let piece @ [_, ..] = written.fill_buf()? {
        let length = piece.len();
        hash.update(piece);
        size += length as u64;
        written.consume(length);
    }
    Ok(Packed { hash: hash.finish(), size })
}
