//! The parts of `math` whose results would otherwise depend on the platform.
//!
//! C libraries differ in the last bit of `sin` and its kin, so those come from the `libm` crate.
//! With `portable-math`, Luau is built to call them wherever it would call C. Without it, they
//! replace the functions of `math`, and the compiler is told not to go round the table.

use std::ffi::CStr;

use super::Frame;
use super::sys::*;
use crate::PORTABLE_MATH;
use crate::convert::LARGEST_WHOLE_NUMBER;

/// libm's, but that `exp(1)` is the nearest number to e, which libm misses by a bit.
pub(super) mod functions {
    pub(in crate::vm) use libm::*;

    pub(in crate::vm) fn exp(x: f64) -> f64 {
        if x == 1.0 { std::f64::consts::E } else { libm::exp(x) }
    }
}

macro_rules! portable {
    ($($function:ident $name:literal ($($argument:ident $index:literal),*);)*) => {
        $(
            unsafe extern "C-unwind" fn $function(state: *mut lua_State) -> c_int {
                // SAFETY: Luau is calling this function.
                unsafe {
                    lua_pushnumber(state, functions::$function($(luaL_checknumber(state, $index)),*));
                }
                1
            }
        )*

        const ALL: &[(&CStr, lua_CFunction)] =
            &[(c"random", random), (c"randomseed", seed), (c"log", log), $(($name, $function)),*];
    };
}

portable! {
    acos c"acos" (x 1);
    asin c"asin" (x 1);
    atan c"atan" (x 1);
    atan2 c"atan2" (y 1, x 2);
    cos c"cos" (x 1);
    cosh c"cosh" (x 1);
    exp c"exp" (x 1);
    log10 c"log10" (x 1);
    pow c"pow" (x 1, y 2);
    sin c"sin" (x 1);
    sinh c"sinh" (x 1);
    tan c"tan" (x 1);
    tanh c"tanh" (x 1);
}

/// What to store in `math`: the two random functions, and the rest unless Luau calls them itself.
pub(super) const REPLACEMENTS: &[(&CStr, lua_CFunction)] =
    if PORTABLE_MATH { ALL.split_at(2).0 } else { ALL };

/// The functions that the compiler may not turn into fast calls.
pub(crate) fn disabled_builtins() -> impl Iterator<Item = String> {
    // Unpatched, these fast calls cast a large number in a way that depends on the processor.
    let casting = ["math.ldexp", "bit32.lrotate", "bit32.rrotate"].map(String::from);
    let casting = casting.into_iter().filter(|_| !PORTABLE_MATH);
    REPLACEMENTS.iter().map(|(name, _)| format!("math.{}", name.to_string_lossy())).chain(casting)
}

/// Luau casts each coordinate to an `int`, whose overflow depends on the processor. Its noise
/// repeats every 256, so they are brought within that first. Luau has a flag for this, but it is
/// shared by every state in the program.
pub(super) unsafe extern "C-unwind" fn noise(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function, whose upvalue is a C function that has none itself.
    unsafe {
        for index in 1..=lua_gettop(state).min(3) {
            let number = lua_tonumberx(state, index, std::ptr::null_mut());
            if number.abs() >= 256.0 {
                lua_pushnumber(state, number % 256.0);
                lua_replace(state, index);
            }
        }
        lua_tocfunction(state, lua_upvalueindex(1)).map_or(0, |original| original(state))
    }
}

unsafe extern "C-unwind" fn log(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    unsafe {
        let x = luaL_checknumber(state, 1);
        let result = match (lua_type(state, 2) > LUA_TNIL).then(|| luaL_checknumber(state, 2)) {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        };
        lua_pushnumber(state, result);
    }
    1
}

/// An argument less its fraction, as Luau takes it, but up to 2^53 where Luau stops at 2^31.
fn whole_argument(frame: Frame<'_>, index: c_int) -> i64 {
    // SAFETY: a frame may raise.
    let number = unsafe { luaL_checknumber(frame.state, index) };
    if number.is_nan() || number.abs() > LARGEST_WHOLE_NUMBER as f64 {
        frame.raise(format_args!("math.random: argument {index} is not between -2^53 and 2^53"));
    }
    number as i64
}

unsafe extern "C-unwind" fn random(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    let frame = unsafe { Frame::of(state) };
    let mut random = frame.vm.random.get();
    let bounds = match frame.top() {
        0 => None,
        1 => Some((1, whole_argument(frame, 1))),
        2 => Some((whole_argument(frame, 1), whole_argument(frame, 2))),
        _ => frame.raise("math.random: takes two arguments at most"),
    };
    frame.push_number(match bounds {
        None => random.fraction(),
        Some((low, high)) if low <= high => random.between(low, high) as f64,
        Some((low, high)) => {
            frame.raise(format_args!("math.random: the interval from {low} to {high} is empty"))
        }
    });
    frame.vm.random.set(random);
    1
}

unsafe extern "C-unwind" fn seed(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    let (frame, seed) = unsafe { (Frame::of(state), luaL_checknumber(state, 1)) };
    frame.vm.random.set(crate::random::Random(seed as i64 as u64));
    0
}
