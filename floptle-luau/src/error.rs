//! Errors that the engine gives to scripts, and errors in setting a host up.

use std::fmt;

/// The result of a getter, a setter or a function that scripts call.
pub type ScriptResult<T> = Result<T, ScriptError>;

/// The engine's refusal of something that a script asked for.
///
/// It becomes a Luau error that starts with the script's file and line and the name of the field
/// or function, so it need only give the cause and the cure. `?` makes one from any error, a
/// `Box<dyn Error>`, an `anyhow::Error` or a string.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScriptError(Box<str>);

impl ScriptError {
    /// An error with this message.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }

    /// Says where the error arose, as in `option pos: ...`.
    #[cold]
    #[must_use]
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self::new(format_args!("{place}: {self}"))
    }

    #[cold]
    pub(crate) fn extra_arguments(taken: u32, given: u32) -> Self {
        let plural = if taken == 1 { "" } else { "s" };
        Self::new(format_args!(
            "takes {taken} argument{plural}, but was given {given}; remove what is left over"
        ))
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'a, E: Into<Box<dyn std::error::Error + 'a>> + fmt::Display> From<E> for ScriptError {
    fn from(error: E) -> Self {
        Self::new(format_args!("{error:#}"))
    }
}

// It cannot itself be an `Error`, or the conversion above would cover it.
impl From<ScriptError> for mlua::Error {
    fn from(error: ScriptError) -> Self {
        Self::RuntimeError(error.0.into())
    }
}

#[cfg(feature = "anyhow")]
impl From<ScriptError> for anyhow::Error {
    fn from(error: ScriptError) -> Self {
        Self::msg(error)
    }
}

impl From<ScriptError> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: ScriptError) -> Self {
        String::from(error.0).into()
    }
}

/// The error for an id whose object is gone: `world.nodes.get(id).ok_or(Destroyed)?`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the object was destroyed, and cannot be used any more")]
pub struct Destroyed;

/// A mistake in the engine's own set-up of a [`Host`](crate::Host).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// One type was registered as a class twice.
    #[error("the class {0} is already registered; give `add_class` all its members at once")]
    DuplicateClass(&'static str),
    /// Luau has no tag left for another class.
    #[error("the class {0} is one more than Luau has tags for; bind it as mlua `UserData`")]
    TooManyClasses(&'static str),
    /// Luau has no number left for another member's name.
    #[error("the class {0} takes the number of different member names past 32,767")]
    TooManyNames(&'static str),
    /// Luau could not store something, such as an object whose class is not registered yet.
    #[error("could not define `{name}`: {reason}")]
    Define {
        /// The global or class being defined.
        name: String,
        /// What went wrong.
        reason: String,
    },
    /// mlua could not create or change the state.
    #[error("{0}")]
    Luau(String),
}

impl From<mlua::Error> for SetupError {
    /// As text, because mlua's errors cannot leave their thread.
    fn from(error: mlua::Error) -> Self {
        Self::Luau(error.to_string())
    }
}
