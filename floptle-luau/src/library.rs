//! Describes a global table of the engine's functions to scripts.

use std::marker::PhantomData;

use crate::vm::{self, Function, Invariant};
use crate::{Call, IntoScript, Local, MaybeSend, ScriptResult, Sendable};

/// A read-only global such as `scene` or `input`, for
/// [`Host::add_library`](crate::Host::add_library).
///
/// A script finds its functions once, as it loads, and not at each call. For a global whose fields
/// change, give an [`Object`](crate::Object) to [`Host::set_global`](crate::Host::set_global).
#[must_use = "a library does nothing until it is given to `Host::add_library`"]
pub struct Library<W, S = Local> {
    pub(crate) name: String,
    pub(crate) functions: Vec<Function>,
    /// The bindings have forgotten this type, and rely on it.
    world: Invariant<(W, S)>,
}

impl<W, S> std::fmt::Debug for Library<W, S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").finish_non_exhaustive()
    }
}

impl<W: 'static> Library<W> {
    /// An empty library that scripts will know as `name`.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), functions: Vec::new(), world: PhantomData }
    }
}

impl<W: 'static> Library<W, Sendable> {
    /// The same for a [`Host::sendable`](crate::Host::sendable), whose closures must be `Send`.
    pub fn sendable(name: &str) -> Self {
        Self { name: name.to_owned(), functions: Vec::new(), world: PhantomData }
    }
}

impl<W: 'static, S> Library<W, S> {
    /// Declares the type of the function that was just added, such as `"(name: string) -> Node"`,
    /// for [`Host::definitions`](crate::Host::definitions).
    pub fn typed(mut self, luau_type: &str) -> Self {
        if let Some(last) = self.functions.last_mut() {
            last.luau_type = Some(luau_type.into());
        }
        self
    }

    /// Each function's name as scripts write it, such as `scene.spawn`, for checking documents.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.functions.iter().map(|function| format!("{}.{}", self.name, function.name))
    }

    /// Adds a function, which scripts call as `library.name(...)`.
    pub fn function<R: IntoScript>(
        self,
        name: &str,
        function: impl Fn(&mut Call<'_, W>) -> ScriptResult<R> + MaybeSend<S> + 'static,
    ) -> Self {
        let binding = vm::callable(move |call: &mut Call<'_, W>, _| function(call));
        self.add(name, binding)
    }

    fn add(mut self, name: &str, binding: vm::Binding) -> Self {
        self.functions.push(Function { name: name.to_owned(), binding, luau_type: None });
        self
    }
}
