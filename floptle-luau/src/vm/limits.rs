//! Stops a script that works too long, nests too deeply or fills the heap.
//!
//! A page has no thread to keep watch, so Luau's interrupt does it. That runs at every call,
//! return and turn of a loop, and must cost next to nothing: it counts down, and only at zero
//! looks at the work done, the stack and the heap. After a breach it raises every time, so a script
//! that catches the error is stopped again at its next step.

use std::cell::{Cell, RefCell};

use web_time::Instant;

use super::meter::{Meter, steps_in};
use super::report::LONGEST_ERROR;
use super::stopwatch::Stopwatch;
use super::sys::*;
use super::{Frame, luau};
use crate::{FaultKind, Limits, Location, PORTABLE_MATH, ScriptError};

/// Most callbacks end within this many interrupts, and never read the clock.
const FIRST_STRIDE: i64 = 32;
/// A step of the collector follows allocation, which may have been one long call into a library.
const COLLECTION_HASTE: i64 = 32;

/// Luau keeps a part-filled page for each size of object, however little scripts hold.
const SPARE_PAGES: usize = 4 << 20;

/// Luau refuses deeper calls itself.
const LUAU_CALL_DEPTH: c_int = 20_000;
/// Luau refuses at 200 C calls, the host's among them, in a way that no callback can see. The patched
/// one has room for those, so scripts get as far as they do in Luau's own interpreter.
const COROUTINE_DEPTH: u32 = if PORTABLE_MATH { 201 } else { 190 };

/// While a profile is taken, a check follows each time that this many bytes have been allocated.
pub(super) const SAMPLED_BYTES: u64 = 16 << 10;

/// The limit that the running call broke, and where.
#[derive(Clone)]
pub(super) struct Breach {
    pub(super) kind: FaultKind,
    pub(super) place: Location,
    /// The file of the function that the call, or its coroutine, began in.
    pub(super) entry: String,
    pub(super) stack: Vec<crate::StackFrame>,
}

impl Breach {
    pub(super) fn unplaced(kind: FaultKind) -> Self {
        Self { kind, place: Location::default(), entry: String::new(), stack: Vec::new() }
    }
}

pub(super) struct Watch {
    meter: *const Meter,
    limits: Cell<Limits>,
    /// [`Limits::call_time`] in steps.
    budget: Cell<i64>,
    stopwatch: Cell<Option<Stopwatch>>,
    pub(super) coroutines: Cell<u32>,
    /// How many callbacks have begun.
    pub(super) calls: Cell<u32>,
    /// While a profile is taken, the bytes that no sample has had.
    pub(super) unsampled_bytes: Cell<Option<u64>>,
    pub(super) heap_is_tight: Cell<bool>,
    breach: RefCell<Option<Breach>>,
    /// The failure of a direct getter or setter, which cannot raise.
    deferred: Cell<Option<ScriptError>>,
}

impl Watch {
    /// # Safety
    ///
    /// `state` must be live whenever the watch is used.
    pub(super) unsafe fn new(state: *mut lua_State, limits: Limits) -> Self {
        Self {
            // SAFETY: the caller vouches for the state.
            meter: unsafe { luau::meter(state) },
            limits: Cell::new(limits),
            budget: Cell::new(steps_in(limits.call_time)),
            stopwatch: Cell::default(),
            coroutines: Cell::default(),
            calls: Cell::default(),
            unsampled_bytes: Cell::default(),
            heap_is_tight: Cell::default(),
            breach: RefCell::default(),
            deferred: Cell::default(),
        }
    }

    #[inline(always)]
    pub(super) fn meter(&self) -> &Meter {
        // SAFETY: the patched Luau's meter lasts as long as the state, for which `new`'s caller
        // vouched. The other is this thread's, whatever the state.
        unsafe { &*if PORTABLE_MATH { self.meter } else { luau::meter(std::ptr::null_mut()) } }
    }

    #[inline(always)]
    pub(super) fn limits(&self) -> Limits {
        self.limits.get()
    }

    pub(super) fn set_limits(&self, limits: Limits) {
        self.limits.set(limits);
        self.budget.set(steps_in(limits.call_time));
    }

    /// Starts the limit on work afresh.
    #[inline(always)]
    pub(super) fn start_call(&self) {
        self.stopwatch.set(None);
        self.calls.update(|calls| calls.wrapping_add(1));
        // A profile needs checks to fall in short callbacks too, so their steps add up.
        let stride = match self.unsampled_bytes.get() {
            Some(_) => self.meter().countdown.get().max(0),
            None => FIRST_STRIDE,
        };
        self.meter().allow(self.budget.get(), stride.min(self.call_depth() - 2));
    }

