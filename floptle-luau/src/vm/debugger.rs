//! Shows a debugger each line before it runs, and lets it look at variables there.
//!
//! Every line has one of Luau's breakpoints, so nothing in the heap changes when a person sets one,
//! and a count of lines names the same moment after a snapshot is restored.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::report::{UNLIMITED, set_heap_limit};
use super::sys::*;
use super::{Frame, Machine, luau};
use crate::compiler::compiler;
use crate::{Location, StackFrame};

/// A table's preview has this many entries, and it lists this many.
const PREVIEWED: usize = 8;
const MOST_LISTED: usize = 1_000;

/// What [`Host::attach`](crate::Host::attach) takes. Scripts stand still until a method returns.
pub trait Debugger {
    /// A line is about to run.
    fn on_line(&mut self, paused: &Paused<'_>);

    /// An error has been raised that no script catches.
    fn on_error(&mut self, paused: &Paused<'_>, message: &str) {
        _ = (paused, message);
    }

    /// A [thread](Paused::thread) has yielded.
    fn on_yield(&mut self, thread: usize) {
        _ = thread;
    }

    /// A file has been loaded, in which these lines have code.
    fn on_load(&mut self, file: &str, lines: &[u32]) {
        _ = (file, lines);
    }
}

/// A [`Debugger`], with all the code that serves it.
pub(super) trait Attached {
    fn on_line(&mut self, frame: Frame<'_>);
    /// `running` is where code can run, which a thread that has failed cannot.
    fn on_error(&mut self, failed: Frame<'_>, running: Frame<'_>, message: &str);
    fn on_yield(&mut self, frame: Frame<'_>);
    fn on_load(&mut self, frame: Frame<'_>, file: &str);
}

struct Attachment {
    debugger: Box<dyn Debugger>,
    expressions: Expressions,
}

/// Bytecode by its text, since a condition is tried again and again.
type Expressions = RefCell<FxHashMap<String, Result<Rc<[u8]>, String>>>;

/// Scripts, stopped. A level counts the calls of [`Self::stack`] from 0.
pub struct Paused<'a> {
    stopped: Frame<'a>,
    running: Frame<'a>,
    expressions: &'a Expressions,
    /// References to the values that have been given handles.
    held: RefCell<Vec<c_int>>,
}

impl std::fmt::Debug for Paused<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Paused").field("place", &self.place()).finish_non_exhaustive()
    }
}

/// A variable, a field or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// What it is called.
    pub name: String,
    /// Its value, in short.
    pub value: String,
    /// What `typeof` says of it.
    pub type_name: String,
    /// Whether a condition would take it as true.
    pub is_truthy: bool,
    /// For [`Paused::members`], if it has any. It holds until scripts go on.
    pub handle: Option<u32>,
}

impl Machine {
    pub(crate) fn attach(&self, debugger: Box<dyn Debugger>) {
        let attachment = Attachment { debugger, expressions: Expressions::default() };
        self.vm.tools.debugger.set(Some(Box::new(attachment)));
        self.vm.tools.on_load.set(Some(super::coverage::on_load));
        // SAFETY: the callbacks live as long as the state.
        unsafe { (*self.vm.callbacks).debugbreak = Some(on_break) };
    }
}

unsafe extern "C-unwind" fn on_break(state: *mut lua_State, _: *mut lua_Debug) {
    // SAFETY: Luau is calling this hook, and has made room on the stack.
    unsafe { Frame::of(state) }.tell_debugger(|debugger, frame| debugger.on_line(frame));
}

impl Frame<'_> {
    /// The debugger hears nothing of the code that it runs itself.
    #[inline]
    pub(super) fn tell_debugger(self, tell: impl FnOnce(&mut dyn Attached, Self)) {
        if let Some(mut debugger) = self.vm.tools.debugger.take() {
            _ = self.vm.catching_panics(|| {
                tell(&mut *debugger, self);
                Ok(())
            });
            self.vm.tools.debugger.set(Some(debugger));
        }
    }
}

impl Attached for Attachment {
    fn on_line(&mut self, frame: Frame<'_>) {
        // With no world lent, this is the engine's own use of the state.
        if frame.vm.world.get().is_some() {
            self.debugger.on_line(&Paused::new(frame, frame, &self.expressions));
        }
    }

    fn on_error(&mut self, failed: Frame<'_>, running: Frame<'_>, message: &str) {
        self.debugger.on_error(&Paused::new(failed, running, &self.expressions), message);
    }

    fn on_yield(&mut self, frame: Frame<'_>) {
        self.debugger.on_yield(frame.state.addr());
    }

    fn on_load(&mut self, frame: Frame<'_>, file: &str) {
        // SAFETY: the file's top level is on top, and the heap is not limited. Luau gives the first
        // line with code from the one that it is asked for, or -1.
        let set = |line: u32| unsafe { lua_breakpoint(frame.state, -1, line as c_int + 1, 1) };
        let lines = std::iter::successors(Some(0), |&line| u32::try_from(set(line)).ok());
        self.debugger.on_load(file, &lines.skip(1).collect::<Vec<_>>());
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        for reference in self.held.take() {
            // SAFETY: each is this pause's own, and is not used again.
            unsafe { luau::unreference(self.running.state, reference) };
        }
    }
}

