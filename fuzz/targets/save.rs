#![no_main]

// The version and the checksum are right, since a fuzzer would never guess them.
libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let checksum = xxhash_rust::xxh64::xxh64(body, 0).to_le_bytes();
    drop(floptle_player::decode_save(&[&[1], &checksum[..], body].concat()));
});
