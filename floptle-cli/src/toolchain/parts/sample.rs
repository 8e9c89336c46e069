//! A module of three parts, for the tests beside it. `inner` is inside `outer`.

use std::ffi::CStr;
use std::hint::black_box;

static FLOPTLE_PART_OUTER: Option<fn() -> Box<dyn Answer>> = Some(|| Box::new(Outer(black_box(1))));
static FLOPTLE_PART_INNER: Option<&[u8]> = Some(b"words of the inner part");
static FLOPTLE_PART_OTHER: Option<fn(usize) -> u32> = Some(other);

static SHARED: &[&str] = &["words of two parts", "and more"];
static TABLE: [u32; 4] = [1000, 2000, 3000, 4000];

trait Answer {
    fn answer(&self) -> u32;
}

struct Outer(usize);

impl Answer for Outer {
    fn answer(&self) -> u32 {
        let inner = black_box(&FLOPTLE_PART_INNER).map_or(0, sum);
        // The linker keeps the core's string as the end of this one.
        let own = black_box::<&CStr>(c"words of the outer part, and of the core");
        inner + sum(own.to_bytes()) + sum(black_box(SHARED)[self.0].as_bytes())
    }
}

fn other(index: usize) -> u32 {
    // The compiler may fold the 9 into an address that lies before the table, in another symbol.
    let entry = TABLE.get(index.wrapping_sub(9)).copied().unwrap_or(0);
    entry + sum(black_box(SHARED)[0].as_bytes()) + sum(black_box(b"words of the other part"))
}

fn sum(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u32::from(byte)).sum()
}

#[unsafe(no_mangle)]
extern "C" fn answer(number: usize) -> u32 {
    match number {
        0 => sum(black_box::<&CStr>(c"of the core").to_bytes()),
        1 => black_box(&FLOPTLE_PART_OUTER).map_or(0, |start| start().answer()),
        _ => black_box(&FLOPTLE_PART_OTHER).map_or(0, |other| other(black_box(11))),
    }
}