impl<'a> Paused<'a> {
    fn new(stopped: Frame<'a>, running: Frame<'a>, expressions: &'a Expressions) -> Self {
        Self { stopped, running, expressions, held: RefCell::default() }
    }

    /// The file and the line.
    pub fn place(&self) -> (&str, u32) {
        self.stopped.line().unwrap_or_default()
    }

    /// How many coroutines and then calls deep it is. A step into a call makes it greater.
    pub fn depth(&self) -> (u32, u32) {
        (self.stopped.vm.watch.coroutines.get(), self.stopped.depth() as u32)
    }

    /// A number for the coroutine, which no other has while it lives.
    pub fn thread(&self) -> usize {
        self.stopped.state.addr()
    }

    /// A number that changes with each callback that the engine makes.
    pub fn callback(&self) -> u32 {
        self.stopped.vm.watch.calls.get()
    }

    /// Looks at the engine's state, if that is a `W`.
    pub fn with_world<W: Any, R>(&self, look: impl FnOnce(&mut W) -> R) -> Option<R> {
        self.stopped.vm.with_world(|world| Ok(world.downcast_mut().map(look))).ok()?
    }

    /// The calls in scripts that led here, from the innermost.
    pub fn stack(&self) -> Vec<StackFrame> {
        let frames = self.levels().filter_map(|level| self.stopped.caller(level));
        frames
            .map(|it| StackFrame {
                place: Location { file: it.file.unwrap_or_default().into(), line: it.line },
                function: String::from_utf8_lossy(it.name).into(),
            })
            .collect()
    }

    fn levels(&self) -> impl Iterator<Item = c_int> {
        let is_script = |file| self.stopped.vm.files.borrow().contains_key(file);
        let callers = (0..).zip(self.stopped.callers());
        callers.filter(move |(_, caller)| caller.file.is_some_and(is_script)).map(|it| it.0)
    }

    /// A call's parameters and locals.
    pub fn locals(&self, level: usize) -> Vec<Variable> {
        self.variables(level, false)
    }

    /// The locals of the functions round it that it uses.
    pub fn upvalues(&self, level: usize) -> Vec<Variable> {
        self.variables(level, true)
    }

    /// Its script's own globals.
    pub fn globals(&self, level: usize) -> Vec<Variable> {
        let level = self.levels().nth(level);
        let listed = self.protected(|frame| {
            self.push_function(frame, level?)?;
            // SAFETY: a function is on top.
            unsafe { lua_getfenv(frame.state, -1) };
            Some(self.list(frame))
        });
        listed.ok().flatten().unwrap_or_default()
    }

    /// The entries of a table, or the fields of an object.
    pub fn members(&self, handle: u32) -> Vec<Variable> {
        let reference = self.held.borrow().get(handle as usize).copied();
        let listed = self.protected(|frame| {
            frame.push_reference(reference?);
            Some(self.list(frame))
        });
        listed.ok().flatten().unwrap_or_default()
    }

    /// Works out an expression, or runs a statement, as if it stood in that call. Assigning to a
    /// local changes only a copy.
    ///
    /// # Errors
    ///
    /// The message of a syntax error, or of what it raised.
    pub fn evaluate(&self, level: usize, text: &str) -> Result<Variable, String> {
        let compile = || {
            let compiler = compiler(self.stopped.vm.vectors);
            let compiled = compiler.compile(format!("return {text}"));
            let compiled = compiled.or_else(|error| compiler.compile(text).or(Err(error)));
            compiled.map(Rc::from).map_err(|error| error.to_string())
        };
        let bytecode =
            self.expressions.borrow_mut().entry(text.into()).or_insert_with(compile).clone()?;
        let level = self.levels().nth(level).ok_or("no script is running there")?;
        let result = self.protected(|frame| {
            let state = frame.state;
            self.push_function(frame, level)?;
            // SAFETY: the stack is the function, a table of its variables, and that table's
            // metatable. The bytecode is the compiler's own.
            unsafe {
                lua_newtable(state);
                lua_newtable(state);
                for key in [c"__index", c"__newindex"] {
                    lua_getfenv(state, 1);
                    lua_setfield(state, 3, key.as_ptr());
                }
                for is_upvalue in [true, false] {
                    self.each_variable(frame, level, is_upvalue, &mut |name| {
                        lua_setfield(state, 2, name.as_ptr());
                    });
                }
                lua_setmetatable(state, 2);
                luau_load(state, c"=watch".as_ptr(), bytecode.as_ptr().cast(), bytecode.len(), 2);
                lua_call(state, 0, 1);
            }
            Some(self.describe(frame, text))
        });
        result?.ok_or_else(|| "no script is running there".into())
    }

