//! Luau's `vector` library for `exact` vectors. It works in 64 bits if any argument is one.

use std::ffi::CStr;

use glam::DVec3;

use super::sys::*;
use super::{Frame, vector, vector_methods};
use crate::VectorMode;

const NAMES: [&CStr; 13] = [
    c"magnitude",
    c"dot",
    c"angle",
    c"normalize",
    c"cross",
    c"floor",
    c"ceil",
    c"abs",
    c"sign",
    c"clamp",
    c"lerp",
    c"max",
    c"min",
];

pub(super) fn install(frame: Frame<'_>) {
    // SAFETY: the library is Luau's own table, not yet frozen, and the names are static.
    unsafe {
        lua_getglobal(frame.state, c"vector".as_ptr());
        for (number, name) in (0..).zip(NAMES) {
            lua_getfield(frame.state, -1, name.as_ptr());
            frame.push_number(f64::from(number));
            lua_pushcclosurek(frame.state, either_kind, name.as_ptr(), 2, None);
            lua_setfield(frame.state, -2, name.as_ptr());
        }
        lua_pop(frame.state, 1);
    }
}

unsafe extern "C-unwind" fn either_kind(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function, whose upvalues are a C function that has none itself,
    // and its place in `NAMES`.
    unsafe {
        let frame = Frame::of(state);
        if (1..=frame.top()).all(|index| vector::exact(state, index).is_null()) {
            return lua_tocfunction(state, lua_upvalueindex(1)).map_or(0, |own| own(state));
        }
        let name = NAMES[lua_tonumber(state, lua_upvalueindex(2)) as usize].to_bytes();
        let given = |index| {
            frame.value(index).as_vector().unwrap_or_else(|| {
                let place = format!("vector.{}: argument {index}", String::from_utf8_lossy(name));
                frame.raise(frame.value(index).mismatch("a vector").within(place))
            })
        };
        let first = given(1);
        let number = match name {
            b"magnitude" => Some(first.length()),
            b"dot" => Some(first.dot(given(2))),
            b"angle" => {
                let cross = first.cross(given(2));
                let angle = libm::atan2(cross.length(), first.dot(given(2)));
                let is_backwards = !frame.value(3).is_nil() && cross.dot(given(3)) < 0.0;
                Some(if is_backwards { -angle } else { angle })
            }
            _ => None,
        };
        if let Some(number) = number {
            frame.push_number(number);
            return 1;
        }
        let rest = (2..=frame.top()).map(given);
        let result = match name {
            b"normalize" => first / first.length(),
            b"cross" => first.cross(given(2)),
            b"floor" => first.floor(),
            b"ceil" => first.ceil(),
            b"abs" => first.abs(),
            b"sign" => first.map(|part| f64::from(i8::from(part > 0.0) - i8::from(part < 0.0))),
            b"clamp" if given(2).cmple(given(3)).all() => first.max(given(2)).min(given(3)),
            b"clamp" => frame.raise("vector.clamp: max must be no less than min"),
            b"lerp" => vector_methods::lerp(first, given(2), luaL_checknumber(state, 3)),
            b"max" => rest.fold(first, DVec3::max),
            _ => rest.fold(first, DVec3::min),
        };
        vector::push(state, VectorMode::Exact, result);
    }
    1
}
