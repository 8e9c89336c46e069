use floptle_fs::GamePath;

/// What a file is taken to be, by its extension in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// `.luau` or `.lua`
    Script,
    /// `.glb` or `.gltf`; or `.fbx` or `.obj`, which the tool converts
    Model,
    /// `.png`, `.jpg`, `.jpeg` or `.hdr`; or `.exr`, `.webp`, `.avif` or `.ktx2`, which the tool converts
    Picture,
    /// `.ogg`, `.oga`, `.wav`, or `.mp3`; or `.flac` or `.opus`, which the tool converts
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
            Some("luau" | "lua") => Self::Script,
            Some("glb" | "gltf" | "fbx" | "obj") => Self::Model,
            Some("png" | "jpg" | "jpeg" | "hdr" | "exr" | "webp" | "avif" | "ktx2") => {
                Self::Picture
            }
            Some("ogg" | "oga" | "wav" | "mp3" | "flac" | "opus") => Self::Sound,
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
            Self::Model => "a .glb, .gltf, .fbx or .obj model",
            Self::Picture => "a .png, .jpg, .webp, .avif or .ktx2 picture",
            Self::Sound => "a .ogg, .wav, .mp3, .flac or .opus sound",
            Self::Font => "a .ttf or .otf font",
            Self::Shader => "a .wgsl shader",
            Self::Other => "a data file",
        }
    }
}
