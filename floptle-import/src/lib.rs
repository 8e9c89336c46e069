//! Converts files as people get them to the few formats that a player reads, so that no player
//! carries their decoders. It opens no file.
//!
//! | Function | From | To |
//! | --- | --- | --- |
//! | [`model`] | FBX, OBJ, and glTF with Draco, `KHR_meshopt_compression` or such pictures | `.glb` |
//! | [`picture`] | WebP, AVIF, KTX2 and OpenEXR | PNG, or Radiance for light past white |
//! | [`sound`] | Opus and FLAC | WAV |
//!
//! ```
//! let triangle = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
//! let glb = floptle_import::model("triangle.obj", triangle, &mut |_| Err("no such file".into()))?;
//! assert!(glb.starts_with(b"glTF"));
//! # Ok::<(), floptle_import::Error>(())
//! ```

mod gltf;
mod picture;
mod scene;
mod sound;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use picture::{is_foreign_picture, picture, was_lossy};
pub use sound::{is_foreign_sound, sound};

/// Why a file could not be converted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read to its end.
    #[error("this {format} file is damaged ({cause}); export it again")]
    Damaged {
        /// Such as `FBX`.
        format: &'static str,
        /// What the decoder met.
        cause: String,
    },
    /// The file is whole, but too large or of a kind that a game cannot use.
    #[error("this {format} file {problem}; {cure}")]
    Unusable {
        /// Such as `KTX2`.
        format: &'static str,
        /// What it is or has.
        problem: String,
        /// What to do instead.
        cure: &'static str,
    },
    /// A glTF file is at fault.
    #[error(transparent)]
    Model(#[from] floptle_model::ModelError),
    /// A picture is past the limits, or its format is unknown.
    #[error(transparent)]
    Picture(#[from] floptle_model::PictureError),
}

impl Error {
    fn damaged(format: &'static str, cause: impl std::fmt::Display) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }

    fn unusable(format: &'static str, problem: impl Into<String>, cure: &'static str) -> Self {
        Self::Unusable { format, problem: problem.into(), cure }
    }
}

/// A file that a model names.
#[derive(Clone, Debug)]
pub struct Beside {
    /// Its path from the model, which may differ in letter case from the one asked for.
    pub path: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// Reads a file by its path from the model. The path may hold `..`, so the caller decides what may be
/// read. FBX and OBJ files often name another machine's folders, so several places are tried.
pub type ReadBeside<'a> = dyn FnMut(&str) -> Result<Beside, String> + 'a;

/// Whether a player could load the model called `name` only through [`model`].
pub fn is_foreign_model(name: &str, file: &[u8]) -> bool {
    scene::Format::of(name).is_some() || gltf::is_foreign(file)
}

/// Converts the model called `name` to a `.glb`, in metres and with Y up.
///
/// Pictures beside the model stay there, and may need [`picture`] in their turn. The result names any
/// other file that it was made from as a buffer that it does not use.
///
/// # Errors
/// If the model is damaged or too large, or a picture inside it is.
pub fn model(name: &str, file: &[u8], read: &mut ReadBeside) -> Result<Vec<u8>, Error> {
    match scene::Format::of(name) {
        Some(format) => guarded(format.name(), || scene::convert(format, name, file, read)),
        None => guarded("glTF", || gltf::convert(file, read)),
    }
}

/// Some decoders panic on a damaged file.
fn guarded<T>(format: &'static str, decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::damaged(format, "its data contradicts itself")))
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
