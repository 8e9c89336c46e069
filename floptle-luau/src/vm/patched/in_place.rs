//! Writes a field from the script's own frame, as an interrupt runs there, with no call set up.
//! The patched interpreter tries this for a vector, a number or a boolean.

use crate::ScriptError;
use crate::vm::member::unpack;
use crate::vm::object::Member;
use crate::vm::sys::*;
use crate::vm::{FAR, Frame};

/// The value is at `index`, and `vector` is its components if it is a `fast` vector. Says whether
/// the field has a setter.
#[unsafe(export_name = "floptle_luau_set_in_place")]
unsafe extern "C-unwind" fn set(
    state: *mut lua_State,
    data: *mut c_void,
    atom: c_int,
    index: c_int,
    vector: Option<&[f32; 3]>,
) -> bool {
    // SAFETY: this is called only where Luau would make a direct access to a class's tag.
    let (frame, object) = unsafe { unpack(state, data) };
    let Some(member) = object.class.member(atom) else { return false };
    let is_near = |part: f32| part.abs() <= FAR as f32;
    match (&member.set_near, vector) {
        (Some(set), Some(near @ &[x, y, z])) if is_near(x) & is_near(y) & is_near(z) => {
            if !set(frame.vm, object.id, near) {
                fail(frame, member, frame.vm.watch.take_deferred());
            }
            true
        }
        _ => set_any(frame, object.id, member, index),
    }
}

#[inline(never)]
fn set_any(frame: Frame<'_>, id: u64, member: &Member, index: c_int) -> bool {
    let Some(set) = &member.set else { return false };
    if let Err(error) = set(frame, id, index) {
        fail(frame, member, Some(error));
    }
    true
}

#[cold]
#[inline(never)]
fn fail(frame: Frame<'_>, member: &Member, error: Option<ScriptError>) {
    if let Some(error) = error {
        frame.make_room_to_raise();
        frame.raise(error.within(&member.title));
    }
}
