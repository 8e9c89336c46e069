//! What Luau calls in place of `strtod`, `strtoull` and `snprintf`.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use crate::printf::Format;
use crate::strtod;
use crate::vm::sys::*;

/// # Safety
///
/// `text` must end in a zero, and outlive the result.
unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(text) }.to_bytes()
}

/// # Safety
///
/// `out` must have room for `room` bytes.
unsafe fn give(text: &[u8], out: *mut u8, room: usize) -> c_int {
    let length = text.len().min(room);
    // SAFETY: the caller vouches for the room.
    unsafe { out.copy_from_nonoverlapping(text.as_ptr(), length) };
    length as c_int
}

#[unsafe(export_name = "floptle_luau_parse_number")]
unsafe extern "C" fn parse_number(text: *const c_char, result: &mut MaybeUninit<f64>) -> bool {
    // SAFETY: Luau passes a C string.
    strtod::number(unsafe { bytes(text) }).map(|number| result.write(number)).is_some()
}

#[unsafe(export_name = "floptle_luau_parse_digits")]
unsafe extern "C" fn parse_digits(
    text: *const c_char,
    base: u32,
    result: &mut MaybeUninit<f64>,
) -> bool {
    // SAFETY: Luau passes a C string.
    let whole = strtod::whole_number(unsafe { bytes(text) }, base);
    whole.map(|whole| result.write(whole as f64)).is_some()
}

/// Gives the length, or -1 for a number that the conversion cannot hold.
#[unsafe(export_name = "floptle_luau_format_number")]
unsafe extern "C" fn format_number(
    out: *mut u8,
    room: usize,
    form: *const c_char,
    number: f64,
) -> c_int {
    // SAFETY: Luau passes a C string, and a buffer with its size.
    unsafe { Format::of(bytes(form)).number(number).map_or(-1, |text| give(&text, out, room)) }
}

#[unsafe(export_name = "floptle_luau_format_text")]
unsafe extern "C" fn format_text(
    out: *mut u8,
    room: usize,
    form: *const c_char,
    text: *const c_char,
) -> c_int {
    // SAFETY: Luau passes two C strings, and a buffer with its size.
    unsafe { give(&Format::of(bytes(form)).text(bytes(text)), out, room) }
}
