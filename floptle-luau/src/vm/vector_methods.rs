//! The fields and methods that both kinds of vector have.

use glam::DVec3;

use super::names::Key;
use super::sys::*;
use super::text::number_text;
use super::{Frame, vector};
use crate::nearest::offer;
use crate::{ScriptError, VectorMode};

/// Each name's atom is its place here. Luau's own vectors take the capitals, so all do.
pub(super) const NAMES: &[&str] = &[
    "x",
    "y",
    "z",
    "X",
    "Y",
    "Z",
    "withX",
    "withY",
    "withZ",
    "length",
    "lengthSquared",
    "dot",
    "cross",
    "normalize",
    "normalise",
    "lerp",
    "distance",
];

const WITH_X: c_int = 6;
const WITH_Z: c_int = 8;
const LENGTH: c_int = 9;
const LENGTH_SQUARED: c_int = 10;
const DOT: c_int = 11;
const CROSS: c_int = 12;
const NORMALIZE: c_int = 13;
const NORMALISE: c_int = 14;
const LERP: c_int = 15;
const DISTANCE: c_int = 16;

#[inline(always)]
pub(super) fn axis(atom: c_int) -> Option<usize> {
    (0..WITH_X).contains(&atom).then_some(atom as usize % 3)
}

pub(super) unsafe extern "C-unwind" fn get_by_atom(
    state: *mut lua_State,
    data: *mut c_void,
    atom: c_int,
    _: *mut u16,
    _: c_int,
) {
    // SAFETY: this is a direct access to an `exact` vector, with the stack of `__index`.
    unsafe {
        match axis(atom) {
            Some(axis) => lua_pushnumber(state, (&*data.cast::<DVec3>())[axis]),
            None => _ = get(state),
        }
    }
}

pub(super) unsafe extern "C-unwind" fn get(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this metamethod.
    let frame = unsafe { Frame::of(state) };
    let this = frame.value(1).as_vector().unwrap_or_default();
    let key = Key::of(frame.value(2));
    match key.and_then(|key| axis(key.atom)) {
        Some(axis) => frame.push_number(this[axis]),
        None => frame.raise(misuse(key)),
    }
    1
}

pub(super) unsafe extern "C-unwind" fn call_by_atom(
    state: *mut lua_State,
    data: *mut c_void,
    atom: c_int,
    _: *mut u16,
    _: c_int,
) -> c_int {
    // SAFETY: this is a direct call on an `exact` vector.
    unsafe { run(state, *data.cast(), VectorMode::Exact, atom) }
}

pub(super) unsafe extern "C-unwind" fn call(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this metamethod on the vector at index 1.
    unsafe {
        let mut atom = -1;
        lua_namecallatom(state, &mut atom);
        run(state, vector::read(state, 1).unwrap_or_default(), kind(state), atom)
    }
}

/// # Safety
///
/// Index 1 of `state` must exist.
#[inline(always)]
unsafe fn kind(state: *mut lua_State) -> VectorMode {
    // SAFETY: the caller vouches for the index.
    if unsafe { lua_type(state, 1) } == LUA_TVECTOR { VectorMode::Fast } else { VectorMode::Exact }
}

/// Works in 64 bits for both kinds, and gives a vector of the same kind as `this`.
///
/// # Safety
///
/// `state` must be running `__namecall`.
#[inline(always)]
unsafe fn run(state: *mut lua_State, this: DVec3, kind: VectorMode, method: c_int) -> c_int {
    // SAFETY: the caller vouches for the state, whose frame may raise and has room for index 3.
    unsafe {
        let given = lua_gettop(state) - 1;
        let other = || match vector::read(state, 2) {
            Some(vector) => vector,
            None => refuse_argument(Frame::of(state), method, 2, "a vector"),
        };
        let number = |index| match lua_type(state, index) {
            LUA_TNUMBER => lua_tonumber(state, index),
            _ => refuse_argument(Frame::of(state), method, index, "a number"),
        };
        match method {
            LENGTH => lua_pushnumber(state, this.length()),
            LENGTH_SQUARED => lua_pushnumber(state, this.length_squared()),
            DOT => lua_pushnumber(state, this.dot(other())),
            DISTANCE => lua_pushnumber(state, this.distance(other())),
            CROSS => vector::push(state, kind, this.cross(other())),
            NORMALIZE | NORMALISE => vector::push(state, kind, normalize(this)),
            LERP => vector::push(state, kind, lerp(this, other(), number(3))),
            WITH_X..=WITH_Z => {
                let mut changed = this;
                changed[(method - WITH_X) as usize] = number(2);
                vector::push(state, kind, changed);
            }
            _ => {
                let frame = Frame::of(state);
                frame.raise(misuse(Some(Key::of_method(frame))))
            }
        }
        if given > arity(method) {
            refuse_extra_arguments(Frame::of(state), method, given);
        }
    }
    1
}

#[inline(always)]
fn arity(method: c_int) -> c_int {
    match method {
        LENGTH | LENGTH_SQUARED | NORMALIZE | NORMALISE => 0,
        LERP => 2,
        _ => 1,
    }
}

#[cold]
fn refuse_extra_arguments(frame: Frame<'_>, method: c_int, given: c_int) {
    let last = (arity(method) + 1..=given).rfind(|number| !frame.value(number + 1).is_nil());
    if let Some(last) = last.filter(|_| frame.vm.refuses_extra_arguments.get()) {
        let error = ScriptError::extra_arguments(arity(method) as u32, last as u32);
        frame.raise(error.within(format_args!("vector.{}", NAMES[method as usize])));
    }
}

/// A zero vector stays zero. Dividing, where glam multiplies, takes `(3, 4, 0)` to `(0.6, 0.8, 0)`.
fn normalize(vector: DVec3) -> DVec3 {
    let length = vector.length();
    if length == 0.0 { DVec3::ZERO } else { vector / length }
}

/// Lands exactly on both ends, as `math.lerp` does.
pub(super) fn lerp(from: DVec3, to: DVec3, share: f64) -> DVec3 {
    if share == 1.0 { to } else { from + (to - from) * share }
}

#[cold]
fn refuse_argument(frame: Frame<'_>, method: c_int, index: c_int, expected: &str) -> ! {
    let place = format_args!("vector.{}: argument {}", NAMES[method as usize], index - 1);
    frame.raise(frame.value(index).mismatch(expected).within(place))
}

#[cold]
fn misuse(key: Option<Key<'_>>) -> ScriptError {
    let Some(key) = key else {
        return ScriptError::new("a vector's components are named `x`, `y` and `z`");
    };
    let name = key.name();
    ScriptError::new(match key.atom {
        0..WITH_X => format!("`{name}` is a vector's field and not a method; write `v.{name}`"),
        WITH_X..=DISTANCE => format!("`{name}` is a vector's method; write `v:{name}(...)`"),
        _ => {
            let names = [&NAMES[..3], &NAMES[WITH_X as usize..]].concat();
            format!("a vector has no `{name}`{}", offer(&name, &names))
        }
    })
}

pub(super) unsafe extern "C-unwind" fn show(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this metamethod on the vector at index 1.
    let (frame, kind) = unsafe { (Frame::of(state), kind(state)) };
    let parts = frame.value(1).as_vector().unwrap_or_default().to_array().map(|part| match kind {
        VectorMode::Exact => number_text(part),
        // With the fewest digits that name the 32-bit number, 0.1 shows as it was written.
        VectorMode::Fast => number_text(part as f32),
    });
    frame.push_bytes(parts.join(", ").as_bytes());
    1
}
