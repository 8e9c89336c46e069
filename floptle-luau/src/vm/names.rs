//! Atoms: the small numbers that Luau attaches to member names, so that none is hashed twice.

use rustc_hash::FxHashMap;

use super::sys::*;
use super::{Frame, Value, vector_methods};

/// The members of a vector come first, so their atoms are their places in that list.
pub(super) struct Names(FxHashMap<Box<[u8]>, i16>);

/// A member's name as a script wrote it.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub(super) text: &'a [u8],
    /// Negative for a name that no class has.
    pub(super) atom: c_int,
}

impl Names {
    pub(super) fn new() -> Self {
        Self(vector_methods::NAMES.iter().map(|name| name.as_bytes().into()).zip(0..).collect())
    }

    /// The atom of `name`, given now if it has none, or `None` if the numbers have run out.
    pub(super) fn assign(&mut self, name: &str) -> Option<usize> {
        let next = i16::try_from(self.0.len()).ok()?;
        Some(*self.0.entry(name.as_bytes().into()).or_insert(next) as usize)
    }

    fn atom(&self, name: &[u8]) -> i16 {
        self.0.get(name).copied().unwrap_or(-1)
    }
}

/// Luau's `useratom` callback.
pub(super) unsafe extern "C-unwind" fn atom_of(
    state: *mut lua_State,
    text: *const c_char,
    length: usize,
) -> i16 {
    // SAFETY: Luau passes its state and the bytes of a string.
    let (frame, name) =
        unsafe { (Frame::of(state), std::slice::from_raw_parts(text.cast(), length)) };
    frame.vm.names.borrow().atom(name)
}

impl<'a> Key<'a> {
    #[inline]
    fn new(frame: Frame<'a>, text: &'a [u8], atom: c_int) -> Self {
        // Luau asks once for each string, which may have been before the class was added.
        let atom = if atom < 0 { frame.vm.names.borrow().atom(text).into() } else { atom };
        Self { text, atom }
    }

    /// The key in `value`, if that is a string.
    #[inline]
    pub(super) fn of(value: Value<'a>) -> Option<Self> {
        let (mut length, mut atom) = (0, -1);
        // SAFETY: a metamethod's key is on the stack, which keeps it for `'a`.
        let text = unsafe {
            let start = lua_tolstringatom(value.frame.state, value.index, &mut length, &mut atom);
            (!start.is_null()).then(|| std::slice::from_raw_parts(start.cast(), length))?
        };
        Some(Self::new(value.frame, text, atom))
    }

    /// The name of the method that `__namecall` was called for.
    #[inline]
    pub(super) fn of_method(frame: Frame<'a>) -> Self {
        let mut atom = -1;
        // SAFETY: the name is a constant of the calling function, and ends in a zero.
        let text = unsafe {
            let start = lua_namecallatom(frame.state, &mut atom);
            if start.is_null() { c"" } else { std::ffi::CStr::from_ptr(start) }
        };
        Self::new(frame, text.to_bytes(), atom)
    }

    pub(super) fn name(self) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(self.text)
    }
}
