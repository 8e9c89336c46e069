//! C's allocator on Rust's. Wasm memory never shrinks, so two heaps would each keep their peak.

use std::alloc::{self, Layout};
use std::ptr;

/// What `malloc` promises. It is also room for the `Layout` that is kept before each block.
const ALIGN: usize = 16;

/// `size` bytes, after a header as long as the alignment.
fn layout(size: usize, align: usize) -> Option<Layout> {
    let align = align.max(ALIGN);
    Layout::from_size_align(size.checked_add(align)?, align).ok()
}

/// Fills in the header of a new allocation, and returns the part that C sees.
///
/// # Safety
/// `base` is null, or was allocated with `layout`, which came from [`layout`].
unsafe fn hand_out(base: *mut u8, layout: Layout) -> *mut u8 {
    if base.is_null() {
        return base;
    }
    // SAFETY: the header is inside the allocation, and is aligned and long enough for a `Layout`.
    unsafe {
        let block = base.add(layout.align());
        block.cast::<Layout>().sub(1).write(layout);
        block
    }
}

/// # Safety
/// `block` came from [`hand_out`] and has not been freed.
unsafe fn take_back(block: *mut u8) -> (*mut u8, Layout) {
    // SAFETY: `hand_out` wrote the layout there, and placed `block` this far into the allocation.
    unsafe {
        let layout = block.cast::<Layout>().sub(1).read();
        (block.sub(layout.align()), layout)
    }
}

#[unsafe(no_mangle)]
extern "C" fn aligned_alloc(align: usize, size: usize) -> *mut u8 {
    let Some(layout) = layout(size, align) else { return ptr::null_mut() };
    // SAFETY: the header keeps the layout from being empty.
    unsafe { hand_out(alloc::alloc(layout), layout) }
}

#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> *mut u8 {
    aligned_alloc(ALIGN, size)
}

#[unsafe(no_mangle)]
extern "C" fn calloc(count: usize, size: usize) -> *mut u8 {
    let total = count.checked_mul(size).and_then(|total| layout(total, ALIGN));
    let Some(layout) = total else { return ptr::null_mut() };
    // SAFETY: the header keeps the layout from being empty.
    unsafe { hand_out(alloc::alloc_zeroed(layout), layout) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(out: *mut *mut u8, align: usize, size: usize) -> i32 {
    const NO_MEMORY: i32 = 48;
    let block = aligned_alloc(align, size);
    if block.is_null() {
        return NO_MEMORY;
    }
    // SAFETY: C's contract is that `out` can be written.
    unsafe { out.write(block) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn realloc(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        return malloc(size);
    }
    // SAFETY: C's contract is that `block` is live and came from this allocator.
    let (base, old) = unsafe { take_back(block) };
    let Some(new) = layout(size, old.align()) else { return ptr::null_mut() };
    // SAFETY: `base` was allocated with `old`, and `new` has the same alignment and is not empty.
    unsafe { hand_out(alloc::realloc(base, old, new.size()), new) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: C's contract is that `block` is live and came from this allocator.
        unsafe {
            let (base, layout) = take_back(block);
            alloc::dealloc(base, layout);
        }
    }
}
