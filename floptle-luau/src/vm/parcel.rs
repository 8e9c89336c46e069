//! A script's value as bytes that another host can unpack.

use glam::DVec3;

use super::Frame;
use super::push::{IntoScript, as_it_is};
use super::sys::*;
use crate::convert::plain_nan;
use crate::{Data, FromScript, ScriptError, ScriptResult, Value};

const NIL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const VECTOR: u8 = 4;
const TEXT: u8 = 5;
const BUFFER: u8 = 6;
const TABLE: u8 = 7;
/// The name of the kind of the table that follows.
const KIND: u8 = 8;

/// A copy of a script's value for a host on another thread: whatever [`Data`] can hold, and buffers.
///
/// The bytes are the same on every platform, and are no format to store. Giving a script bytes
/// that no parcel had is an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parcel(pub Vec<u8>);

impl Parcel {
    /// The most bytes that one may have.
    pub const MAX_SIZE: usize = 64 << 20;

    fn add(&mut self, tag: u8, bytes: &[u8]) -> ScriptResult<()> {
        if self.0.len() + bytes.len() >= Self::MAX_SIZE {
            return Err(ScriptError::new("it holds over 64 MiB"));
        }
        self.0.extend([tag]);
        if matches!(tag, TEXT | BUFFER | KIND) {
            self.0.extend((bytes.len() as u32).to_le_bytes());
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn pack(&mut self, value: Value<'_>, depth: usize) -> ScriptResult<()> {
        let bits = |number| plain_nan(number).to_le_bytes();
        if value.is_nil() {
            return self.add(NIL, &[]);
        } else if let Some(is_true) = value.as_bool() {
            return self.add(if is_true { TRUE } else { FALSE }, &[]);
        } else if let Some(number) = value.as_number() {
            return self.add(NUMBER, &bits(number));
        } else if let Some(text) = value.as_bytes() {
            return self.add(TEXT, text);
        } else if let Some(vector) = value.as_vector() {
            return self.add(VECTOR, vector.to_array().map(bits).as_flattened());
        } else if value.kind() == LUA_TBUFFER
            && let mlua::Value::Buffer(buffer) = value.to_mlua()?
        {
            return self.add(BUFFER, &buffer.to_vec());
        }

        let entries = value.entries("a number, string, boolean, vector, buffer or table")?;
        if depth == Data::MAX_DEPTH {
            return Err(ScriptError::new("its tables nest over 64 deep, or one holds itself"));
        }
        if let Some(kind) = value.note(false)?.and_then(Value::as_bytes) {
            self.add(KIND, kind)?;
        }
        // A list's items come first, with no keys.
        let is_listed = |at: usize| entries[at].0.as_number() == Some((at + 1) as f64);
        let listed = (0..entries.len()).take_while(|&at| is_listed(at)).count();
        let counts = [listed, entries.len() - listed].map(|count| (count as u32).to_le_bytes());
        self.add(TABLE, counts.as_flattened())?;
        for (at, (key, item)) in entries.into_iter().enumerate() {
            if !matches!(key.kind(), LUA_TNUMBER | LUA_TSTRING | LUA_TBOOLEAN) {
                return Err(key.mismatch("numbers or strings as keys"));
            } else if at >= listed {
                self.pack(key, depth)?;
            }
            self.pack(item, depth + 1)?;
        }
        Ok(())
    }
}

impl FromScript<'_> for Parcel {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let mut parcel = Self(Vec::new());
        parcel.pack(value, 0).map(|()| parcel)
    }
}

impl IntoScript for Parcel {
    as_it_is!();

    fn push(self, frame: Frame<'_>) -> ScriptResult<c_int> {
        Unpacking(&self.0).push_next(frame, 0)
    }
}

/// What is left of a parcel.
struct Unpacking<'a>(&'a [u8]);

fn damaged() -> ScriptError {
    ScriptError::new("the parcel is damaged")
}

impl<'a> Unpacking<'a> {
    fn take<const N: usize>(&mut self) -> ScriptResult<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(*first)
    }

    fn number(&mut self) -> ScriptResult<f64> {
        self.take().map(f64::from_le_bytes)
    }

    /// Of things that each take a byte or more.
    fn count(&mut self) -> ScriptResult<c_int> {
        let count = c_int::from_le_bytes(self.take()?);
        usize::try_from(count)
            .is_ok_and(|it| it <= self.0.len())
            .then_some(count)
            .ok_or_else(damaged)
    }

    fn bytes(&mut self) -> ScriptResult<&'a [u8]> {
        let length = self.count()? as usize;
        self.0.split_off(..length).ok_or_else(damaged)
    }

    fn push_next(&mut self, frame: Frame<'_>, depth: usize) -> ScriptResult<c_int> {
        match self.take::<1>()?[0] {
            NIL => ().push_one(frame),
            tag @ (FALSE | TRUE) => (tag == TRUE).push(frame),
            NUMBER => self.number()?.push(frame),
            VECTOR => DVec3::new(self.number()?, self.number()?, self.number()?).push(frame),
            TEXT => self.bytes().map(|text| frame.push_bytes(text)).map(|()| 1),
            BUFFER => {
                let bytes = self.bytes()?;
                // SAFETY: a frame may raise, and has room for a value. The buffer is as long as
                // what is copied into it.
                unsafe {
                    let buffer = lua_newbuffer(frame.state, bytes.len()).cast::<u8>();
                    buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                }
                Ok(1)
            }
            TABLE if depth < Data::MAX_DEPTH => self.push_table(frame, depth + 1),
            KIND if depth < Data::MAX_DEPTH => {
                let (kind, [TABLE]) = (self.bytes()?, self.take()?) else { return Err(damaged()) };
                self.push_table(frame, depth + 1)?;
                // SAFETY: the new table is on top, and has made room.
                unsafe { frame.give_note(kind) };
                Ok(1)
            }
            _ => Err(damaged()),
        }
    }

    fn push_table(&mut self, frame: Frame<'_>, depth: usize) -> ScriptResult<c_int> {
        let (listed, named) = (self.count()?, self.count()?);
        frame.reserve(LUA_MINSTACK)?;
        // SAFETY: a frame may raise, as for a key that is nil, and the new table is below each key
        // and item as they are stored.
        unsafe {
            lua_createtable(frame.state, listed, named);
            for number in 1..=listed {
                self.push_next(frame, depth)?;
                lua_rawseti_(frame.state, -2, number);
            }
            for _ in 0..named {
                self.push_next(frame, depth)?;
                self.push_next(frame, depth)?;
                lua_rawset(frame.state, -3);
            }
        }
        Ok(1)
    }
}
