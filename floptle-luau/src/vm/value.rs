//! Reads values where they lie on Luau's stack. Nothing here raises a Luau error.

use std::ffi::CStr;
use std::ptr;

use glam::DVec3;

use super::shelf::Shelf;
use super::sys::*;
use super::{Frame, vector};
use crate::{FromScript, Object, ScriptError, ScriptResult};

/// A script's value of any type, for the length of one call. [`Self::read`] converts it.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) frame: Frame<'a>,
    /// A place on the stack that keeps this value until the call returns, or [`ABSENT`].
    pub(super) index: c_int,
    /// For a value that the engine's own code is given.
    loan: Option<Loan<'a>>,
}

/// What guards a value in the hands of the engine's code, which can carry it into mlua's.
#[derive(Clone, Copy)]
struct Loan<'a> {
    /// How many calls deep its place is. In an mlua callback, the index means another value.
    depth: c_int,
    /// Where the contents of a table go.
    shelf: &'a Shelf<'a>,
}

impl std::fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Value").field("type", &self.type_name()).finish_non_exhaustive()
    }
}

/// No place on the stack. It reads as nil.
const ABSENT: c_int = 0;

impl<'a> Value<'a> {
    #[inline]
    pub(super) fn new(frame: Frame<'a>, index: c_int) -> Self {
        Self { frame, index, loan: None }
    }

    /// The same, fit to be given to the engine's own code.
    #[inline]
    pub(super) fn lent(self, shelf: &'a Shelf<'a>) -> Self {
        Self { loan: Some(Loan { depth: self.frame.depth(), shelf }), ..self }
    }

    /// Whether the index still means the place that it did.
    #[inline]
    fn is_in_its_call(self) -> bool {
        self.loan.is_none_or(|loan| loan.depth == self.frame.depth())
    }

    pub(crate) fn nil(self) -> Self {
        Self::new(self.frame, ABSENT)
    }

