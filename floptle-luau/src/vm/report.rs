//! Runs the host's calls into Luau, and turns their errors into faults.

use std::any::Any;
use std::panic::resume_unwind;
use std::ptr::{self, NonNull};

use mlua::Lua;

use super::inspect::Variables;
use super::limits::{self, Breach};
use super::sys::*;
use super::{Frame, Vm};
use crate::explain::{Hints, NoScope, Scope, explain};
use crate::{Fault, FaultKind, Location, StackFrame};

/// A script can raise a string of any size.
pub(super) const LONGEST_ERROR: usize = 2_000;
/// A deeper stack keeps this many calls at each end.
const STACK_ENDS: usize = 20;

type Explain = fn(Option<Frame<'_>>, &mut Fault, &str, Hints);

/// Explaining needs the source, so a player of bytecode can be cut without it.
static FLOPTLE_PART_SOURCE: Option<Explain> = Some(|failed, fault, source, hints| {
    let scope: &dyn Scope = match failed {
        Some(frame) => &Variables::of(frame),
        None => &NoScope,
    };
    let better = explain(&fault.raised, Some(source), fault.line, (scope, hints));
    better.into_iter().for_each(|better| fault.message = better);
});

/// How a protected call failed.
pub(super) enum Failure {
    /// The fault is in the log.
    Reported,
    Breach(Breach),
}

pub(super) type Protect =
    fn(&Vm, &Lua, &mut dyn Any, &mut dyn FnMut(Frame<'_>)) -> Result<(), Failure>;

/// The world, the interrupt and the heap limit, for as long as Luau may run scripts.
pub(super) struct Loan<'a> {
    vm: &'a Vm,
    lua: &'a Lua,
    /// Without `portable-math`, a host that runs inside a call of another shares its meter.
    outer_steps: i64,
}

impl Vm {
    /// The loan must be dropped, and not forgotten.
    pub(super) fn lend<'a>(&'a self, lua: &'a Lua, world: &'a mut dyn Any) -> Loan<'a> {
        self.world.set(Some(NonNull::from(world)));
        self.watch.take_breach();
        self.failed.borrow_mut().1.clear();
        Frame { state: self.main, vm: self }.mark_profile(true);
        let outer_steps = self.watch.meter().left();
        self.start_counting_bytes();
        self.watch.start_call();
        set_heap_limit(lua, self.watch.real_heap_limit());
        // SAFETY: the callbacks live as long as the state.
        unsafe { (*self.callbacks).interrupt = Some(limits::interrupt) };
        Loan { vm: self, lua, outer_steps }
    }

    /// Sends on a panic that was caught on its way out of one of the engine's closures.
    pub(super) fn resume_panic(&self) {
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
    }

    /// Runs `body`, which may raise, with the world lent and the limits on.
    pub(super) fn protect(
        &self,
        lua: &Lua,
        world: &mut dyn Any,
        body: &mut dyn FnMut(Frame<'_>),
    ) -> Result<(), Failure> {
        let main = Frame { state: self.main, vm: self };
        // SAFETY: the heap is not limited yet, so making room cannot raise.
        let status = unsafe {
            lua_rawcheckstack(self.main, 3);
            let _loan = self.lend(lua, world);
            main.call_protected(body)
        };
        let breach = self.watch.take_breach();
        self.resume_panic();
        // The last two statuses mean that the handler could not run, or failed.
        let unplaced = |kind| Err(Failure::Breach(Breach::unplaced(kind)));
        match (breach, status) {
            (Some(breach), _) => Err(Failure::Breach(breach)),
            (None, LUA_OK) => Ok(()),
            (None, LUA_ERRRUN) => Err(Failure::Reported),
            (None, LUA_ERRMEM) => unplaced(FaultKind::Memory),
            (None, _) => unplaced(FaultKind::Recursion),
        }
    }

    /// The same, where a call that `body` makes may yield.
    pub(super) fn protect_yieldable(
        &self,
        lua: &Lua,
        world: &mut dyn Any,
        body: &mut dyn FnMut(Frame<'_>),
    ) -> Result<(), Failure> {
        let mut went_well = true;
        self.protect(lua, world, &mut |frame| went_well = frame.call_yieldable(body))?;
        if went_well { Ok(()) } else { Err(Failure::Reported) }
    }

    pub(super) fn report(&self, fault: Fault) {
        self.report_with(fault, &|_, _| ());
    }

    /// Logs a fault, or counts it. Only the first of its kind is worth `completing`, from its source.
    pub(super) fn report_with(
        &self,
        mut fault: Fault,
        complete: &dyn Fn(&mut Fault, Option<&str>),
    ) {
        let place = Location { file: fault.file.clone(), line: fault.line };
        if self.faults.borrow_mut().count_repeat(fault.kind, &place, &fault.raised) {
            return;
        }
        let source = self.files.borrow().get(&fault.file).and_then(|file| file.source.clone());
        // Explaining calls getters, and only where there is source.
        self.watch.meter().uncounted(|| complete(&mut fault, source.as_deref()));
        if let (None, Some(source)) = (&fault.quote, &source) {
            fault = fault.quoting(source);
        }
        self.faults.borrow_mut().add(fault);
    }

    /// Splits `file:line: ` off a message, if the file is a script.
    fn split_place<'m>(&self, message: &'m str) -> Option<(Location, &'m str)> {
        let files = self.files.borrow();
        message.match_indices(':').take(4).find_map(|(colon, _)| {
            let file = Some(&message[..colon]).filter(|file| files.contains_key(*file))?;
            let (line, rest) = message[colon + 1..].split_once(": ")?;
            Some((Location { file: file.to_owned(), line: line.parse().ok()? }, rest))
        })
    }
}

impl Frame<'_> {
    /// The calls in scripts that led here, after those of any coroutine that `error` came out of.
    #[cold]
    pub(super) fn stack(self, error: &[u8]) -> Vec<StackFrame> {
        let (files, (inner_error, inner)) = (self.vm.files.borrow(), &*self.vm.failed.borrow());
        let error = &error[..error.len().min(LONGEST_ERROR)];
        let mut stack = if error.ends_with(inner_error) { inner.clone() } else { Vec::new() };
        for caller in self.callers() {
            let Some(file) = caller.file.filter(|file| files.contains_key(*file)) else { continue };
            if stack.len() > 2 * STACK_ENDS {
                stack.remove(STACK_ENDS + 1);
                stack[STACK_ENDS] = StackFrame::default();
            }
            let place = Location { file: file.into(), line: caller.line };
            stack.push(StackFrame { place, function: String::from_utf8_lossy(caller.name).into() });
        }
        stack
    }

    /// Logs the error on top of this stack. The function that raised it is still on that of `failed`.
    #[cold]
    pub(super) fn log_error(self, failed: Self) {
        let (vm, raised) = (self.vm, self.last().as_bytes().unwrap_or_default());
        let text = vm.watch.take_deferred().map_or_else(|| error_text(self), |it| it.to_string());
        if vm.watch.is_breached() {
            return;
        }
        set_heap_limit(self.lua(), UNLIMITED);

        // An error that has crossed a coroutine has gained a place at each step. The last is its own.
        let here = failed.location();
        let (mut place, mut message) = (here.clone(), text.as_str());
        while let Some(inner) = vm.split_place(message) {
            (place, message) = inner;
        }
        if vm.files.borrow().get(&place.file).is_none() {
            // The engine's own Luau is never to blame.
            place = self.stack(raised).into_iter().next().map_or(place, |frame| frame.place);
        }
        let scope = (place == here).then_some(failed);
        failed.tell_debugger(|debugger, frame| debugger.on_error(frame, self, message));
        vm.report_with(Fault::new(FaultKind::Error, place, message), &|fault, source| {
            fault.stack = self.stack(raised);
            match source.zip(*std::hint::black_box(&FLOPTLE_PART_SOURCE)) {
                Some((source, explain)) => explain(scope, fault, source, vm.hints.get()),
                None => {
                    let advice = crate::explain::advice::for_message(&fault.raised);
                    advice.into_iter().for_each(|advice| fault.message = advice.into());
                }
            }
        });
    }

    /// Runs `body` with [`report`] as its error handler, and gives Luau's status.
    ///
    /// # Safety
    ///
    /// The stack must have room for three more values.
    pub(super) unsafe fn call_protected(self, mut body: &mut dyn FnMut(Frame<'_>)) -> c_int {
        let base = self.top();
        self.push_anchor(&self.vm.anchors().report);
        self.push_anchor(&self.vm.anchors().trampoline);
        // SAFETY: the trampoline uses `body` only during the call, and the stack is put back.
        unsafe {
            lua_pushlightuserdata(self.state, ptr::from_mut(&mut body).cast());
            let status = lua_pcall(self.state, 1, 0, base + 1);
            lua_settop(self.state, base);
            status
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        Frame { state: self.vm.main, vm: self.vm }.mark_profile(false);
        self.vm.world.set(None);
        self.vm.stop_counting_bytes();
        self.vm.watch.meter().allow(self.outer_steps, 0);
        set_heap_limit(self.lua, UNLIMITED);
        // SAFETY: the callbacks live as long as the state.
        unsafe { (*self.vm.callbacks).interrupt = None };
    }
}

pub(super) const UNLIMITED: usize = 0;

/// Gives the limit that was in force.
pub(super) fn set_heap_limit(lua: &Lua, bytes: usize) -> usize {
    lua.set_memory_limit(bytes).expect("a state that mlua made has mlua's allocator")
}

pub(super) unsafe extern "C-unwind" fn trampoline(state: *mut lua_State) -> c_int {
    // SAFETY: only `Frame::call_protected` and `Frame::call_yieldable` can reach this function, and
    // each passes its `body`. If that has yielded, Luau wants a negative count.
    unsafe {
        let body = &mut *lua_tolightuserdata(state, 1).cast::<&mut dyn FnMut(Frame<'_>)>();
        lua_settop(state, 0);
        body(Frame::of(state));
        -c_int::from(lua_status(state) != LUA_OK)
    }
}

/// The error handler of the host's own calls. The failed function is still on the stack.
pub(super) unsafe extern "C-unwind" fn report(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this handler with the error.
    let frame = unsafe { Frame::of(state) };
    frame.notice_limit();
    frame.log_error(frame);
    1
}

/// The error on top of the stack as text.
fn error_text(frame: Frame<'_>) -> String {
    let index = frame.top();
    // SAFETY: the error is at `index`, and its `__tostring` is called under protection.
    unsafe {
        if luaL_getmetafield_(frame.state, index, c"__tostring".as_ptr()) != 0 {
            lua_pushvalue(frame.state, index);
            lua_pcall(frame.state, 1, 1, 0);
        }
    }
    let error = frame.last();
    match (error.as_bytes(), error.as_number()) {
        (Some(bytes), _) => {
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_ERROR)]);
            // mlua adds a traceback to the errors of its own callbacks.
            text.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        (_, Some(number)) => super::number_text(number),
        _ => format!("`error` was called with {} in place of a message", error.type_name()),
    }
}
