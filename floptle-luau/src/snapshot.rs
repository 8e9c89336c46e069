//! A host's state at one moment, and the reasons that it may not be able to go back there.

use crate::vm::Saved;

/// Everything in a [`Host`](crate::Host) but its world, from [`Host::save`](crate::Host::save).
///
/// It starts empty, and can be saved into again and again. It means something only to the host that
/// saved it, and cannot be stored or sent.
#[derive(Default)]
pub struct Snapshot(pub(crate) Option<Saved>);

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("heap_bytes", &self.heap_bytes()).finish_non_exhaustive()
    }
}

impl Snapshot {
    /// How many bytes of the scripts' heap it holds, which is nearly all of its size.
    pub fn heap_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Saved::heap_bytes)
    }
}

/// Why [`Host::restore`](crate::Host::restore) left the host as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// Nothing has been saved into the snapshot.
    #[error("the snapshot is empty; give it to `Host::save` first")]
    Empty,
    /// Another host saved it.
    #[error("the snapshot is of another host")]
    OtherHost,
    /// The engine has an mlua handle, to a value of this type, that it did not have at the save.
    #[error(
        "the engine holds an mlua handle to a {0} that it did not hold when the snapshot was \
         saved; drop it, or keep the value in a Luau table"
    )]
    NewHandle(&'static str),
    /// The engine has since changed something that mlua or the host records outside the heap.
    #[error(
        "a class, a type of mlua userdata or a `RegistryKey` has been added or removed since the \
         snapshot was saved, or scoped userdata has ended; do those before the first save"
    )]
    SetUpChanged,
    /// Luau or mlua is in the middle of something, reached through a clone of the mlua state.
    #[error("a snapshot can be restored only between calls")]
    Busy,
    /// This build lacks the `portable-math` feature.
    #[error("snapshots need the `portable-math` feature of floptle-luau")]
    Unsupported,
}
