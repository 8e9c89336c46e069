//! Puts a file's new functions in place of its old ones, and keeps its variables.
//!
//! Each closure of the file gets a successor, whose upvalues are the old one's by name. A variable of
//! the top level is one cell for all closures with the same globals, so a function may begin to use it.

use std::any::Any;
use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::vm::instances::Instances;
use crate::vm::sys::*;
use crate::vm::{Frame, Machine};
use crate::{Swap, Unswappable};

// `build/additions/lswap.cpp` describes these.
unsafe extern "C-unwind" {
    fn floptle_luau_renumber(
        state: *mut lua_State,
        source: *const c_char,
        successors: *const [i32; 2],
        count: c_int,
    );
    fn floptle_luau_push_closures(state: *mut lua_State, source: *const c_char, running: bool);
    fn floptle_luau_push_blank(
        state: *mut lua_State,
        chunk: c_int,
        number: c_int,
        globals: c_int,
    ) -> bool;
    fn floptle_luau_join(state: *mut lua_State, to: c_int, n: c_int, from: c_int, m: c_int);
    fn floptle_luau_replace(state: *mut lua_State, index: c_int);
}

// What lies at the bottom of the stack throughout.
const KEPT: c_int = 1;
const SUCCESSORS: c_int = 2;
const PATCH: c_int = 3;
const CHUNK: c_int = 4;

/// A place in the list at [`KEPT`].
type Slot = c_int;

struct Closure {
    slot: Slot,
    address: *const c_void,
    /// In the new version, or -1.
    number: c_int,
    name: String,
    upvalues: Vec<CString>,
}

/// An instance or a module.
struct Copy {
    globals: Slot,
    address: *const c_void,
    is_module: bool,
    /// For each variable of the top level, a closure that has it, and as which upvalue.
    holders: FxHashMap<CString, (Slot, c_int)>,
    /// What the patch gave.
    values: Slot,
}

type ByGlobals = FxHashMap<*const c_void, Vec<Closure>>;

struct Swapping<'a> {
    frame: Frame<'a>,
    swap: &'a Swap,
    source: CString,
}

impl Machine {
    pub(crate) fn swap(&mut self, world: &mut dyn Any, swap: &Swap) -> Result<(), Unswappable> {
        if self.instances.has_stopped(&swap.file) || self.vm.stopped.borrow().contains(&swap.file) {
            return Err(Unswappable("a limit has stopped it".into()));
        }
        let source = CString::new(format!("={}", swap.file)).unwrap_or_default();
        let mut result = Err("its top level failed".into());
        let outcome = self.vm.protect(&self.lua, world, &mut |frame| {
            // SAFETY: the stack of a protected call starts empty.
            result = unsafe {
                Swapping { frame, swap, source: source.clone() }.run(&mut self.instances)
            };
        });
        self.settle(outcome, None);
        result.map_err(Unswappable)
    }
}

