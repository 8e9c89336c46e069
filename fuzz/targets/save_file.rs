#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(floptle_player::read_save_file(text, None)));
