//! Whether a host may move between threads, as a type.
//!
//! A Cargo feature that asked `Send` of every closure would break a crate as soon as another turned
//! it on. So the engine chooses for each host.

/// A host that stays on the thread that made it. Its closures may hold anything.
#[derive(Clone, Copy, Debug)]
pub enum Local {}

/// A host that can move to another thread, given the `send` feature. Its closures must be `Send`,
/// and it has no snapshots, which would stay behind.
#[derive(Clone, Copy, Debug)]
pub enum Sendable {}

/// Holds of anything for a [`Local`] host, and of what is `Send` for a [`Sendable`] one.
pub trait MaybeSend<S>: Sealed<S> {}

impl<S, T: Sealed<S>> MaybeSend<S> for T {}

#[expect(unnameable_types, reason = "no other crate may say that a closure is `Send`")]
pub trait Sealed<S> {}

impl<T> Sealed<Local> for T {}
impl<T: Send> Sealed<Sendable> for T {}
