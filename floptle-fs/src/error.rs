use std::io;

use crate::GamePath;

/// Why a file or a stored value could not be reached. Each message is whole, cause included.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text cannot name a file of a game.
    #[error("the path \"{path}\" {reason}")]
    BadPath {
        /// The text as given, cut short if it is long.
        path: String,
        /// What is wrong, and the cure.
        reason: &'static str,
    },
    /// No file has this name.
    #[error("{path}: no such file; add it, or correct the name")]
    NotFound {
        /// The name asked for.
        path: GamePath,
    },
    /// The file exists, in another letter case.
    #[error("{path}: no such file, but there is {real}; letter case must match")]
    WrongCase {
        /// The name asked for.
        path: GamePath,
        /// The file's real name.
        real: GamePath,
    },
    /// A symbolic link leads out of the root, to a hidden file, or round in a circle.
    #[error("{path}: a link here {reason}; copy the real file into the folder")]
    BadLink {
        /// The name that passes through the link.
        path: GamePath,
        /// Where the link leads.
        reason: &'static str,
    },
    /// The file is over [`MAX_FILE_SIZE`](crate::MAX_FILE_SIZE).
    #[error("{path}: the file is {size} bytes, and the limit is 1 GiB; split or shrink it")]
    TooLarge {
        /// The file.
        path: GamePath,
        /// Its size in bytes.
        size: u64,
    },
    /// The text cannot be a [`StoreKey`](crate::StoreKey).
    #[error("a storage key must be 1 to 80 bytes long, and this one is {length}")]
    BadKey {
        /// Its length in bytes.
        length: usize,
    },
    /// The system or the archive failed.
    #[error("{name}: {cause}")]
    Io {
        /// The file, folder or key.
        name: String,
        /// What went wrong.
        cause: io::Error,
    },
}

impl Error {
    /// The error for a `path` that is not among `names`, for those who implement
    /// [`Files`](crate::Files).
    pub fn missing<'a>(path: &GamePath, names: impl IntoIterator<Item = &'a GamePath>) -> Self {
        let folded = path.folded();
        match names.into_iter().find(|name| name.folded() == folded) {
            Some(real) => Self::WrongCase { path: path.clone(), real: real.clone() },
            None => Self::NotFound { path: path.clone() },
        }
    }

    /// For `map_err`: says that `name` is what failed.
    pub fn io(name: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { name: name.to_string(), cause }
    }
}
