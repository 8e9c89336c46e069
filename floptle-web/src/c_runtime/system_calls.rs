//! The few WASI calls that the C library links in. Defining them here keeps them from being imports.

use std::slice;
use std::sync::LazyLock;

use floptle_fs::{Clock, SystemClock};

const SUCCESS: i32 = 0;
const BAD_DESCRIPTOR: i32 = 8;

#[repr(C)]
struct Piece {
    bytes: *const u8,
    length: usize,
}

#[unsafe(export_name = "__imported_wasi_snapshot_preview1_clock_time_get")]
unsafe extern "C" fn clock_time_get(_clock: i32, _precision: i64, nanoseconds: *mut u64) -> i32 {
    static CLOCK: LazyLock<SystemClock> = LazyLock::new(SystemClock::new);
    // SAFETY: WASI's contract is that the result can be written.
    unsafe { nanoseconds.write_unaligned(CLOCK.now().as_nanos() as u64) };
    SUCCESS
}

/// C writes only when something has gone wrong, so all of it goes to the console as an error.
#[unsafe(export_name = "__imported_wasi_snapshot_preview1_fd_write")]
unsafe extern "C" fn fd_write(_: i32, pieces: *const Piece, count: usize, sum: *mut usize) -> i32 {
    let mut text = Vec::new();
    // SAFETY: WASI's contract is that there are `count` pieces, that each can be read, and that
    // the result can be written. An empty piece may have a null pointer, so it is passed over.
    unsafe {
        for piece in (0..count).map(|index| &*pieces.add(index)).filter(|piece| piece.length > 0) {
            text.extend(slice::from_raw_parts(piece.bytes, piece.length));
        }
        sum.write(text.len());
    }
    web_sys::console::error_1(&String::from_utf8_lossy(&text).trim_end().into());
    SUCCESS
}

#[unsafe(export_name = "__imported_wasi_snapshot_preview1_fd_fdstat_get")]
extern "C" fn fd_fdstat_get(_: i32, _: i32) -> i32 {
    BAD_DESCRIPTOR
}

#[unsafe(export_name = "__imported_wasi_snapshot_preview1_fd_seek")]
extern "C" fn fd_seek(_: i32, _: i64, _: i32, _: i32) -> i32 {
    BAD_DESCRIPTOR
}

#[unsafe(no_mangle)]
extern "C" fn __stdio_close(_: i32) -> i32 {
    SUCCESS
}
