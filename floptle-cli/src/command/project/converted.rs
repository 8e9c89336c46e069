//! Converts the files that no player reads, and verifies pictures, as the tool reads them. Playing,
//! checking, inspecting and exporting all come this way, and share its cache.

use std::cell::Cell;
use std::io::{self, Cursor};
use std::sync::{Arc, Once};

use floptle_audio::without_tags;
use floptle_bundle::Compression;
use floptle_fs::{Error, Files, GamePath, OpenFile};
use floptle_import::{Beside, is_foreign_model, is_foreign_picture, is_foreign_sound};
use floptle_player::FileKind;
use floptle_render::verify_picture;

use crate::command::stash::{Inputs, Output, Stash, hash_of};
use crate::toolchain::Cache;

/// The same files, with each given in a plain form under its own name.
pub(super) struct Converted(pub(super) Arc<dyn Files>);

impl Files for Converted {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        let kind = FileKind::of(path);
        if !matches!(kind, FileKind::Model | FileKind::Picture | FileKind::Sound) {
            return self.0.open(path);
        }
        let (plain, _) = plain(&*self.0, path, kind, self.0.read(path)?)?;
        if kind == FileKind::Picture {
            verify_picture(&plain).map_err(io::Error::other).map_err(Error::io(path))?;
        }
        OpenFile::new(path, plain.len() as u64, Cursor::new(plain))
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        self.0.list()
    }
}

/// The plain form of the `file` at `path` in `files`, and the other files that were read or looked for.
pub(crate) fn plain(
    files: &dyn Files,
    path: &GamePath,
    kind: FileKind,
    file: Vec<u8>,
) -> Result<(Vec<u8>, Inputs), Error> {
    let is_foreign = match kind {
        FileKind::Model => is_foreign_model(path.as_str(), &file),
        FileKind::Picture => is_foreign_picture(&file),
        FileKind::Sound => is_foreign_sound(without_tags(&file)),
        _ => false,
    };
    if !is_foreign {
        return Ok((file, Inputs::new()));
    }
    // With no cache, or a full one, a game still plays.
    let cache = Cache::of_user().ok();
    let stash =
        cache.as_ref().map(|it| Stash::new(it, &[format!("plain {path}").as_bytes(), &file]));
    if let Some(stashed) = stash.as_ref().and_then(|stash| stash.get::<()>(files))
        && let Some(plain) = stashed.read().ok().and_then(|mut outputs| outputs.pop())
    {
        return Ok((plain, stashed.inputs));
    }

    let mut inputs = Inputs::new();
    let converted = without_panic_messages(|| match kind {
        FileKind::Model => floptle_import::model(path.as_str(), &file, &mut |name| {
            beside(files, path, name, &mut inputs).map_err(|error| error.to_string())
        }),
        FileKind::Sound => floptle_import::sound(without_tags(&file)),
        _ => floptle_import::picture(&file),
    });
    let bytes = converted.map_err(io::Error::other).map_err(Error::io(path))?;
    let outputs = [Output { path: path.clone(), bytes, compression: Compression::Quick }];
    if let Some((cache, stash)) = cache.zip(stash) {
        static PRUNED: Once = Once::new();
        PRUNED.call_once(|| Stash::prune(&cache));
        drop(stash.put(&outputs, inputs.clone(), ()));
    }
    let [Output { bytes, .. }] = outputs;
    Ok((bytes, inputs))
}

/// Reads what `model` calls `name`, in any letter case.
fn beside(
    files: &dyn Files,
    model: &GamePath,
    name: &str,
    inputs: &mut Inputs,
) -> Result<Beside, Error> {
    let mut read = |path: &GamePath| {
        let bytes = files.read(path);
        inputs.insert(path.to_string(), hash_of(&bytes).unwrap_or_default());
        bytes
    };
    match read(&model.sibling(name)?) {
        Err(Error::WrongCase { real, .. }) => {
            let to_root = "../".repeat(model.as_str().matches('/').count());
            Ok(Beside { bytes: read(&real)?, path: to_root + real.as_str() })
        }
        bytes => Ok(Beside { bytes: bytes?, path: name.into() }),
    }
}

/// A decoder's panic is caught and reported as damage to its file, which is all that a user can act on.
fn without_panic_messages<T>(convert: impl FnOnce() -> T) -> T {
    thread_local!(static IS_CONVERTING: Cell<bool> = const { Cell::new(false) });
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !IS_CONVERTING.get() {
                usual(panic);
            }
        }));
    });
    IS_CONVERTING.set(true);
    let outcome = convert();
    IS_CONVERTING.set(false);
    outcome
}
