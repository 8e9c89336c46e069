//! Loads scripts, gives each copy its own globals, and serves `require`.

use std::ffi::CString;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::report::{UNLIMITED, set_heap_limit};
use super::sys::*;
use super::{Frame, Vm};
use crate::bytecode::Compiled;
use crate::compiler::{compile_with, compiler};
use crate::component_writes::ComponentWrites;
use crate::shared::Shared;
use crate::{Code, Fault, FaultKind, Location, ScriptError, ScriptResult, source};

pub(super) type Files = Shared<FxHashMap<String, File>>;

/// What is known of a script or module that has been loaded.
#[derive(Clone, Default)]
pub(super) struct File {
    pub(super) source: Option<Rc<str>>,
    writes: ComponentWrites,
}

type Compile = fn(&Vm, &str, &mut File, &[u8]) -> Result<Compiled, Box<Fault>>;

/// A player of bytecode can be cut without all that reads source.
static FLOPTLE_PART_SOURCE: Option<Compile> = Some(|vm, name, file, bytes| {
    let earlier = file.source.take();
    let text = file.source.insert(source::decode(name, bytes)?.into());
    if earlier.is_some_and(|earlier| earlier != *text) {
        vm.faults.borrow_mut().forget(name);
    }
    let coverage = vm.tools.covers.get().into();
    compile_with(name, text, compiler(vm.vectors).set_coverage_level(coverage))
});

impl Vm {
    /// Records a file and gives its bytecode.
    fn prepare(&self, name: &str, code: Code) -> Result<Vec<u8>, Box<Fault>> {
        self.stopped.borrow_mut().remove(name);
        let mut files = self.files.borrow_mut();
        let file = files.entry(name.to_owned()).or_default();
        let Compiled { bytecode, writes } = match (code, std::hint::black_box(&FLOPTLE_PART_SOURCE))
        {
            (Code::Source(bytes), Some(compile)) => compile(self, name, file, &bytes)?,
            (Code::Source(bytes) | Code::Bytecode(bytes), _) => {
                file.source = None;
                Compiled::from_bytes(&bytes, self.vectors)
                    .map_err(|refusal| load_fault(name, refusal.to_string()))?
            }
        };
        self.mark(&writes);
        // Instances of an earlier version of the file may still be running.
        file.writes.merge(writes);
        Ok(bytecode)
    }

    /// Brings every class into line with the files that are loaded.
    pub(super) fn mark_component_writes(&self) {
        for member in self.classes.borrow().iter().flat_map(|class| class.members()) {
            member.has_component_writes.set(false);
        }
        self.files.borrow().values().for_each(|file| self.mark(&file.writes));
    }

    /// Tells each field whether reading it is worth a look at the line.
    fn mark(&self, writes: &ComponentWrites) {
        for member in self.classes.borrow().iter().flat_map(|class| class.members()) {
            member.has_component_writes.update(|was| was || writes.mentions(&member.name));
        }
    }
}

pub(super) fn load_fault(file: &str, message: String) -> Box<Fault> {
    Box::new(Fault::new(FaultKind::Load, Location { file: file.to_owned(), line: 0 }, message))
}