    pub(super) fn note_allocation(&self, bytes: u64) {
        let Some(unsampled) = self.unsampled_bytes.get() else { return };
        self.unsampled_bytes.set(Some(unsampled + bytes));
        if unsampled + bytes >= SAMPLED_BYTES {
            self.meter().interrupt_next();
        }
    }

    /// Runs a call from one script into another with a limit of its own. If that runs out, the
    /// breach is returned. Otherwise the work counts as the caller's too.
    pub(super) fn time_apart<R>(&self, call: impl FnOnce() -> R) -> (R, Option<Breach>) {
        let meter = self.meter();
        let (outer, left, stride) = (self.stopwatch.take(), meter.left(), meter.countdown.get());
        meter.allow(self.budget.get(), stride.min(FIRST_STRIDE));
        let result = call();
        let timeout = self.breach.borrow_mut().take_if(|breach| breach.kind == FaultKind::Timeout);
        let spent = if timeout.is_some() { 0 } else { self.budget.get() - meter.left() };
        self.stopwatch.set(outer);
        if timeout.is_some() {
            self.excuse_delay();
        }
        // The callee's checks must not stand in for the caller's, or an endless caller has none.
        meter.allow(left - spent, meter.countdown.get().min(stride - spent));
        (result, timeout)
    }

    /// Keeps the time since the last check off the stopwatch.
    pub(super) fn excuse_delay(&self) {
        self.stopwatch.update(|watch| Some(watch?.skip(Instant::now())));
    }

    /// The size at which the allocator refuses. With `portable-math`, `collections` has nearly always
    /// stopped a script before then, at a point that does not depend on real sizes or on garbage.
    pub(super) fn real_heap_limit(&self) -> usize {
        let limit = self.limits.get().heap_bytes.max(1);
        if PORTABLE_MATH { limit.saturating_add(limit / 2 + SPARE_PAGES) } else { limit }
    }

    fn call_depth(&self) -> i64 {
        self.limits.get().call_depth.min(LUAU_CALL_DEPTH as u32).into()
    }

    /// A heap that creeps up is stopped here. At the limit itself the allocator refuses, and may
    /// leave no room to call the handler that finds the line.
    fn nearly_full(&self) -> usize {
        let limit = self.real_heap_limit();
        limit - (limit / 8).min(1 << 20)
    }

    pub(super) fn is_breached(&self) -> bool {
        self.breach.borrow().is_some()
    }

    pub(super) fn take_breach(&self) -> Option<Breach> {
        self.deferred.take();
        self.breach.take()
    }

    fn record(&self, kind: FaultKind, frame: Option<Frame<'_>>) {
        if !self.is_breached() {
            let breach = frame.map_or(Breach::unplaced(kind), |frame| frame.breach(kind));
            self.breach.replace(Some(breach));
        }
        self.meter().interrupt_next();
    }

    /// Ends the running call, as a breach does, for a fault that is not the script's.
    pub(super) fn abandon(&self) {
        self.record(FaultKind::Error, None);
    }

    /// Raises `error` at the script's next step.
    #[cold]
    pub(super) fn defer(&self, error: ScriptError) {
        self.deferred.set(Some(error));
        self.meter().interrupt_next();
    }

    pub(super) fn take_deferred(&self) -> Option<ScriptError> {
        self.deferred.take()
    }

    /// Reads the clock.
    fn lap(&self) -> Stopwatch {
        let (now, call_time) = (Instant::now(), self.limits.get().call_time);
        let watch = self.stopwatch.get().map_or(Stopwatch::start(now), |it| it.lap(now, call_time));
        self.stopwatch.set(Some(watch));
        watch
    }
}

pub(super) unsafe extern "C-unwind" fn interrupt(state: *mut lua_State, collector: c_int) {
    // SAFETY: Luau passed this state, which the meter lasts as long as.
    let meter = unsafe { &*luau::meter(state) };
    if collector >= 0 {
        // The collector may not be interrupted by an error.
        return meter.hasten(COLLECTION_HASTE);
    }
    // The patched Luau does the counting itself, and calls this only at the end of it.
    if PORTABLE_MATH || meter.step() {
        // SAFETY: outside the collector, Luau allows its interrupt to raise.
        unsafe { check(state) };
    }
}

