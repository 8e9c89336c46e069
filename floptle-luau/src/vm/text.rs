//! `print`, `tostring` and `string.format`, made to give the same text on every run and platform.
//!
//! Luau shows a table by its address. Here it gets a number the first time it is shown.

use std::fmt::{Display, LowerExp};

use super::Frame;
use super::meter::PRINT_COST;
use super::sys::*;

/// A number as Luau shows it, with the fewest digits that name it in its own type.
pub(crate) fn number_text<N: Display + LowerExp + Into<f64> + Copy>(number: N) -> String {
    let size = number.into().abs();
    if size.is_nan() {
        return "nan".to_owned();
    }
    if size == 0.0 || size.is_infinite() || (1e-6..1e21).contains(&size) {
        return number.to_string();
    }
    let text = format!("{number:e}");
    match text.split_once('e') {
        Some((digits, power)) => match power.strip_prefix('-') {
            Some(power) => format!("{digits}e-{power:0>2}"),
            None => format!("{digits}e+{power}"),
        },
        None => text,
    }
}

impl Frame<'_> {
    /// Whether Luau would show the value at `index` by its address.
    pub(super) fn shows_address(self, index: c_int) -> bool {
        // SAFETY: the index is valid, and a metafield that was pushed is popped.
        unsafe {
            if matches!(
                self.value(index).kind(),
                LUA_TNIL | LUA_TBOOLEAN | LUA_TNUMBER | LUA_TSTRING
            ) {
                return false;
            }
            let found = luaL_getmetafield_(self.state, index, c"__tostring".as_ptr());
            lua_pop(self.state, found);
            found == 0
        }
    }

    /// Replaces the value at `index` with its text.
    pub(super) fn make_text(self, index: c_int) {
        if self.shows_address(index) {
            let number = self.number_of(index);
            self.push_bytes(format!("{}: {number}", self.value(index).type_name()).as_bytes());
        } else {
            // SAFETY: the index is valid, and a frame may raise.
            unsafe { luaL_tolstring_(self.state, index, std::ptr::null_mut()) };
        }
        // SAFETY: the text is on top, and the index is valid.
        unsafe { lua_replace(self.state, index) };
    }

    fn number_of(self, index: c_int) -> f64 {
        self.push_anchor(&self.vm.anchors().numbers);
        // SAFETY: the anchor is a table, the key is not nil, and all that is pushed is popped.
        unsafe {
            lua_pushvalue(self.state, index);
            lua_rawget(self.state, -2);
            let number = self.last().as_number().unwrap_or_else(|| {
                self.vm.numbered.update(|count| count.wrapping_add(1));
                let number = self.vm.numbered.get().into();
                lua_pushvalue(self.state, index);
                self.push_number(number);
                lua_rawset(self.state, -4);
                number
            });
            lua_pop(self.state, 2);
            number
        }
    }
}

pub(super) unsafe extern "C-unwind" fn to_string(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    unsafe {
        luaL_checkany(state, 1);
        lua_settop(state, 1);
        Frame::of(state).make_text(1);
    }
    1
}

/// The arguments as `print` shows them.
fn printed(frame: Frame<'_>, function: &str) -> String {
    frame.vm.watch.meter().charge(PRINT_COST);
    let arguments = 1..=frame.top();
    arguments.clone().for_each(|index| frame.make_readable(index));
    let parts: Vec<_> = arguments.filter_map(|index| frame.value(index).as_bytes()).collect();
    // One long string can be given many times over, and the heap's limit does not see this copy.
    if parts.iter().map(|part| part.len() as u64).sum::<u64>() > crate::Data::MAX_TEXT as u64 {
        drop(parts);
        frame.raise(format_args!("{function}: the text is over 64 MiB"));
    }
    String::from_utf8_lossy(&parts.join(&b'\t')).into_owned()
}

pub(super) unsafe extern "C-unwind" fn print(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    let frame = unsafe { Frame::of(state) };
    let text = printed(frame, "print");
    let outcome = frame.vm.with_world(move |world| {
        let printer = frame.vm.printer.borrow().clone();
        text.split('\n').try_for_each(|line| printer(world, line))
    });
    frame.or_raise("print", outcome);
    0
}

pub(super) unsafe extern "C-unwind" fn warn(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    let frame = unsafe { Frame::of(state) };
    let mut text = printed(frame, "warn");
    text.truncate(text.floor_char_boundary(super::report::LONGEST_ERROR));
    let warning = crate::Fault::new(crate::FaultKind::Warning, frame.location(), text);
    frame.vm.report(warning);
    0
}

/// Stands in front of Luau's `string.format`, which interpolated strings use as well.
pub(super) unsafe extern "C-unwind" fn format(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function, whose upvalue is a C function that has none itself.
    unsafe {
        for index in 2..=lua_gettop(state) {
            let is_plain = match lua_type(state, index) {
                LUA_TNUMBER => lua_tonumber(state, index).abs() <= i32::MAX.into(),
                kind => matches!(kind, LUA_TSTRING | LUA_TBOOLEAN | LUA_TNIL),
            };
            if !is_plain {
                make_portable(Frame::of(state), index);
            }
        }
        lua_tocfunction(state, lua_upvalueindex(1)).map_or(0, |format| format(state))
    }
}

/// Replaces or refuses an argument of `string.format` whose text would depend on the platform.
#[cold]
fn make_portable(frame: Frame<'_>, index: c_int) {
    let conversion = conversion(frame.value(1).as_bytes().unwrap_or_default(), index - 2);
    let Some(number) = frame.value(index).as_number() else {
        if conversion == Some(b'*') {
            frame.make_text(index);
        }
        return;
    };
    // C leaves the conversion of a number that does not fit undefined.
    let fits = match conversion {
        Some(b'c') => false,
        Some(b'd' | b'i') => (-(2f64.powi(63))..2f64.powi(63)).contains(&number),
        Some(b'o' | b'u' | b'x' | b'X') => (-(2f64.powi(63))..2f64.powi(64)).contains(&number),
        _ => true,
    };
    if !fits {
        let message = format!("{} is no whole number that fits; use %g", number_text(number));
        frame.raise(
            crate::ScriptError::new(message).within(format_args!("format: argument {index}")),
        );
    }
    if number.is_nan() {
        // The sign of a NaN depends on the processor, and C prints it.
        frame.push_number(f64::NAN.abs());
        // SAFETY: the number is on top, and the index is valid.
        unsafe { lua_replace(frame.state, index) };
    }
}

/// The letter of a format's conversion, counted from 0.
fn conversion(format: &[u8], wanted: c_int) -> Option<u8> {
    let mut bytes = format.iter().copied();
    let letters = std::iter::from_fn(|| {
        bytes.find(|&byte| byte == b'%')?;
        bytes.find(|byte| !b"-+ #.0123456789".contains(byte))
    });
    letters.filter(|&letter| letter != b'%').nth(wanted as usize)
}