impl Frame<'_> {
    /// If the running line reads `field` to assign to a component, the file and line that assign.
    pub(super) fn component_write(self, field: &str) -> Option<(*const u8, u32)> {
        let (file, line) = self.line()?;
        Some((file.as_ptr(), self.vm.files.borrow().get(file)?.writes.written_on(line, field)?))
    }

    /// Pushes a file's top level as a function, to be copied by [`Self::push_instance`].
    pub(super) fn push_chunk(self, file: &str, code: Code) -> Result<(), Box<Fault>> {
        let bytecode = self.vm.prepare(file, code)?;
        let name = CString::new(format!("={file}"))
            .map_err(|_| load_fault(file, "a script's name cannot hold a zero byte".into()))?;
        let limit = set_heap_limit(self.lua(), UNLIMITED);
        // Luau resolves `a.b.c` once, as it loads, in the thread's globals. With only constants
        // there, everything else is looked up at each use and cannot go stale.
        // SAFETY: the bytecode is the compiler's own, or has passed its checksum. With the heap
        // unlimited nothing raises, so the real globals are always put back.
        let status = unsafe {
            lua_pushvalue(self.state, LUA_GLOBALSINDEX);
            self.push_constants();
            lua_replace(self.state, LUA_GLOBALSINDEX);
            let start = bytecode.as_ptr().cast();
            let status = luau_load(self.state, name.as_ptr(), start, bytecode.len(), 0);
            lua_insert(self.state, -2);
            lua_replace(self.state, LUA_GLOBALSINDEX);
            status
        };
        if let Some(on_load) = self.vm.tools.on_load.get().filter(|_| status == LUA_OK) {
            on_load(self, file);
        }
        set_heap_limit(self.lua(), limit);
        if status == LUA_OK {
            return Ok(());
        }
        Err(load_fault(file, self.last().read().unwrap_or_default()))
    }

    /// Pushes the constants, less any that the engine has since replaced among the globals.
    fn push_constants(self) {
        self.push_anchor(&self.vm.anchors().constants);
        let (constants, mut cursor) = (self.top(), 0);
        // SAFETY: both are tables, and an entry may be cleared while its table is walked.
        unsafe {
            loop {
                cursor = lua_rawiter(self.state, constants, cursor);
                if cursor < 0 {
                    return;
                }
                lua_pushvalue(self.state, -2);
                lua_rawget(self.state, LUA_GLOBALSINDEX);
                if lua_rawequal(self.state, -1, -2) == 0 {
                    lua_pushvalue(self.state, -3);
                    lua_pushnil(self.state);
                    lua_rawset(self.state, constants);
                }
                lua_settop(self.state, constants);
            }
        }
    }

    /// Pushes new globals, and above them a copy of the chunk on top that uses them. The copy
    /// shares the chunk's code.
    ///
    /// # Safety
    ///
    /// The top of the stack must be a function from [`Self::push_chunk`].
    pub(super) unsafe fn push_instance(self) {
        // SAFETY: the caller vouches for the chunk, and the anchor is a table.
        unsafe {
            lua_createtable(self.state, 0, 0);
            self.push_anchor(&self.vm.anchors().globals_metatable);
            lua_setmetatable(self.state, -2);
            // This lets the script use what it resolved as it loaded, and Luau's fast calls.
            lua_setsafeenv(self.state, -1, 1);
            lua_clonefunction(self.state, -2);
            lua_pushvalue(self.state, -2);
            lua_setfenv(self.state, -2);
        }
    }

    /// Refuses to load a module that is already being loaded, further out on the call stack.
    fn refuse_cycle(self, file: &str) -> ScriptResult<()> {
        // A module's top level is the function that a `require` called.
        let callers: Vec<_> = self.callers().collect();
        let loading = callers.windows(2).rev().filter_map(|pair| {
            pair[0].file.filter(|_| pair[1].file.is_none() && pair[1].name == b"require")
        });
        let cycle: Vec<_> = loading.skip_while(|loading| *loading != file).collect();
        match cycle.as_slice() {
            [] => Ok(()),
            _ => Err(ScriptError::new(format_args!(
                "these modules require each other in a cycle: {} -> {file}; move what they share \
                 into another module",
                cycle.join(" -> ")
            ))),
        }
    }

    /// Pushes the name of the file that `require` was asked for.
    fn push_module_name(self) -> ScriptResult<()> {
        // A place among the files, such as Roblox's `script.Parent`, is asked for by its text.
        if self.value(1).is_table() && !self.shows_address(1) {
            self.make_text(1);
        }
        let request: &str = self.value(1).read()?;
        let (modules, from) = (self.module_source()?, self.line().map_or("", |(file, _)| file));
        let file = self.vm.with_world(|world| modules.resolve(world, from, request))?;
        self.push_bytes(file.as_bytes());
        Ok(())
    }

    fn read_module(self, file: &str) -> ScriptResult<Code> {
        self.refuse_cycle(file)?;
        let modules = self.module_source()?;
        self.vm.with_world(|world| modules.read(world, file))
    }

    fn module_source(self) -> ScriptResult<Rc<dyn crate::modules::AnyModules>> {
        let modules = self.vm.modules.borrow().clone();
        modules.ok_or_else(|| ScriptError::new("this host has no modules"))
    }
}

pub(super) unsafe extern "C-unwind" fn require(state: *mut lua_State) -> c_int {
    const FILE: c_int = 2;
    const CACHE: c_int = 3;

    // SAFETY: Luau is calling this function. The stack holds the request, the file's name and the
    // cache, which is a table, and then whatever the step in hand has pushed.
    unsafe {
        let frame = Frame::of(state);
        lua_settop(state, 1);
        frame.or_raise("require", frame.push_module_name());
        frame.push_anchor(&frame.vm.anchors().modules);
        lua_pushvalue(state, FILE);
        if lua_rawget(state, CACHE) != LUA_TNIL {
            return 1;
        }

        let file: &str = frame.or_raise("require", frame.value(FILE).read());
        let code = frame.or_raise("require", frame.read_module(file));
        if let Err(fault) = frame.push_chunk(file, code) {
            let Fault { line, message, .. } = *fault;
            frame.raise_text(format!("{file}:{line}: {}", { message }));
        }
        frame.push_instance();
        frame.push_anchor(&frame.vm.anchors().module_globals);
        lua_pushvalue(state, FILE);
        lua_pushvalue(state, -4);
        lua_rawset(state, -3);
        lua_pop(state, 1);
        // The disk and the compiler are none of the script's work.
        frame.vm.watch.excuse_delay();
        lua_call(state, 0, 1);
        if frame.last().is_nil() {
            lua_pushboolean(state, 1);
        }
        lua_pushvalue(state, FILE);
        lua_pushvalue(state, -2);
        lua_rawset(state, CACHE);
        1
    }
}
