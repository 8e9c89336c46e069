#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(floptle_player::Replay::parse(text)));