    fn variables(&self, level: usize, are_upvalues: bool) -> Vec<Variable> {
        let level = self.levels().nth(level);
        let listed = self.protected(|frame| {
            self.push_function(frame, level?)?;
            let mut variables: Vec<Variable> = Vec::new();
            self.each_variable(frame, level?, are_upvalues, &mut |name| {
                let variable = self.describe(frame, &name.to_string_lossy());
                variables.retain(|hidden| hidden.name != variable.name);
                variables.push(variable);
            });
            Some(variables)
        });
        listed.ok().flatten().unwrap_or_default()
    }

    /// Where the stopped thread has a call, now that `frame` may have added its own.
    fn level_from(&self, frame: Frame<'_>, level: c_int) -> c_int {
        level + c_int::from(frame.state == self.stopped.state)
    }

    fn push_function(&self, frame: Frame<'_>, level: c_int) -> Option<()> {
        let (thread, mut info) = (self.stopped.state, MaybeUninit::<lua_Debug>::zeroed());
        self.stopped.reserve(2).ok()?;
        // SAFETY: the level has a function, and both threads have room for it.
        unsafe {
            lua_getinfo(thread, self.level_from(frame, level), c"f".as_ptr(), info.as_mut_ptr());
            lua_xmove(thread, frame.state, 1);
        }
        Some(())
    }

    /// Pushes each variable of the function at index 1 in turn, for `take` to pop.
    fn each_variable(
        &self,
        frame: Frame<'_>,
        level: c_int,
        are_upvalues: bool,
        take: &mut dyn FnMut(&CStr),
    ) {
        let level = self.level_from(frame, level);
        for number in 1.. {
            // SAFETY: each getter pushes a value exactly when it gives a name, and there is room.
            unsafe {
                let name = match are_upvalues {
                    true => lua_getupvalue(frame.state, 1, number),
                    false => lua_getlocal(self.stopped.state, level, number),
                };
                if name.is_null() {
                    return;
                } else if !are_upvalues {
                    lua_xmove(self.stopped.state, frame.state, 1);
                }
                take(CStr::from_ptr(name));
            }
        }
    }

    /// Pops a value.
    fn describe(&self, frame: Frame<'_>, name: &str) -> Variable {
        let value = frame.last();
        let has_members = value.is_table() || value.as_object().is_some_and(|it| it.is_alive);
        let lines = frame.readable(frame.top(), PREVIEWED);
        let variable = Variable {
            name: name.into(),
            value: lines.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace(", }", " }"),
            type_name: value.type_name(),
            is_truthy: !value.is_nil() && value.as_bool() != Some(false),
            handle: has_members.then(|| {
                // SAFETY: a frame may raise.
                let reference = unsafe { luau::reference(frame.state, -1) };
                self.held.borrow_mut().push(reference);
                self.held.borrow().len() as u32 - 1
            }),
        };
        // SAFETY: nothing refers to the value now.
        unsafe { lua_pop(frame.state, 1) };
        variable
    }

    /// The members of the value on top.
    fn list(&self, frame: Frame<'_>) -> Vec<Variable> {
        let (owner, mut members, mut cursor) = (frame.top(), Vec::new(), 0);
        if let Some(object) = frame.last().as_object() {
            for member in object.class.members() {
                if member.get.as_ref().is_some_and(|get| get(frame, object.id, 0).is_ok()) {
                    members.push(self.describe(frame, &member.name));
                }
            }
            return members;
        }
        while members.len() < MOST_LISTED {
            // SAFETY: what is no object and has a handle is a table. Its key and value are popped.
            cursor = unsafe { lua_rawiter(frame.state, owner, cursor) };
            if cursor < 0 {
                break;
            }
            let name = frame.value(owner + 1).read();
            let name = name.unwrap_or_else(|_| format!("[{}]", frame.readable(owner + 1, 2)));
            members.push(self.describe(frame, &name));
            // SAFETY: as above.
            unsafe { lua_settop(frame.state, owner) };
        }
        members
    }

    /// Runs `body`, which may raise, on a limit of its own and with nothing counted.
    fn protected<R>(&self, mut body: impl FnMut(Frame<'_>) -> R) -> Result<R, String> {
        let (frame, mut result) = (self.running, None);
        let (watch, top) = (&frame.vm.watch, frame.top());
        frame.reserve(3).map_err(|error| error.to_string())?;
        let mut body: &mut dyn FnMut(Frame<'_>) = &mut |frame| result = Some(body(frame));
        let limit = set_heap_limit(frame.lua(), UNLIMITED);
        frame.push_anchor(&frame.vm.anchors().trampoline);
        // SAFETY: there is room, and the trampoline uses `body` only during the call.
        let call = || unsafe {
            lua_pushlightuserdata(frame.state, (&raw mut body).cast());
            lua_pcall(frame.state, 1, 0, 0)
        };
        let (_, timeout) = watch.meter().uncounted(|| watch.time_apart(call));
        set_heap_limit(frame.lua(), limit);
        let outcome = result.ok_or_else(|| match timeout {
            Some(_) => "it ran for too long".into(),
            None => frame.last().read::<&str>().unwrap_or("it failed").replace("watch:1: ", ""),
        });
        // SAFETY: this drops only the error.
        unsafe { lua_settop(frame.state, top) };
        outcome
    }
}
