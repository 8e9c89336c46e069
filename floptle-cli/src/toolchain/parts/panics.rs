//! Has all the panics of a source file name one place in it, which is line 0.
//!
//! Each check of an index has its own record of file, line and column, and an address that no
//! compression shortens. A replay gives the line again on the desktop.

use std::collections::BTreeMap;

use super::linked::Symbol;

/// That of a `core::panic::Location`: a file's name and its length, a line and a column.
const RECORD_BYTES: u32 = 16;

/// For the symbol of each such record, that of the first one with the same file. `read` gives the memory as
/// it starts, by address and length, and `has_pointer` whether an address holds one.
pub(super) fn stand_ins<'a>(
    symbols: &BTreeMap<u32, Symbol>,
    read: impl Fn(u32, u32) -> Option<&'a [u8]>,
    has_pointer: impl Fn(u32) -> bool,
) -> BTreeMap<u32, u32> {
    let file_of = |symbol: &Symbol| {
        let start = symbol.bytes.start;
        let is_record = symbol.bytes.end - start == RECORD_BYTES
            && [0, 4, 8, 12].map(|at| has_pointer(start + at)) == [true, false, false, false];
        let words = read(start, 8).filter(|_| is_record)?.as_chunks().0;
        read(u32::from_le_bytes(words[0]), u32::from_le_bytes(words[1]))
            .filter(|name| name.ends_with(b".rs"))
    };
    let mut firsts = BTreeMap::new();
    let stand_in =
        |(&number, symbol)| Some((number, *firsts.entry(file_of(symbol)?).or_insert(number)));
    symbols.iter().filter_map(stand_in).collect()
}

/// An address as the linker writes one in code, in five bytes whatever it is.
pub(super) fn padded(address: u32) -> Vec<u8> {
    (0..5).map(|at| (address >> (7 * at)) as u8 & 0x7f | if at < 4 { 0x80 } else { 0 }).collect()
}
