//! Where a script's code comes from.

use std::any::Any;
use std::marker::PhantomData;

use crate::{ScriptError, ScriptResult};

/// The contents of a script's file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Code {
    /// Luau text in UTF-8, with or without a byte order mark, and with either line ending.
    Source(Vec<u8>),
    /// The output of [`compile`](crate::compile). Damage is detected, but forged bytecode can
    /// leave the sandbox: take it only from where you would take an executable.
    Bytecode(Vec<u8>),
}

impl From<&str> for Code {
    fn from(source: &str) -> Self {
        Self::Source(source.into())
    }
}

/// How `require` finds a module, for [`Host::set_modules`](crate::Host::set_modules).
pub trait Modules<W> {
    /// The file that `require(request)` means when it is written in the file `from`. The result
    /// is the key of the cache, so every spelling of one file must give the same name.
    ///
    /// # Errors
    ///
    /// If there is no such module. The message reaches the script, after its file and line.
    fn resolve(&self, world: &mut W, from: &str, request: &str) -> ScriptResult<String>;

    /// Reads a file that [`Self::resolve`] named. It is not called again for a module that loaded.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    fn read(&self, world: &mut W, file: &str) -> ScriptResult<Code>;
}

/// [`Modules`] for the virtual machine, which does not know the type of the world.
pub(crate) trait AnyModules {
    fn resolve(&self, world: &mut dyn Any, from: &str, request: &str) -> ScriptResult<String>;
    fn read(&self, world: &mut dyn Any, file: &str) -> ScriptResult<Code>;
}

pub(crate) struct Typed<W, M>(pub(crate) M, pub(crate) PhantomData<fn(W)>);

impl<W: 'static, M: Modules<W>> AnyModules for Typed<W, M> {
    fn resolve(&self, world: &mut dyn Any, from: &str, request: &str) -> ScriptResult<String> {
        self.0.resolve(downcast(world)?, from, request)
    }

    fn read(&self, world: &mut dyn Any, file: &str) -> ScriptResult<Code> {
        self.0.read(downcast(world)?, file)
    }
}

pub(crate) fn downcast<W: 'static>(world: &mut dyn Any) -> ScriptResult<&mut W> {
    world.downcast_mut().ok_or_else(|| ScriptError::new("the world is of another host"))
}