#[cold]
#[inline(never)]
unsafe extern "C-unwind" fn check(state: *mut lua_State) {
    // SAFETY: Luau passed this state to the interrupt.
    let (frame, depth) = unsafe { (Frame::of(state), lua_stackdepth(state)) };
    let watch = &frame.vm.watch;
    let headroom = watch.call_depth() - i64::from(depth);
    let (meter, stopwatch) = (watch.meter(), watch.lap());
    if meter.left() < 0 || stopwatch.has_run_out(watch.limits().call_time) {
        watch.record(FaultKind::Timeout, Some(frame));
    } else if headroom < 0 {
        watch.record(FaultKind::Recursion, Some(frame));
    } else if frame.vm.is_over_heap_limit(state) || frame.lua().used_memory() > watch.nearly_full()
    {
        frame.notice_full_heap();
    }
    // Each call is an interrupt, so none can pass the limit unseen within the headroom.
    meter.allow(meter.left(), stopwatch.stride.min(headroom));
    frame.stop_if_breached();
    if let Some(error) = watch.take_deferred() {
        frame.make_room_to_raise();
        frame.raise(error);
    }
    frame.pace_collector();
    frame.poll_profiler("");
}

impl Frame<'_> {
    #[cold]
    fn breach(self, kind: FaultKind) -> Breach {
        let entry = self.callers().filter_map(|caller| caller.file).last().unwrap_or_default();
        Breach { kind, place: self.location(), entry: entry.to_owned(), stack: self.stack(&[]) }
    }

    pub(super) fn stop_if_breached(self) {
        if self.vm.watch.is_breached() {
            self.vm.watch.meter().interrupt_next();
            self.make_room_to_raise();
            self.raise("the script is being stopped");
        }
    }

    /// An interrupt runs in a Luau function's frame, which has no slot to spare.
    pub(super) fn make_room_to_raise(self) {
        // SAFETY: a frame may raise, as this does if the heap is full.
        unsafe { lua_rawcheckstack(self.state, 1) };
    }

    /// Luau lets garbage grow to the size of the live heap, which would halve the limit.
    fn pace_collector(self) {
        let watch = &self.vm.watch;
        // SAFETY: these calls only read and set numbers.
        unsafe {
            let tight = lua_totalbytes(self.state, -1) > watch.limits.get().heap_bytes / 3;
            if watch.heap_is_tight.replace(tight) != tight {
                lua_gc(self.state, LUA_GCSETGOAL, if tight { 110 } else { 200 });
                lua_gc(self.state, LUA_GCSETSTEPMUL, if tight { 1000 } else { 200 });
            }
        }
    }

    /// Records a breach if the error on top of the stack is Luau's own refusal to go on. The
    /// stack must still be as it was when that was raised.
    pub(super) fn notice_limit(self) {
        // A script may raise the same words itself.
        let raises = |name: &[u8]| matches!(name, b"error" | b"assert");
        if self.callers().take(2).any(|caller| caller.file.is_none() && raises(caller.name)) {
            return;
        }
        let message = self.last().as_bytes().unwrap_or_default();
        // SAFETY: the state is live.
        let is_deep = || unsafe { lua_stackdepth(self.state) } >= LUAU_CALL_DEPTH - 2;
        if message == b"not enough memory" {
            self.notice_full_heap();
        } else if message.ends_with(b"C stack overflow")
            || (message.ends_with(b"stack overflow") && is_deep())
        {
            self.vm.watch.record(FaultKind::Recursion, Some(self));
        }
    }

    pub(super) fn notice_full_heap(self) {
        self.vm.watch.record(FaultKind::Memory, Some(self));
    }
}

pub(super) unsafe extern "C-unwind" fn before_resume(state: *mut lua_State) {
    // SAFETY: Luau passed this state. The frame is used only to reach the `Vm`.
    let watch = unsafe { &Frame::of(state).vm.watch };
    watch.coroutines.set(watch.coroutines.get() + 1);
    if watch.coroutines.get() > COROUTINE_DEPTH {
        // The coroutine has no line yet. It gives one when it stops.
        watch.record(FaultKind::Recursion, None);
    }
}

pub(super) unsafe extern "C-unwind" fn after_resume(state: *mut lua_State) {
    // SAFETY: Luau passed this state, and nothing below raises. A coroutine that failed keeps its
    // stack, with the error on top.
    let (frame, status) = unsafe { (Frame::of(state), lua_status(state)) };
    let watch = &frame.vm.watch;
    watch.coroutines.set(watch.coroutines.get().saturating_sub(1));
    if !matches!(status, LUA_OK | LUA_YIELD | LUA_BREAK) {
        frame.notice_limit();
        let message = frame.last().as_bytes().unwrap_or_default();
        let stack = frame.stack(message);
        frame.vm.failed.replace((message[..message.len().min(LONGEST_ERROR)].into(), stack));
    } else if status == LUA_YIELD {
        frame.tell_debugger(|debugger, frame| debugger.on_yield(frame));
    }
    if let Some(breach) = watch.breach.borrow_mut().as_mut().filter(|b| b.place.line == 0) {
        *breach = frame.breach(breach.kind);
    }
}
