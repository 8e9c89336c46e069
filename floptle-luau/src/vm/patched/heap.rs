//! The blocks that a state has allocated, and the copying of them out and back.
//!
//! Luau's objects point to each other, so a block must go back to the address that it came from. A
//! block that Luau frees is therefore kept for as long as some snapshot has a copy of it. That
//! needs no reserved range of addresses, and costs a state that is never saved one map entry for
//! each page of 16 kB.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::key_numbers::KeyNumbers;
use super::payloads::{Owners, Payloads};
use crate::vm::sys::*;

// `build/additions/lsnapshot.cpp` describes these.
unsafe extern "C" {
    fn floptle_luau_heap(state: *mut lua_State) -> *const c_void;
    safe fn floptle_luau_unpoison(block: *mut u8, size: usize);
    fn floptle_luau_visit_gaps(
        state: *mut lua_State,
        visit: unsafe extern "C" fn(*mut lua_State, *mut u8, *mut u8, *mut u8),
    );
}

/// One for each state, whether or not a host has set it up. It goes with the state's last block.
pub(super) struct Heap {
    /// What the state was made with.
    allocator: (lua_Alloc, *mut c_void),
    /// The main thread, which is the first block and the last.
    pub(super) main: Cell<*mut lua_State>,
    /// mlua's count of bytes, which must leave out the blocks that only snapshots need. It is set
    /// before the first save.
    used_memory: Cell<*mut isize>,
    blocks: RefCell<FxHashMap<*mut u8, Block>>,
    pub(super) key_numbers: RefCell<KeyNumbers>,
    pub(super) payloads: Payloads,
}

struct Block {
    size: usize,
    /// False once Luau has freed it.
    is_live: bool,
    /// Each snapshot that has a copy holds a clone.
    lease: Option<Rc<()>>,
    /// During a save, the part that holds nothing yet.
    gap: Range<usize>,
}

impl Block {
    fn is_leased(&self) -> bool {
        self.lease.as_ref().is_some_and(|lease| Rc::strong_count(lease) > 1)
    }
}

/// A heap's contents.
#[derive(Default)]
pub(super) struct Image {
    blocks: Vec<CopiedBlock>,
    bytes: Vec<MaybeUninit<u8>>,
    key_numbers: KeyNumbers,
    payloads: Owners,
}

struct CopiedBlock {
    start: *mut u8,
    /// Where in the block the next bytes of the image belong.
    parts: [Range<usize>; 2],
    _lease: Rc<()>,
}

impl Image {
    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_open_heap(allocator: lua_Alloc, data: *mut c_void) -> *mut Heap {
    Box::into_raw(Box::new(Heap {
        allocator: (allocator, data),
        main: Cell::default(),
        used_memory: Cell::default(),
        blocks: RefCell::default(),
        key_numbers: RefCell::default(),
        payloads: Payloads::default(),
    }))
}

/// A `lua_Alloc`.
#[unsafe(no_mangle)]
unsafe extern "C" fn floptle_luau_allocate(
    owned: *mut Heap,
    old: *mut u8,
    old_size: usize,
    size: usize,
) -> *mut u8 {
    // SAFETY: Luau passes what `floptle_luau_open_heap` gave, and a block with its size. It makes
    // no call after freeing the main thread, or after failing to allocate that.
    unsafe {
        let heap = &*owned;
        if !old.is_null() && old == heap.main.get().cast() {
            heap.close();
            drop(Box::from_raw(owned));
            return ptr::null_mut();
        }
        let new = heap.reallocate(old, old_size, size);
        if heap.main.get().is_null() {
            heap.main.set(new.cast());
            if new.is_null() {
                drop(Box::from_raw(owned));
            }
        }
        new
    }
}

impl Heap {
    /// # Safety
    ///
    /// The state must be live for `'a`.
    pub(super) unsafe fn of<'a>(state: *mut lua_State) -> &'a Self {
        // SAFETY: the heap lasts as long as the state.
        unsafe { &*floptle_luau_heap(state).cast() }
    }

    /// Finds mlua's count of bytes, which it has no call to change, and says whether it did.
    ///
    /// # Safety
    ///
    /// mlua must have made the state, and `used_memory` must be what it says of it.
    pub(super) unsafe fn find_used_memory(&self, used_memory: usize) -> bool {
        self.used_memory.set(self.allocator.1.cast());
        // SAFETY: mlua's allocator has a `repr(C)` struct of counts as its data.
        unsafe { *self.used_memory.get() == used_memory as isize }
    }

    /// For a block that is or was leased.
    fn count(&self, bytes: isize) {
        // SAFETY: a save makes the leases, and `find_used_memory` comes before any save.
        unsafe { *self.used_memory.get() += bytes };
    }

    /// # Safety
    ///
    /// As for any `lua_Alloc`.
    unsafe fn ask_allocator(&self, old: *mut u8, old_size: usize, size: usize) -> *mut u8 {
        let (allocator, data) = self.allocator;
        // SAFETY: the caller vouches for the block.
        unsafe { allocator(data, old.cast(), old_size, size).cast() }
    }

