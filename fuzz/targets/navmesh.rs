#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    drop(floptle_player::sim::nav::BakedTiles::from_bytes(&[b"FLNAV\x01", body].concat()));
});