    /// Converts the value.
    ///
    /// # Errors
    ///
    /// If it is not a `T`.
    #[inline]
    pub fn read<T: FromScript<'a>>(self) -> ScriptResult<T> {
        T::from_script(self)
    }

    /// What `typeof` says of it, such as `number`, `vector` or the name of a class.
    pub fn type_name(self) -> String {
        if self.is_nil() {
            return "nil".to_owned();
        }
        // SAFETY: the index is valid, and the name is copied before anything can free it.
        unsafe { CStr::from_ptr(luaL_typename(self.frame.state, self.index)) }
            .to_string_lossy()
            .into_owned()
    }

    /// The error "expected a string, got a number", for `expected` of `"a string"`.
    #[cold]
    pub fn mismatch(self, expected: &str) -> ScriptError {
        let got = self.type_name();
        let article = match got.bytes().next() {
            _ if got == "nil" => "",
            Some(first) if b"aeio".contains(&first.to_ascii_lowercase()) => "an ",
            _ => "a ",
        };
        ScriptError::new(format_args!("expected {expected}, got {article}{got}"))
    }

    /// Whether it is nil, or an argument that was left out.
    #[inline]
    pub fn is_nil(self) -> bool {
        self.kind() <= LUA_TNIL
    }

    /// Whether it is a table.
    #[inline]
    pub fn is_table(self) -> bool {
        self.kind() == LUA_TTABLE
    }

    /// Whether it is a number.
    #[inline]
    pub fn is_number(self) -> bool {
        self.kind() == LUA_TNUMBER
    }

    #[inline]
    pub(super) fn kind(self) -> c_int {
        if self.index == ABSENT {
            return LUA_TNIL;
        }
        // SAFETY: the index is valid.
        unsafe { lua_type(self.frame.state, self.index) }
    }

    #[inline]
    pub(crate) fn as_bool(self) -> Option<bool> {
        // SAFETY: the index is valid.
        (self.kind() == LUA_TBOOLEAN)
            .then(|| unsafe { lua_toboolean(self.frame.state, self.index) } != 0)
    }

    #[inline]
    pub(crate) fn as_number(self) -> Option<f64> {
        // SAFETY: the index is valid.
        (self.kind() == LUA_TNUMBER)
            .then(|| unsafe { lua_tonumberx(self.frame.state, self.index, ptr::null_mut()) })
    }

    #[inline]
    pub(crate) fn as_bytes(self) -> Option<&'a [u8]> {
        // SAFETY: this is a string, so nothing is converted, and the stack keeps it for `'a`.
        (self.kind() == LUA_TSTRING && self.is_in_its_call()).then(|| unsafe {
            let mut length = 0;
            let start = lua_tolstring(self.frame.state, self.index, &mut length);
            std::slice::from_raw_parts(start.cast(), length)
        })
    }

    #[inline]
    pub(crate) fn as_vector(self) -> Option<DVec3> {
        // SAFETY: the index is valid.
        (self.index != ABSENT).then(|| unsafe { vector::read(self.frame.state, self.index) })?
    }

    pub(crate) fn to_object<O: Object>(self) -> ScriptResult<O> {
        match self.as_object() {
            Some(object) if object.class.is::<O>() && object.is_alive => {
                Ok(O::from_bits(object.id))
            }
            Some(object) if object.class.is::<O>() => Err(object.class.destroyed()),
            _ => Err(self.mismatch(&format!("a {}", O::CLASS))),
        }
    }

    pub(crate) fn to_list<T: for<'b> FromScript<'b>>(self) -> ScriptResult<Vec<T>> {
        if self.kind() != LUA_TTABLE {
            return Err(self.mismatch("a list"));
        }
        let not_a_list =
            || ScriptError::new("expected a list such as { a, b }, got a table with gaps or names");
        let (mut items, mut cursor, mut text) = (Vec::new(), 0, 0);
        let list_shelf = Shelf::new(self.frame.vm);
        let list = list_shelf.put(self.frame, self.index)?;
        list.reserve(2)?;
        loop {
            // SAFETY: the table is first on its shelf, and there is room for a key and a value.
            cursor = unsafe { lua_rawiter(list.state, 1, cursor) };
            if cursor < 0 {
                break;
            }
            let number: u32 = list.value(2).read().map_err(|_| not_a_list())?;
            // A list can hold one long string many times over, and each would be copied.
            text += list.last().as_bytes().map_or(0, <[u8]>::len);
            if text > crate::Data::MAX_TEXT {
                return Err(ScriptError::new("the list holds over 64 MiB of strings"));
            }
            let item = list.last().lent(&Shelf::new(list.vm)).read::<T>();
            items.push((number, item.map_err(|e| e.within(format_args!("item {number}")))?));
            // SAFETY: a `T` borrows nothing from the stack, so nothing refers to what is popped.
            unsafe { lua_settop(list.state, 1) };
        }
        items.sort_unstable_by_key(|item| item.0);
        let in_turn =
            |((number, item), due)| (number == due).then_some(item).ok_or_else(not_a_list);
        items.into_iter().zip(1..).map(in_turn).collect()
    }

    /// The keys and values of a table, in Luau's order and without consulting its metatable.
    ///
    /// # Errors
    ///
    /// [`Self::mismatch`] with `expected` if it is not a table, or if it has over 499,000 entries.
    pub fn entries(self, expected: &str) -> ScriptResult<Vec<(Self, Self)>> {
        let loan = self.loan.filter(|_| self.kind() == LUA_TTABLE && self.is_in_its_call());
        let Loan { shelf, .. } = loan.ok_or_else(|| self.mismatch(expected))?;
        let table = shelf.put(self.frame, self.index)?.last().lent(shelf);
        let (frame, mut entries, mut cursor) = (table.frame, Vec::new(), 0);
        loop {
            frame.reserve(2)?;
            // SAFETY: this is a table, and there is room for a key and a value, which stay there.
            cursor = unsafe { lua_rawiter(frame.state, table.index, cursor) };
            if cursor < 0 {
                return Ok(entries);
            }
            let top = frame.top();
            entries.push((Self { index: top - 1, ..table }, Self { index: top, ..table }));
        }
    }

    /// The name of this table's kind, or else, with `any`, the note that [`Data`](crate::Data) gave it.
    pub(crate) fn note(self, any: bool) -> ScriptResult<Option<Self>> {
        let Some(Loan { shelf, .. }) = self.loan.filter(|_| self.is_in_its_call()) else {
            return Ok(None);
        };
        let frame = shelf.put(self.frame, self.index)?;
        frame.reserve(2)?;
        // SAFETY: the shelf has room, and ends with this value. A key on top is replaced by what an
        // anchored table has for it, and the note takes the value's place.
        unsafe {
            let look_up = |table| {
                frame.push_anchor(table);
                lua_insert(frame.state, -2);
                lua_rawget(frame.state, -2);
                lua_remove(frame.state, -2);
            };
            match lua_getmetatable(frame.state, -1) {
                0 => lua_pushnil(frame.state),
                _ => look_up(&frame.vm.anchors().kinds),
            }
            if any && frame.last().is_nil() {
                lua_pop(frame.state, 1);
                look_up(&frame.vm.anchors().notes);
            } else {
                lua_remove(frame.state, -2);
            }
        }
        if frame.last().is_nil() {
            // SAFETY: nothing refers to the nil that is popped.
            unsafe { lua_pop(frame.state, 1) };
            return Ok(None);
        }
        Ok(Some(frame.last().lent(shelf)))
    }

    pub(crate) fn to_mlua(self) -> ScriptResult<mlua::Value> {
        if self.index == ABSENT {
            return Ok(mlua::Value::Nil);
        }
        self.frame.lua().exec_raw_lua(|raw| {
            // mlua works on the thread of its own latest callback, which may not be this one.
            Frame { state: raw.state(), ..self.frame }.reserve(3)?;
            // SAFETY: both threads are of one state, and there is room for the copy and for mlua.
            unsafe {
                lua_xpush(self.frame.state, raw.state(), self.index);
                Ok(raw.pop()?)
            }
        })
    }
}

/// The arguments of a call.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    first: Value<'a>,
    count: u32,
}

impl<'a> Arguments<'a> {
    /// Everything on the stack from `first` up.
    #[inline]
    pub(super) fn from(frame: Frame<'a>, first: c_int, shelf: &'a Shelf<'a>) -> Self {
        let count = (frame.top() - first + 1).max(0) as u32;
        Self { first: frame.value(first).lent(shelf), count }
    }

    /// The argument at an index from 0.
    #[inline]
    pub(crate) fn get(self, index: u32) -> Value<'a> {
        let index = if index < self.count { self.first.index + index as c_int } else { ABSENT };
        Value { index, ..self.first }
    }

    /// Fails if any argument past the first `taken` is not nil.
    pub(crate) fn refuse_from(self, taken: u32) -> ScriptResult<()> {
        let last = (taken..self.count).rfind(|&index| !self.get(index).is_nil());
        last.map_or(Ok(()), |last| Err(ScriptError::extra_arguments(taken, last + 1)))
    }

    pub(crate) fn count(self) -> u32 {
        self.count
    }

    pub(crate) fn frame(self) -> Frame<'a> {
        self.first.frame
    }
}