    /// # Safety
    ///
    /// As for any `lua_Alloc`.
    unsafe fn reallocate(&self, old: *mut u8, old_size: usize, size: usize) -> *mut u8 {
        let mut blocks = self.blocks.borrow_mut();
        let leased = blocks.get_mut(&old).filter(|block| block.is_leased());
        let new = if let Some(block) = leased {
            self.count(-(old_size as isize));
            // SAFETY: this asks for a new block, which is separate from the old one.
            let new = unsafe { self.ask_allocator(ptr::null_mut(), 0, size) };
            if new.is_null() && size > 0 {
                self.count(old_size as isize);
                return new;
            }
            block.is_live = false;
            if size > 0 {
                // SAFETY: both blocks are at least this long.
                unsafe { ptr::copy_nonoverlapping(old, new, size.min(old_size)) };
            }
            new
        } else {
            // SAFETY: the caller vouches for the block.
            let new = unsafe { self.ask_allocator(old, old_size, size) };
            if !new.is_null() || size == 0 {
                blocks.remove(&old);
            }
            new
        };
        if !new.is_null() {
            blocks.insert(new, Block { size, is_live: true, lease: None, gap: 0..0 });
        }
        new
    }

    /// # Safety
    ///
    /// Nothing may use the block again.
    unsafe fn free(&self, start: *mut u8, block: &Block) {
        if !block.is_live {
            self.count(block.size as isize);
        }
        // SAFETY: the allocator gave this block with this size.
        unsafe { self.ask_allocator(start, block.size, 0) };
    }

    /// # Safety
    ///
    /// Luau must have freed everything but the main thread.
    unsafe fn close(&self) {
        // SAFETY: the main thread is still there, and with the state gone no snapshot is restored.
        unsafe {
            self.payloads.destroy_all(self.main.get());
            self.blocks.take().iter().for_each(|(&start, block)| self.free(start, block));
        }
    }

    /// Gives up what only forgotten snapshots needed. This runs the engine's destructors.
    ///
    /// # Safety
    ///
    /// The state must be whole, and not in the middle of a restore.
    pub(super) unsafe fn release_unneeded(&self) {
        self.blocks.borrow_mut().retain(|&start, block| {
            let is_needed = block.is_live || block.is_leased();
            if !is_needed {
                // SAFETY: neither Luau nor any snapshot has the block.
                unsafe { self.free(start, block) };
            }
            is_needed
        });
        // SAFETY: the caller vouches for the state.
        unsafe { self.payloads.destroy_unneeded(self.main.get()) };
    }

    /// # Safety
    ///
    /// Luau must not be running, and `find_used_memory` must have succeeded.
    pub(super) unsafe fn save(&self, into: &mut Image) {
        unsafe extern "C" fn note_gap(
            state: *mut lua_State,
            page: *mut u8,
            from: *mut u8,
            to: *mut u8,
        ) {
            // SAFETY: this is the state that is being saved.
            if let Some(block) = unsafe { Heap::of(state) }.blocks.borrow_mut().get_mut(&page) {
                block.gap = from.addr() - page.addr()..to.addr() - page.addr();
            }
        }

        // SAFETY: the state is live, and this only reads it.
        unsafe { floptle_luau_visit_gaps(self.main.get(), note_gap) };
        let mut blocks = self.blocks.borrow_mut();
        let live = blocks.values().filter(|block| block.is_live);
        let size: usize = live.map(|block| block.size - block.gap.len()).sum();
        into.blocks.clear();
        into.bytes.clear();
        if !(size..size * 4).contains(&into.bytes.capacity()) {
            // Growing would copy the old bytes, and double the room.
            into.bytes = Vec::with_capacity(size + size / 4);
        }
        for (&start, block) in blocks.iter_mut().filter(|(_, block)| block.is_live) {
            floptle_luau_unpoison(start, block.size);
            let gap = std::mem::take(&mut block.gap);
            let parts = [0..gap.start, gap.end..block.size];
            // SAFETY: the block is allocated, and nothing writes to it while Luau is not running.
            let bytes = unsafe { std::slice::from_raw_parts(start.cast(), block.size) };
            parts.iter().for_each(|part| into.bytes.extend_from_slice(&bytes[part.clone()]));
            let lease = Rc::clone(block.lease.get_or_insert_default());
            into.blocks.push(CopiedBlock { start, parts, _lease: lease });
        }
        into.key_numbers = self.key_numbers.borrow().clone();
        into.payloads = self.payloads.save();
    }

    /// # Safety
    ///
    /// The image must be of this heap. Luau must not be running, and nothing outside the heap may go
    /// on to use an object that the image lacks.
    pub(super) unsafe fn restore(&self, from: &Image) {
        let mut blocks = self.blocks.borrow_mut();
        for block in blocks.values_mut().filter(|block| block.is_live) {
            block.is_live = false;
            self.count(-(block.size as isize));
        }
        let mut bytes = from.bytes.as_slice();
        for CopiedBlock { start, parts, .. } in &from.blocks {
            let block = blocks.get_mut(start).expect("a lease keeps its block");
            block.is_live = true;
            self.count(block.size as isize);
            floptle_luau_unpoison(*start, block.size);
            for part in parts {
                let copy;
                (copy, bytes) = bytes.split_at(part.len());
                // SAFETY: the part lies within the block, which has been allocated since the save.
                unsafe {
                    ptr::copy_nonoverlapping(
                        copy.as_ptr(),
                        start.add(part.start).cast(),
                        copy.len(),
                    );
                }
            }
        }
        self.key_numbers.replace(from.key_numbers.clone());
        // SAFETY: the heap is again the one that these owners are in.
        unsafe { self.payloads.restore(&from.payloads) };
    }
}
