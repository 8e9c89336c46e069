//! Stops a script that runs too long, nests too deeply or fills the heap.
//!
//! A page has no thread to keep watch, so Luau's interrupt does it. That runs at every call,
//! return and turn of a loop, and must cost next to nothing: it counts down, and only at zero
//! looks at the clock and the stack. After a breach it raises every time, so a script that
//! catches the error is stopped again at its next step.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use web_time::Instant;

use super::meter::Meter;
use super::sys::*;
use super::{Frame, luau};
use crate::{FaultKind, Limits, Location, PORTABLE_MATH, ScriptError};

/// Most callbacks end within this many interrupts, and never read the clock.
const FIRST_STRIDE: i64 = 32;
/// The stride doubles up to this while checks come closer together than [`CHECK_PERIOD`].
const LONGEST_STRIDE: i64 = 512;
const CHECK_PERIOD: Duration = Duration::from_millis(2);
/// A step of the collector follows allocation, which may have been one long call into a library.
const COLLECTION_COST: i64 = 32;

/// Luau refuses deeper calls itself.
const LUAU_CALL_DEPTH: c_int = 20_000;
/// Luau refuses at 200, less other C calls, and does so in a way that no callback can see.
const COROUTINE_DEPTH: u32 = 150;

/// The limit that the running call broke, and where.
#[derive(Clone)]
pub(super) struct Breach {
    pub(super) kind: FaultKind,
    pub(super) place: Location,
    /// The file of the function that the call, or its coroutine, began in.
    pub(super) entry: String,
}

impl Breach {
    pub(super) fn unplaced(kind: FaultKind) -> Self {
        Self { kind, place: Location::default(), entry: String::new() }
    }
}

pub(super) struct Watch {
    meter: *const Meter,
    pub(super) limits: Cell<Limits>,
    /// When the running call was first and last checked.
    checked: Cell<Option<(Instant, Instant)>>,
    stride: Cell<i64>,
    coroutines: Cell<u32>,
    heap_is_tight: Cell<bool>,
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
            checked: Cell::default(),
            stride: Cell::default(),
            coroutines: Cell::default(),
            heap_is_tight: Cell::default(),
            breach: RefCell::default(),
            deferred: Cell::default(),
        }
    }

    #[inline(always)]
    pub(super) fn meter(&self) -> &Meter {
        // SAFETY: the meter lasts as long as the state, for which `new`'s caller vouched.
        unsafe { &*self.meter }
    }

    /// Starts the time limit afresh.
    #[inline(always)]
    pub(super) fn start_call(&self) {
        self.checked.set(None);
        self.meter().count_down_from(FIRST_STRIDE.min(self.call_depth() - 2));
    }

    /// Runs a call from one script into another with a time limit of its own. If that runs out,
    /// the breach is returned, and the caller is not charged for the time.
    pub(super) fn time_apart<R>(&self, call: impl FnOnce() -> R) -> (R, Option<Breach>) {
        let (outer, stride, left) =
            (self.checked.take(), self.stride.get(), self.meter().countdown.get());
        let result = call();
        let timeout = self.breach.borrow_mut().take_if(|breach| breach.kind == FaultKind::Timeout);
        let spent = self.checked.get().filter(|_| timeout.is_some()).map(|(from, to)| to - from);
        let spent = spent.unwrap_or_default();
        self.checked.set(outer.map(|(started, last)| (started + spent, last + spent)));
        self.stride.set(stride);
        // The callee's checks must not stand in for the caller's, or an endless caller has none.
        self.meter().countdown.update(|now| now.min(left.max(0) - LONGEST_STRIDE / 4));
        (result, timeout)
    }

    fn call_depth(&self) -> i64 {
        self.limits.get().call_depth.min(LUAU_CALL_DEPTH as u32).into()
    }

    /// A heap that creeps up is stopped here. At the limit itself the allocator refuses, and may
    /// leave no room to call the handler that finds the line.
    fn nearly_full(&self) -> usize {
        let limit = self.limits.get().heap_bytes;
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

    /// Whether the call has run out of time. Sets the stride to the next check.
    fn is_overdue(&self) -> bool {
        let now = Instant::now();
        let (started, stride) = match self.checked.get() {
            None => (now, FIRST_STRIDE / 8),
            Some((started, last)) if now - last < CHECK_PERIOD => (started, self.stride.get() * 2),
            Some((started, _)) => (started, 1),
        };
        self.checked.set(Some((started, now)));
        self.stride.set(stride.min(LONGEST_STRIDE));
        now - started > self.limits.get().call_time
    }
}

pub(super) unsafe extern "C-unwind" fn interrupt(state: *mut lua_State, collector: c_int) {
    // SAFETY: Luau passed this state, which the meter lasts as long as.
    let meter = unsafe { &*luau::meter(state) };
    if collector >= 0 {
        // The collector may not be interrupted by an error.
        return meter.countdown.update(|left| left.max(0) - COLLECTION_COST);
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
    frame.vm.collect_if_due(state);
    if watch.is_overdue() {
        watch.record(FaultKind::Timeout, Some(frame));
    } else if headroom < 0 {
        watch.record(FaultKind::Recursion, Some(frame));
    } else if frame.lua().used_memory() > watch.nearly_full() {
        frame.notice_full_heap();
    }
    // Each call is an interrupt, so none can pass the limit unseen within the headroom.
    watch.meter().count_down_from(watch.stride.get().min(headroom));
    frame.stop_if_breached();
    if let Some(error) = watch.take_deferred() {
        frame.make_room_to_raise();
        frame.raise(error);
    }
    frame.pace_collector();
}

impl Frame<'_> {
    #[cold]
    fn breach(self, kind: FaultKind) -> Breach {
        let entry = self.callers().filter_map(|caller| caller.file).last().unwrap_or_default();
        Breach { kind, place: self.location(), entry: entry.to_owned() }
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
    }
    if let Some(breach) = watch.breach.borrow_mut().as_mut().filter(|b| b.place.line == 0) {
        *breach = frame.breach(breach.kind);
    }
}