/// Each method may raise, and needs the four values at the bottom of the stack.
impl Swapping<'_> {
    unsafe fn run(&self, instances: &mut Instances) -> Result<(), String> {
        let (Self { frame, swap, source }, state) = (self, self.frame.state);
        let load = |code: &crate::Code| {
            frame.push_chunk(&swap.file, code.clone()).map_err(|it| it.message)
        };
        // SAFETY: the stack is empty, and is given its four values before any method is called.
        unsafe {
            let count = swap.successors.len() as c_int;
            floptle_luau_renumber(state, source.as_ptr(), swap.successors.as_ptr(), count);
            (0..2).for_each(|_| lua_newtable(state));
            load(&swap.patch).and_then(|()| load(&swap.code))?;

            let (mut copies, running) = (self.copies(instances), self.closures(true));
            let running = copies.iter().flat_map(|copy| running.get(&copy.address)).flatten();
            for Closure { number, name, .. } in running {
                if self.function(*number).is_none_or(|function| function.starts_with('*')) {
                    let name =
                        if name.is_empty() { "a function".into() } else { format!("`{name}`") };
                    return Err(format!("{name} has changed while a call of it is waiting"));
                }
            }
            let old = self.closures(false);
            for copy in &mut copies {
                self.run_patch(copy, old.get(&copy.address).map_or(&[], Vec::as_slice))?;
            }
            let old: FxHashSet<_> = old.values().flatten().map(|closure| closure.address).collect();
            let all = self.closures(false);
            for copy in &mut copies {
                for closure in all.get(&copy.address).into_iter().flatten() {
                    self.rebind(copy, closure, old.contains(&closure.address))?;
                    lua_settop(state, CHUNK);
                }
            }
            floptle_luau_replace(state, SUCCESSORS);
        }
        instances.replace_chunks(*frame, &swap.file);
        Ok(())
    }

    fn function(&self, number: c_int) -> Option<&str> {
        self.swap.functions.get(usize::try_from(number).ok()?).map(String::as_str)
    }

    fn is_of_top_level(&self, function: c_int, upvalue: &CStr) -> bool {
        let has = |list: &str| list.split(' ').any(|name| name.as_bytes() == upvalue.to_bytes());
        has(&self.swap.variables) && self.function(function).is_some_and(|hidden| !has(hidden))
    }

    /// Pops a value into the list.
    unsafe fn keep(&self) -> Slot {
        // SAFETY: the list is a table, and a value is on top.
        unsafe {
            let slot = lua_objlen(self.frame.state, KEPT) as Slot + 1;
            lua_rawseti_(self.frame.state, KEPT, slot);
            slot
        }
    }

    /// Pushes a value of the list, and gives its index.
    unsafe fn push(&self, slot: Slot) -> c_int {
        // SAFETY: the list is a table.
        unsafe { lua_rawgeti_(self.frame.state, KEPT, slot) };
        self.frame.top()
    }

    unsafe fn copies(&self, instances: &Instances) -> Vec<Copy> {
        let (frame, mut copies) = (self.frame, Vec::new());
        // SAFETY: each reference is to a table, as the anchor is.
        unsafe {
            let mut add = |is_module| {
                let address = lua_topointer(frame.state, -1);
                let (globals, holders) = (self.keep(), FxHashMap::default());
                copies.push(Copy { globals, address, is_module, holders, values: 0 });
            };
            for globals in instances.globals_of(&self.swap.file) {
                frame.push_reference(globals);
                add(false);
            }
            frame.push_anchor(&frame.vm.anchors().module_globals);
            frame.push_bytes(self.swap.file.as_bytes());
            if lua_rawget(frame.state, -2) == LUA_TTABLE {
                add(true);
            }
            lua_settop(frame.state, CHUNK);
        }
        copies
    }

    /// The names of the upvalues of the closure at `index`.
    unsafe fn upvalues(&self, index: c_int) -> Vec<CString> {
        // SAFETY: Luau pushes a value exactly when it gives a name.
        let name = |number| unsafe {
            let name = lua_getupvalue(self.frame.state, index, number);
            (!name.is_null()).then(|| {
                lua_pop(self.frame.state, 1);
                CStr::from_ptr(name).to_owned()
            })
        };
        (1..).map_while(name).collect()
    }

    unsafe fn closures(&self, are_running: bool) -> ByGlobals {
        let (state, mut closures) = (self.frame.state, ByGlobals::default());
        // SAFETY: the new list holds Luau functions, and zeroes are a valid `lua_Debug`.
        unsafe {
            floptle_luau_push_closures(state, self.source.as_ptr(), are_running);
            for at in 1..=lua_objlen(state, CHUNK + 1) as c_int {
                let mut info = MaybeUninit::<lua_Debug>::zeroed();
                lua_rawgeti_(state, CHUNK + 1, at);
                lua_getinfo(state, -1, c"p".as_ptr(), info.as_mut_ptr());
                let name = self.frame.caller(-1).map(|it| String::from_utf8_lossy(it.name).into());
                lua_getfenv(state, -1);
                let (address, globals) = (lua_topointer(state, -2), lua_topointer(state, -1));
                lua_pop(state, 1);
                closures.entry(globals).or_default().push(Closure {
                    address,
                    number: info.assume_init_ref().bytecodeid,
                    name: name.unwrap_or_default(),
                    upvalues: self.upvalues(CHUNK + 2),
                    slot: self.keep(),
                });
            }
            lua_settop(state, CHUNK);
        }
        closures
    }

    /// Runs what has changed at the top level, and writes its variables back.
    unsafe fn run_patch(&self, copy: &mut Copy, closures: &[Closure]) -> Result<(), String> {
        let (frame, state) = (self.frame, self.frame.state);
        for closure in closures {
            let shared = (1..).zip(&closure.upvalues);
            for (number, name) in shared.filter(|it| self.is_of_top_level(closure.number, it.1)) {
                copy.holders.entry(name.clone()).or_insert((closure.slot, number));
            }
        }
        // SAFETY: above the four values lie a copy of the patch and its table of variables, and then
        // its result. Each holder has the upvalue that it is asked for.
        unsafe {
            lua_clonefunction(state, PATCH);
            self.push(copy.globals);
            lua_setfenv(state, -2);
            lua_newtable(state);
            let give = |name: &[u8]| {
                frame.push_bytes(name);
                lua_newtable(state);
                lua_pushvalue(state, -3);
                lua_rawseti_(state, -2, 1);
                lua_rawset(state, CHUNK + 2);
                lua_settop(state, CHUNK + 2);
            };
            for (name, &(holder, number)) in &copy.holders {
                lua_getupvalue(state, self.push(holder), number);
                give(name.to_bytes());
            }
            if copy.is_module {
                frame.push_anchor(&frame.vm.anchors().modules);
                frame.push_bytes(self.swap.file.as_bytes());
                lua_rawget(state, -2);
                give(self.swap.returned.as_bytes());
            }
            lua_call(state, 1, 1);
            if !frame.last().is_table() {
                return Err(frame.last().read().unwrap_or_default());
            }
            copy.values = self.keep();
            for (name, &(holder, number)) in &copy.holders {
                let holder = self.push(holder);
                if self.push_value(copy, name) {
                    lua_setupvalue(state, holder, number);
                }
                lua_settop(state, CHUNK);
            }
        }
        Ok(())
    }

    /// Pushes a few values, of which the last is what the patch left in a variable, if it knew that.
    unsafe fn push_value(&self, copy: &Copy, name: &CStr) -> bool {
        // SAFETY: the patch gave a table, of tables.
        unsafe {
            let values = self.push(copy.values);
            let is_known = lua_rawgetfield(self.frame.state, values, name.as_ptr()) == LUA_TTABLE;
            is_known.then(|| lua_rawgeti_(self.frame.state, -1, 1)).is_some()
        }
    }

    /// Gives an old closure its successor, or one that the patch made the variables that were kept.
    unsafe fn rebind(
        &self,
        copy: &mut Copy,
        closure: &Closure,
        is_old: bool,
    ) -> Result<(), String> {
        let state = self.frame.state;
        // SAFETY: each index is that of a Luau function or of globals as it is used, and each number
        // that of one of the function's upvalues.
        unsafe {
            let (own, globals) = (self.push(closure.slot), self.push(copy.globals));
            let is_top_level = closure.number + 1 == self.swap.functions.len() as c_int;
            let mut targets = vec![(own, closure.upvalues.clone())];
            if closure.number < 0 || is_top_level {
                return Ok(());
            } else if is_old && floptle_luau_push_blank(state, CHUNK, closure.number, globals) {
                targets.push((globals + 1, self.upvalues(globals + 1)));
                lua_pushvalue(state, own);
                lua_pushvalue(state, globals + 1);
                lua_rawset(state, SUCCESSORS);
            }
            let top = self.frame.top();
            for (target, upvalues) in targets {
                for (number, name) in (1..).zip(upvalues) {
                    let lost =
                        || format!("the value of `{}` has not been kept", name.to_string_lossy());
                    if !self.is_of_top_level(closure.number, &name) {
                        let old = closure.upvalues.iter().position(|old| *old == name);
                        floptle_luau_join(
                            state,
                            target,
                            number,
                            own,
                            old.ok_or_else(lost)? as c_int + 1,
                        );
                    } else if let Some(&(holder, held_as)) = copy.holders.get(&name) {
                        floptle_luau_join(state, target, number, self.push(holder), held_as);
                    } else if self.push_value(copy, &name) {
                        lua_setupvalue(state, target, number);
                        // Makes it a variable, which the function may assign to.
                        floptle_luau_join(state, target, number, target, number);
                        lua_pushvalue(state, target);
                        copy.holders.insert(name, (self.keep(), number));
                    } else {
                        return Err(lost());
                    }
                    lua_settop(state, top);
                }
            }
        }
        Ok(())
    }
}
