use floptle_fs::GamePath;

/// What a file is taken to be, by its extension in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// `.luau`
    Script,
    /// `.glb` or `.gltf`
    Model,
    /// `.png`, `.jpg` or `.jpeg`
    Picture,
    /// `.ogg`, `.oga`, `.wav`, `.mp3`, or `.flac`, which the tool converts
    Sound,
    /// `.ttf` or `.otf`
    Font,
    /// `.wgsl`
    Shader,
    /// Anything else.
    Other,
}

impl FileKind {
    /// The kind of `path`.
    pub fn of(path: &GamePath) -> Self {
        match path.extension().as_deref() {
            Some("luau") => Self::Script,
            Some("glb" | "gltf") => Self::Model,
            Some("png" | "jpg" | "jpeg" | "hdr" | "exr") => Self::Picture,
            Some("ogg" | "oga" | "wav" | "mp3" | "flac") => Self::Sound,
            Some("ttf" | "otf") => Self::Font,
            Some("wgsl") => Self::Shader,
            _ => Self::Other,
        }
    }

    /// Gives `path` back if it is of this kind.
    pub(crate) fn require(self, path: GamePath) -> Result<GamePath, floptle_sim::Error> {
        match Self::of(&path) == self {
            true => Ok(path),
            false => Err(format!("{path} is not {}", self.description()).into()),
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Script => "a .luau script",
            Self::Model => "a .glb or .gltf model",
            Self::Picture => "a .png or .jpg picture",
            Self::Sound => "a .ogg, .wav, .mp3 or .flac sound",
            Self::Font => "a .ttf or .otf font",
            Self::Shader => "a .wgsl shader",
            Self::Other => "a data file",
        }
    }
}
