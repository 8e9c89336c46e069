//! Shaders of a game's own, their parameters, and the prelude that completes them.

#[cfg(feature = "check")]
mod check;
mod glue;
mod include;
mod link;
mod reflect;
mod shading;
mod tokens;

use std::sync::Arc;

#[cfg(feature = "check")]
pub(crate) use self::check::check_program;
pub(crate) use self::glue::{FIRST_BINDING, param_key};
pub use self::include::strip_wgsl;
pub(crate) use self::link::{Linked, Prelude};
pub(crate) use self::reflect::{Interface, PictureShape, PictureSlot, Reach, Texel};
pub use self::shading::{ParamError, ParamValue, Shading};
use crate::resources::compared_by_address;

type ReadInterface = fn(&str) -> Result<Interface, (usize, String)>;

/// A page whose game has no shader leaves this out.
static FLOPTLE_PART_SHADERS: Option<ReadInterface> = Some(Interface::read);

/// What a [`Shader`] colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShaderKind {
    /// Meshes, sprites and particles. It defines `surface`, `vertex` or `lighting`.
    Surface,
    /// The sky. It defines `sky`.
    Sky,
    /// The finished picture. It defines `effect`.
    Effect,
}

impl ShaderKind {
    /// The function that makes a shader one of this kind.
    pub fn function(self) -> &'static str {
        ["surface", "sky", "effect"][self as usize]
    }
}

/// WGSL that the renderer completes and draws with. `docs/shaders.md` is its reference.
///
/// Clones share their pipelines, so make one for each file and keep it.
#[derive(Clone)]
pub struct Shader(pub(crate) Arc<ShaderData>);

compared_by_address!(Shader);

pub(crate) struct ShaderData {
    pub(crate) name: String,
    pub(crate) wgsl: String,
    pub(crate) interface: Interface,
}

impl Shader {
    /// The most pictures that one shader may declare.
    pub const MAX_PICTURES: usize = 6;
    /// The most parameters, with each item of an array counted.
    pub const MAX_PARAMS: usize = 128;

    /// Reads what `wgsl` declares. Errors call it `name`. The rest is compiled when it is first
    /// drawn with, and with the `check` feature is then held to a browser's rules.
    ///
    /// # Errors
    /// If it defines none of the renderer's functions or one with the wrong types, or declares a
    /// parameter or a picture that cannot be set.
    pub fn new(name: &str, wgsl: &str) -> Result<Self, ShaderError> {
        let wgsl = wgsl.trim_start_matches('\u{feff}');
        let read = std::hint::black_box(&FLOPTLE_PART_SHADERS);
        let interface = read
            .map_or_else(|| Err((0, "this player has no shaders".into())), |read| read(wgsl))
            .map_err(|(at, message)| ShaderError::at(name, wgsl, at, &message))?;
        Ok(Self(Arc::new(ShaderData { name: name.into(), wgsl: wgsl.into(), interface })))
    }

    /// Whether `wgsl` is meant for [`Shader::new`], rather than being a whole module.
    pub fn is_partial(wgsl: &str) -> bool {
        reflect::is_partial(wgsl.trim_start_matches('\u{feff}'))
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What it colours.
    pub fn kind(&self) -> ShaderKind {
        self.0.interface.kind
    }

    /// Whether it reads the depth or the colour behind it.
    pub fn reads_behind(&self) -> bool {
        self.0.interface.reads_behind
    }

    /// The names of its parameters, and then of its pictures.
    pub fn params(&self) -> impl Iterator<Item = &str> + Clone {
        let Interface { params, pictures, .. } = &self.0.interface;
        params.iter().map(|it| &it.name[..]).chain(pictures.iter().map(|it| &it.name[..]))
    }

    /// Checks that it can be drawn as `kind`.
    ///
    /// # Errors
    /// If it is of another.
    pub fn require(&self, kind: ShaderKind) -> Result<(), ShaderError> {
        let (own, wanted) = (self.kind().function(), kind.function());
        let message = || format!("it defines `{own}`, and is used where `{wanted}` is needed");
        match self.kind() == kind {
            true => Ok(()),
            false => {
                Err(ShaderError::at(self.name(), &self.0.wgsl, self.0.interface.at, &message()))
            }
        }
    }
}

/// A fault in WGSL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{report}")]
#[non_exhaustive]
pub struct ShaderError {
    /// The name that the WGSL was given.
    pub name: String,
    /// The first fault's line, from 1.
    pub line: u32,
    /// Its column, from 1.
    pub column: u32,
    /// Each fault with its place and its cure.
    pub report: String,
}

impl ShaderError {
    /// A fault at byte `at`.
    fn at(name: &str, wgsl: &str, at: usize, message: &str) -> Self {
        let before = &wgsl[..at];
        let breaks = before.match_indices(tokens::is_line_break);
        let line = breaks.filter(|(at, _)| !before[*at..].starts_with("\r\n")).count();
        let column = before.chars().rev().take_while(|&c| !tokens::is_line_break(c)).count();
        Self::on_line(name, line as u32 + 1, column as u32 + 1, message)
    }

    pub(crate) fn on_line(name: &str, line: u32, column: u32, message: &str) -> Self {
        let report = format!("{name}:{line}:{column}: {message}");
        Self { name: name.into(), line, column, report }
    }
}
