//! Looks at the variables of a function that has just failed, without running any of its code.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use super::Frame;
use super::object::Held;
use super::sys::*;
use crate::explain::{Found, Scope};

/// A misspelt name is looked for among this many entries of a table.
const MOST_NEIGHBOURS: usize = 1_000;
/// Tables can inherit from each other in a ring.
const MOST_ANCESTORS: usize = 16;

/// The innermost Luau function on the stack. The heap must be unlimited, so that nothing raises.
pub(super) struct Variables<'a> {
    frame: Frame<'a>,
    level: Option<c_int>,
}

impl<'a> Variables<'a> {
    pub(super) fn of(frame: Frame<'a>) -> Self {
        let level = frame.callers().position(|caller| caller.file.is_some());
        Self { frame, level: level.map(|level| level as c_int) }
    }

    /// Pushes the local or upvalue of this name, or else the function's globals. Gives `None` in
    /// the first case, and in the second the names of the variables that there are.
    fn push_variable(&self, level: c_int, wanted: &str) -> Option<Vec<String>> {
        let state = self.frame.state;
        let mut info = MaybeUninit::<lua_Debug>::zeroed();
        // SAFETY: `level` is a Luau function on the stack. Each getter pushes a value exactly when
        // it returns a name, and that value is moved or popped at once.
        unsafe {
            lua_getinfo(state, level, c"f".as_ptr(), info.as_mut_ptr());
            let function = self.frame.top();
            lua_getfenv(state, function);
            let named = |name: *const c_char| (!name.is_null()).then(|| CStr::from_ptr(name));
            let upvalues = (1..).map_while(|n| named(lua_getupvalue(state, function, n)));
            let locals = (1..).map_while(|n| named(lua_getlocal(state, level, n)));
            let mut others = Some(Vec::new());
            // A later variable hides an earlier one of the same name.
            for name in upvalues.chain(locals) {
                if name.to_bytes() == wanted.as_bytes() {
                    lua_replace(state, function + 1);
                    others = None;
                } else {
                    lua_pop(state, 1);
                    others.iter_mut().for_each(|names| names.push(name.to_string_lossy().into()));
                }
            }
            others
        }
    }

    /// Pushes a field of the value on top, or says why the search ends here.
    fn push_field(&self, key: &str) -> Result<(), Found> {
        let owner = self.frame.last();
        self.frame.reserve(LUA_MINSTACK + 2 * MOST_ANCESTORS as c_int).or(Err(Found::Unknown))?;
        match (owner.kind(), owner.as_object()) {
            (_, Some(object)) => self.push_member(object, key),
            (LUA_TTABLE, _) => self.push_entry(key),
            (LUA_TUSERDATA | LUA_TSTRING, _) if owner.as_vector().is_none() => Err(Found::Unknown),
            _ => Err(Found::Innocent),
        }
    }

    fn push_member(&self, object: Held<'_>, key: &str) -> Result<(), Found> {
        let Some(member) = object.class.members().find(|member| member.name == key) else {
            let neighbours = object.class.members().map(|member| member.name.clone()).collect();
            return Err(Found::Nil { neighbours });
        };
        let get = member.get.as_ref().filter(|_| object.is_alive).ok_or(Found::Innocent)?;
        get(self.frame, object.id, 0).map(drop).or(Err(Found::Innocent))
    }

    fn push_entry(&self, key: &str) -> Result<(), Found> {
        let (frame, mut neighbours) = (self.frame, Vec::new());
        for _ in 0..MOST_ANCESTORS {
            let table = frame.top();
            frame.push_bytes(key.as_bytes());
            // SAFETY: `table` is a table, with the key above it, and `push_field` made room.
            unsafe {
                if lua_rawget(frame.state, table) != LUA_TNIL {
                    return Ok(());
                }
                self.add_keys(table, &mut neighbours);
                if luaL_getmetafield_(frame.state, table, c"__index".as_ptr()) == 0 {
                    return Err(Found::Nil { neighbours });
                }
            }
            if frame.last().kind() != LUA_TTABLE {
                break;
            }
        }
        Err(Found::Unknown)
    }

    /// # Safety
    ///
    /// `table` must be the index of a table.
    unsafe fn add_keys(&self, table: c_int, names: &mut Vec<String>) {
        let (frame, mut cursor) = (self.frame, 0);
        for _ in 0..MOST_NEIGHBOURS {
            // SAFETY: the caller vouches for the table. The key is copied before it is popped.
            unsafe {
                cursor = lua_rawiter(frame.state, table, cursor);
                if cursor < 0 {
                    return;
                }
                names.extend(frame.value(frame.top() - 1).read::<String>());
                lua_pop(frame.state, 2);
            }
        }
    }

    fn search(&self, level: c_int, path: &[&str]) -> Found {
        let Some(root) = path.first() else { return Found::Unknown };
        let variables = self.push_variable(level, root);
        let fields = if variables.is_some() { path } else { &path[1..] };
        for (index, key) in fields.iter().enumerate() {
            match self.push_field(key) {
                Ok(()) => {}
                Err(Found::Nil { .. }) if index + 1 < fields.len() => return Found::Innocent,
                Err(Found::Nil { mut neighbours }) => {
                    neighbours.extend(variables.filter(|_| index == 0).unwrap_or_default());
                    return Found::Nil { neighbours };
                }
                Err(found) => return found,
            }
        }
        // A variable or field that exists and holds nil is not misspelt.
        if self.frame.last().is_nil() {
            Found::Nil { neighbours: Vec::new() }
        } else {
            Found::Innocent
        }
    }
}

impl Scope for Variables<'_> {
    fn look_up(&self, path: &[&str]) -> Found {
        let top = self.frame.top();
        let found = self.level.map_or(Found::Unknown, |level| self.search(level, path));
        // SAFETY: this drops only what the search pushed.
        unsafe { lua_settop(self.frame.state, top) };
        found
    }
}
