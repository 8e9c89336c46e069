//! The Rust values in mlua's userdata: its callbacks, its errors and the engine's own types.
//!
//! Copying one would drop it twice, so `build/additions/lpayloads.h` keeps each outside the heap.
//! A restore leaves its contents alone, and it is destroyed once neither the heap nor a snapshot
//! has its userdata.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::mem::MaybeUninit;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::heap::Heap;
use crate::shared::Shared;
use crate::vm::sys::*;

unsafe extern "C" {
    fn floptle_luau_retag(owner: Owner, tag: c_int, metatable: *const c_void);
}

/// The address of a userdata.
pub(super) type Owner = *mut c_void;
pub(super) type Owners = Shared<FxHashMap<Owner, Rc<Payload>>>;

/// Luau promises a userdata this alignment.
#[repr(align(16))]
struct Aligned {
    _bytes: [u8; 16],
}

pub(super) struct Payload {
    contents: Box<[MaybeUninit<UnsafeCell<Aligned>>]>,
    /// Until the contents are destroyed or taken.
    destructor: Cell<Option<lua_Destructor>>,
    /// The tag and the metatable by which mlua marks the userdata once it has taken the contents.
    taken: Cell<Option<(c_int, *const c_void)>>,
}

impl Payload {
    pub(super) fn address(&self) -> *mut c_void {
        UnsafeCell::raw_get(self.contents.as_ptr().cast::<UnsafeCell<Aligned>>()).cast()
    }

    /// # Safety
    ///
    /// `state` must be live, and no userdata of it may come to use the contents.
    unsafe fn destroy(&self, state: *mut lua_State) {
        if let Some(destructor) = self.destructor.take() {
            // SAFETY: the destructor came with the contents, and is run only once.
            unsafe { destructor(state, self.address()) };
        }
    }
}

#[derive(Default)]
pub(super) struct Payloads {
    live: RefCell<Owners>,
    /// Those that have left the heap at some time, but that a snapshot may still need.
    retired: RefCell<FxHashMap<*mut c_void, Rc<Payload>>>,
    /// mlua reads the contents just after it says that it takes them.
    last_taken: RefCell<Option<Rc<Payload>>>,
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_new_payload(
    heap: &Heap,
    owner: Owner,
    size: usize,
    destructor: lua_Destructor,
) -> *mut c_void {
    // One of no size needs an address of its own too.
    let contents = Box::new_uninit_slice(size.div_ceil(size_of::<Aligned>()).max(1));
    let (destructor, taken) = (Cell::new(Some(destructor)), Cell::new(None));
    let payload = Rc::new(Payload { contents, destructor, taken });
    let address = payload.address();
    heap.payloads.add(owner, payload);
    address
}

#[unsafe(no_mangle)]
unsafe extern "C" fn floptle_luau_drop_payload(heap: &Heap, owner: Owner) {
    let payloads = &heap.payloads;
    let Some(payload) = payloads.live.borrow_mut().remove(&owner) else { return };
    payloads.retired.borrow_mut().remove(&payload.address());
    if Rc::strong_count(&payload) == 1 {
        // SAFETY: Luau is freeing the only userdata that has it.
        unsafe { payload.destroy(heap.main.get()) };
    } else {
        payloads.retired.borrow_mut().insert(payload.address(), payload);
    }
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_take_payload(
    heap: &Heap,
    owner: Owner,
    tag: c_int,
    metatable: *const c_void,
) {
    let Some(payload) = heap.payloads.live.borrow_mut().remove(&owner) else { return };
    payload.destructor.set(None);
    payload.taken.set(Some((tag, metatable)));
    heap.payloads.last_taken.replace(Some(payload));
}

impl Payloads {
    pub(super) fn add(&self, owner: Owner, payload: Rc<Payload>) {
        self.live.borrow_mut().insert(owner, payload);
    }

    pub(super) fn of(&self, owner: Owner) -> Option<Rc<Payload>> {
        self.live.borrow().get(&owner).cloned()
    }

    pub(super) fn save(&self) -> Owners {
        self.live.borrow().clone()
    }

    /// # Safety
    ///
    /// The heap must have just been put back as it was when `saved` was.
    pub(super) unsafe fn restore(&self, saved: &Owners) {
        let mut live = self.live.borrow_mut();
        if live.is(saved) {
            return;
        }
        for (owner, payload) in live.iter() {
            if !saved.get(owner).is_some_and(|saved| Rc::ptr_eq(saved, payload)) {
                self.retired.borrow_mut().insert(payload.address(), Rc::clone(payload));
            }
        }
        *live = saved.clone();
        for (&owner, payload) in saved.iter() {
            if let Some((tag, metatable)) = payload.taken.get() {
                // SAFETY: the owner is a userdata again, and mlua keeps that metatable for good.
                unsafe { floptle_luau_retag(owner, tag, metatable) };
                live.remove(&owner);
            }
        }
    }

    /// # Safety
    ///
    /// `state` must be live and whole.
    pub(super) unsafe fn destroy_unneeded(&self, state: *mut lua_State) {
        let is_unneeded = |_: &_, payload: &mut Rc<_>| Rc::strong_count(payload) == 1;
        let unneeded: Vec<_> = self.retired.borrow_mut().extract_if(is_unneeded).collect();
        // SAFETY: neither the heap nor a snapshot has these.
        unneeded.iter().for_each(|(_, payload)| unsafe { payload.destroy(state) });
    }

    /// # Safety
    ///
    /// `state` must be closing, with all of its userdata freed.
    pub(super) unsafe fn destroy_all(&self, state: *mut lua_State) {
        // SAFETY: only snapshots have these, and none will be restored.
        self.retired.take().values().for_each(|payload| unsafe { payload.destroy(state) });
    }
}
