//! Describes the engine's objects to scripts.

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;

use glam::DVec3;

use crate::vm::{self, Blueprint, Invariant, Member};
use crate::{Call, FromScript, IntoScript, Local, MaybeSend, Plain, ScriptResult, Sendable};

/// The id of something that the engine owns, such as a node. Scripts hold the id and never the
/// thing, so give it a generation if slots are reused.
///
/// One id is one Luau value: `==` works, and so do tables keyed by objects.
pub trait Object: Copy + 'static {
    /// What `typeof` and error messages call it.
    const CLASS: &'static str;

    /// The id as a number that no other object of the class has.
    fn to_bits(self) -> u64;

    /// The reverse of [`Self::to_bits`].
    fn from_bits(bits: u64) -> Self;
}

/// The fields and methods of one kind of [`Object`], for
/// [`Host::add_class`](crate::Host::add_class).
///
/// A field with no setter is read-only. Reading a name that the class lacks gives nil, and
/// assigning to one is an error that offers the nearest name.
#[must_use = "a class does nothing until it is given to `Host::add_class`"]
pub struct Class<W, O, S = Local> {
    pub(crate) blueprint: Blueprint,
    /// The bindings in the blueprint have forgotten these types, and rely on them.
    types: Invariant<(W, O, S)>,
}

impl<W, O, S> std::fmt::Debug for Class<W, O, S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Class").finish_non_exhaustive()
    }
}

impl<W: 'static, O: Object> Default for Class<W, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: 'static, O: Object> Class<W, O> {
    /// A class with no members.
    pub fn new() -> Self {
        Self { blueprint: Blueprint::of::<O>(), types: PhantomData }
    }
}

impl<W: 'static, O: Object> Class<W, O, Sendable> {
    /// The same for a [`Host::sendable`](crate::Host::sendable), whose closures must be `Send`.
    pub fn sendable() -> Self {
        Self { blueprint: Blueprint::of::<O>(), types: PhantomData }
    }
}

impl<W: 'static, O: Object, S> Class<W, O, S> {
    /// Declares the type of the member that was just added, for
    /// [`Host::definitions`](crate::Host::definitions): `"number"` for a field, and
    /// `"(step: Vec3) -> ()"` for a method.
    pub fn typed(mut self, luau_type: &str) -> Self {
        self.blueprint.declare(luau_type);
        self
    }

    /// Makes a field readable.
    pub fn get<T: IntoScript>(
        mut self,
        name: &str,
        get: impl Fn(&W, O) -> ScriptResult<T> + MaybeSend<S> + 'static,
    ) -> Self {
        let member = self.member(name);
        (member.get, member.direct) = (Some(vm::getter(get)), None);
        self
    }

    /// Makes a number, boolean or vector readable by the fastest path, which Luau takes without
    /// setting up a call.
    ///
    /// `get` returns `None` for an object that is gone. It may capture nothing, which is checked
    /// at compile time, and the process aborts if it uses the mlua state.
    pub fn get_direct<T: Plain, F>(mut self, name: &str, get: F) -> Self
    where
        F: Fn(&W, O) -> Option<T> + Copy + 'static,
    {
        let member = self.member(name);
        member.get = Some(vm::getter(move |world, id| Ok(get(world, id).ok_or(crate::Destroyed)?)));
        member.direct = Some(vm::direct_getter(get));
        self
    }

    /// Makes a field writable. A value that is not a `T` is refused before `set` is called.
    pub fn set<T: for<'a> FromScript<'a>>(
        mut self,
        name: &str,
        set: impl Fn(&mut W, O, T) -> ScriptResult<()> + MaybeSend<S> + 'static,
    ) -> Self {
        let member = self.member(name);
        (member.set, member.set_near) = (Some(vm::setter(set)), None);
        self
    }

    /// Adds a position: [`Self::get_direct`] and [`Self::set`] together, with a warning when a
    /// script with `fast` vectors moves the object past [`FAR`](crate::FAR).
    pub fn position<F>(
        mut self,
        name: &str,
        get: F,
        set: impl Fn(&mut W, O, DVec3) -> ScriptResult<()> + MaybeSend<S> + 'static,
    ) -> Self
    where
        F: Fn(&W, O) -> Option<DVec3> + Copy + 'static,
    {
        let (member, set) = (self.member(name), Rc::new(set));
        let shared = Rc::clone(&set);
        member.set = Some(vm::position_setter(move |world, id, to| shared(world, id, to)));
        member.set_near = Some(vm::near_setter(move |world, id, to| set(world, id, to)));
        self.get_direct(name, get)
    }

    /// Adds a method, which scripts call as `object:name(...)`.
    pub fn method<R: IntoScript>(
        mut self,
        name: &str,
        method: impl Fn(&mut Call<'_, W>, O) -> ScriptResult<R> + MaybeSend<S> + 'static,
    ) -> Self {
        let erased = move |call: &mut Call<'_, W>, bits| method(call, O::from_bits(bits));
        self.member(name).method = Some(vm::callable(erased));
        self
    }

    /// Adds a field that is true until the object is retired. It is the one thing that a script
    /// may still read afterwards.
    pub fn liveness(mut self, name: &str) -> Self {
        let member = self.member(name);
        (member.is_liveness, member.direct) = (true, None);
        member.get = Some(vm::getter(|_: &W, _: O| Ok(true)));
        self.typed("boolean")
    }

    /// Says how `print` and warnings show an object, such as `Node "knight"`. Without this, or
    /// for `None`, they show the class and the id.
    pub fn label(
        mut self,
        label: impl Fn(&W, O) -> Option<String> + MaybeSend<S> + 'static,
    ) -> Self {
        let erased = move |world: &dyn Any, bits| label(world.downcast_ref()?, O::from_bits(bits));
        self.blueprint.label = Some(Box::new(erased));
        self
    }

    /// The name of each field and method, for checking documents.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.blueprint.names()
    }

    fn member(&mut self, name: &str) -> &mut Member {
        self.blueprint.member(name)
    }
}
