#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| drop(floptle_player::StringTable::parse(file)));
