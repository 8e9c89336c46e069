//! What to write in place of the things that other Luas have and this sandbox has not.

/// Advice for a global, or a field of one, that turned out to be nil.
pub(crate) fn for_missing(path: &[&str]) -> Option<&'static str> {
    Some(match path {
        ["Vector3" | "Vector2"] => "write `vec3(x, y, z)`",
        ["shared" | "_ENV"] => "to share values, keep them in a module and use `require`",
        ["bit"] => "Luau's library is `bit32`, as in `bit32.band(a, b)`",
        ["loadstring" | "load" | "loadfile" | "dofile" | "package"] => {
            "scripts cannot load code from text; put it in a module and use `require`"
        }
        ["io"] => "scripts cannot open files; use `print` for output",
        ["os", _] => "there is no such function here; `clock` gives the time in the game",
        ["debug", _] => "`debug` has only `info` and `traceback`",
        ["collectgarbage" | "gcinfo"] => "memory is collected by itself, out of a script's sight",
        _ => return None,
    })
}

/// A clearer wording for one of Luau's own messages, which needs no look at the line.
pub(crate) fn for_message(message: &str) -> Option<&'static str> {
    Some(match message {
        "attempt to yield across metamethod/C-call boundary" => {
            "cannot yield here; only a function started by `coroutine.create` or `coroutine.wrap` \
             can, and not from inside a metamethod, a sort or `require`"
        }
        "attempt to modify a readonly table" => {
            "attempt to modify a readonly table; libraries and frozen tables cannot be changed, \
             but a copy made with `table.clone` can"
        }
        _ => return None,
    })
}
