//! Decides what the globals hold before the engine adds to them.

use std::ffi::CStr;

use mlua::{Table, Value};

use super::environments::{get_environment, info, set_environment};
use super::sys::*;
use super::vector_library;
use super::{Anchors, Frame, Machine, loader, luau, math, pcall, report, text, vector};

/// The globals of Luau and mlua that stay. Listing what goes would let the next version's in.
const KEPT: &[&str] = &[
    "_VERSION",
    "assert",
    "bit32",
    "buffer",
    "coroutine",
    "debug",
    "error",
    "getmetatable",
    "ipairs",
    "math",
    "newproxy",
    "next",
    "pairs",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "select",
    "setmetatable",
    "string",
    "table",
    "tonumber",
    "type",
    "typeof",
    "unpack",
    "utf8",
    "vector",
];

type Named = (&'static CStr, lua_CFunction);

pub(super) fn install(machine: &Machine) -> mlua::Result<()> {
    let (lua, globals) = (&machine.lua, machine.lua.globals());
    for (name, _) in entries(&globals)? {
        if !KEPT.contains(&name.as_str()) {
            globals.raw_remove(name)?;
        }
    }
    globals.set("os", lua.create_table()?)?;

    let replaced = machine.set_up(|frame| {
        frame.set_functions(None, &[(c"print", text::print), (c"tostring", text::to_string)]);
        frame.set_functions(None, &[(c"require", loader::require), (c"vec3", vector::construct)]);
        frame.set_functions(None, &[(c"warn", text::warn), (c"getfenv", get_environment)]);
        frame.set_functions(None, &[(c"setfenv", set_environment)]);
        frame.wrap_function(c"debug", (c"info", info));
        vector_library::install(frame);
        frame.set_functions(Some(c"os"), &[(c"clock", clock)]);
        frame.set_functions(Some(c"math"), math::REPLACEMENTS);
        frame.wrap_function(c"math", (c"noise", math::noise));
        frame.wrap_function(c"string", (c"format", text::format));
        pcall::install(frame);
        vector::install(frame);
        Ok(())
    });
    replaced.map_err(mlua::Error::runtime)?;

    let constants = lua.create_table()?;
    for (name, value) in entries(&globals)? {
        value.as_table().inspect(|library| library.set_readonly(true));
        constants.set(name, value)?;
    }
    constants.set_safeenv(true);
    lua.type_metatable::<mlua::LuaString>().inspect(|strings| strings.set_readonly(true));

    let anchors = anchors(machine, constants)?;
    // One table that all scripts can write, through which the rest can be read.
    let shared = lua.create_table()?;
    shared.set_metatable(Some(lua.registry_value(&anchors.globals_metatable)?))?;
    globals.set("_G", shared)?;
    let anchors = machine.vm.anchors.get_or_init(|| anchors);
    let held = machine.set_up(|frame| {
        frame.push_anchor(&anchors.numbers);
        // SAFETY: the anchor is a table, which the registry keeps for as long as the state lives.
        unsafe { luau::hold_weak_tables(frame.state, -1) };
        Ok(())
    });
    held.map_err(mlua::Error::runtime)
}

fn entries(table: &Table) -> mlua::Result<Vec<(String, Value)>> {
    table.pairs().collect()
}

fn anchors(machine: &Machine, constants: Table) -> mlua::Result<Anchors> {
    let lua = &machine.lua;
    let table = || lua.create_registry_value(lua.create_table()?);
    let to_globals = || {
        let metatable = lua.create_table_from([("__index", lua.globals())])?;
        metatable.set("__metatable", "globals")?;
        lua.create_registry_value(metatable)
    };
    let trampoline = machine.set_up(|frame| {
        frame.push_trampoline();
        frame.last().read::<mlua::Function>()
    });
    let numbers = lua.create_table()?;
    numbers.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    let notes = lua.create_table()?;
    notes.set_metatable(numbers.metatable())?;
    // SAFETY: each of these functions says who may call it, and only they can reach the registry.
    let function =
        |function| lua.create_registry_value(unsafe { lua.create_c_function(function) }?);
    Ok(Anchors {
        constants: lua.create_registry_value(constants)?,
        globals_metatable: to_globals()?,
        ended_metatable: to_globals()?,
        modules: table()?,
        module_globals: table()?,
        kinds: table()?,
        numbers: lua.create_registry_value(numbers)?,
        notes: lua.create_registry_value(notes)?,
        report: function(report::report)?,
        notice: function(pcall::notice)?,
        trampoline: lua.create_registry_value(trampoline.map_err(mlua::Error::runtime)?)?,
    })
}

impl Frame<'_> {
    /// Stores C functions in a global library, or among the globals.
    fn set_functions(self, library: Option<&CStr>, functions: &[Named]) {
        // SAFETY: the library is one of Luau's own tables, and is on top while it is filled.
        unsafe {
            match library {
                Some(name) => _ = lua_getglobal(self.state, name.as_ptr()),
                None => lua_pushvalue(self.state, LUA_GLOBALSINDEX),
            }
            self.fill(functions);
            lua_pop(self.state, 1);
        }
    }

    /// Replaces a function of a library with one that has the original as its upvalue.
    pub(super) fn wrap_function(self, library: &CStr, (name, wrapper): Named) {
        // SAFETY: the library is one of Luau's own tables, not yet frozen, and the name is static.
        unsafe {
            lua_getglobal(self.state, library.as_ptr());
            lua_getfield(self.state, -1, name.as_ptr());
            lua_pushcclosurek(self.state, wrapper, name.as_ptr(), 1, None);
            lua_setfield(self.state, -2, name.as_ptr());
            lua_pop(self.state, 1);
        }
    }

    /// Pushes a metatable that scripts can neither see nor change.
    pub(super) fn push_metatable(self, type_name: &str, metamethods: &[Named]) {
        // SAFETY: the new table is below each value as that is stored.
        unsafe {
            lua_newtable(self.state);
            self.fill(metamethods);
            for key in [c"__type", c"__metatable"] {
                self.push_bytes(type_name.as_bytes());
                lua_setfield(self.state, -2, key.as_ptr());
            }
            lua_setreadonly(self.state, -1, 1);
        }
    }

    /// # Safety
    ///
    /// A table must be on top.
    unsafe fn fill(self, functions: &[Named]) {
        for (name, function) in functions {
            // SAFETY: the caller vouches for the table, and the name that Luau keeps is static.
            unsafe {
                lua_pushcclosurek(self.state, *function, name.as_ptr(), 0, None);
                lua_setfield(self.state, -2, name.as_ptr());
            }
        }
    }
}

unsafe extern "C-unwind" fn clock(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function.
    let frame = unsafe { Frame::of(state) };
    frame.push_number(frame.vm.clock.get());
    1
}
