//! What can be wrong with a model.

/// Why a model could not be loaded or built. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The bytes are neither `.glb` nor `.gltf`.
    #[error("it is {found}, not a glTF model; export it as glTF 2.0 (.glb or .gltf)")]
    NotGltf {
        /// What the bytes look like instead.
        found: &'static str,
    },
    /// The file is glTF, but not of version 2.0.
    #[error("it needs glTF {version}, and only 2.0 is read; export it as glTF 2.0")]
    UnsupportedVersion {
        /// The version that the file states.
        version: String,
    },
    /// The file cannot be drawn without an extension that this crate lacks.
    #[error("it needs the extension {name}, which is not supported; {cure}")]
    UnsupportedExtension {
        /// The extension's name.
        name: String,
        /// How to get a file without it.
        cure: &'static str,
    },
    /// A file that holds the model's vertices or animations could not be read.
    #[error("it needs the file `{path}` beside it: {cause}")]
    SideFile {
        /// The path, relative to the model.
        path: String,
        /// What the caller's reader said.
        cause: String,
    },
    /// A picture inside the model could not be converted.
    #[error("the picture `{picture}` cannot be used: {cause}")]
    Picture {
        /// Its name or number.
        picture: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The data is cut short, contradicts itself or points at something that is not there.
    #[error("{place} is damaged: {cause}; export the model again")]
    Invalid {
        /// The part of the model, such as `mesh 2`.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The model is past one of the limits that keep time and memory in bounds.
    #[error("it has more than {limit} {what}; simplify it, or split it into several models")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much is allowed.
        limit: u64,
    },
    /// The program is a web player that was exported for a game with no model.
    #[error("this player has no glTF loader; export the game again")]
    NoLoader,
    /// [`ModelLoader::step`](crate::ModelLoader::step) was called after it gave a model or an error.
    #[error("this loader has already finished; make a new one")]
    Finished,
}

impl ModelError {
    pub(crate) fn invalid(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Invalid { place: place.into(), cause: cause.into() }
    }
}

/// A picture that a model names but that could not be used. A checker is drawn in its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the picture `{picture}` cannot be used: {cause}")]
#[non_exhaustive]
pub struct Problem {
    /// Its path relative to the model, or its name or number if it is stored inside.
    pub picture: String,
    /// Why it is missing or damaged.
    pub cause: String,
}

/// Item `index` of a list of `what`s, or an error that says it is not there.
pub(crate) fn lookup<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, ModelError> {
    list.get(index).ok_or_else(|| missing(what, index, list.len()))
}

#[cold]
fn missing(what: &str, index: usize, count: usize) -> ModelError {
    ModelError::invalid("the model", format!("it uses {what} {index}, and has only {count}"))
}
