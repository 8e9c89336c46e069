//! Stands in for Luau's compiler, in a page whose scripts are all bytecode.

#![expect(unsafe_code, reason = "these take the place of C functions")]

use std::ffi::{c_char, c_int};

use floptle_luau::mlua::ffi;

/// Leaves Luau's compiler out of a web player, which saves about 0.13 MB after gzip. Put it at the
/// top level of the `cdylib`. The player can then run only exports, and its libraries can neither
/// load Luau source nor use mlua's `UserData` with fields or `Function::bind`.
#[macro_export]
macro_rules! leave_out_compiler {
    () => {
        // The linker takes nothing from an archive whose symbols are all defined already.
        const _: () = {
            use ::std::ffi::{c_char, c_int, c_void};

            use $crate::no_compiler::{compile, push_require};

            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn luau_compile(
                source: *const c_char,
                size: usize,
                _options: *mut c_void,
                length: *mut usize,
            ) -> *mut c_char {
                // SAFETY: this function has the same contract.
                unsafe { compile(source, size, length) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn luarequire_pushproxyrequire(
                state: *mut $crate::luau::mlua::ffi::lua_State,
                _configure: *const c_void,
                _context: *mut c_void,
            ) -> c_int {
                // SAFETY: this function has the same contract.
                unsafe { push_require(state) }
            }

            // Only a compiler's callback calls these.
            #[unsafe(no_mangle)]
            extern "C" fn luau_set_compile_constant_nil(_: *mut c_void) {}
            #[unsafe(no_mangle)]
            extern "C" fn luau_set_compile_constant_boolean(_: *mut c_void, _: c_int) {}
            #[unsafe(no_mangle)]
            extern "C" fn luau_set_compile_constant_number(_: *mut c_void, _: f64) {}
            #[unsafe(no_mangle)]
            extern "C" fn luau_set_compile_constant_string(
                _: *mut c_void,
                _: *const c_char,
                _: usize,
            ) {
            }
            #[unsafe(no_mangle)]
            extern "C" fn luau_set_compile_constant_vector(
                _: *mut c_void,
                _: f32,
                _: f32,
                _: f32,
                _: f32,
            ) {
            }
        };
    };
}

fn bytecode_of(source: &str) -> &'static [u8] {
    match source {
        _ if source.contains("upvalues.proxyrequire") => include_bytes!("require.luauc"),
        // Luau reads a first byte of zero as a compiler's error.
        _ => b"\0:1: this player has no compiler; give it an export",
    }
}

/// As `luau_compile`, for the one source that mlua loads as it starts.
///
/// # Safety
/// `source` must hold `size` bytes, and `length` must be writable. The caller frees the result.
pub unsafe fn compile(source: *const c_char, size: usize, length: *mut usize) -> *mut c_char {
    unsafe extern "C" {
        fn malloc(size: usize) -> *mut c_char;
    }
    // SAFETY: the caller vouches for the pointers, and the copy is as long as its block.
    unsafe {
        let source = std::slice::from_raw_parts(source.cast(), size);
        let bytecode = bytecode_of(str::from_utf8(source).unwrap_or_default());
        let copy = malloc(bytecode.len());
        if !copy.is_null() {
            copy.copy_from_nonoverlapping(bytecode.as_ptr().cast(), bytecode.len());
            length.write(bytecode.len());
        }
        copy
    }
}

/// As `luarequire_pushproxyrequire`, whose own reads settings with Luau's parser.
///
/// # Safety
/// `state` must have room for a value.
pub unsafe fn push_require(state: *mut ffi::lua_State) -> c_int {
    unsafe extern "C-unwind" fn never_called(_: *mut ffi::lua_State) -> c_int {
        0
    }
    // SAFETY: the closure takes the userdata's place, as the upvalue that mlua expects of it.
    unsafe {
        ffi::lua_newuserdata(state, 0);
        ffi::lua_pushcclosure(state, never_called, 1);
    }
    1
}
