#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    drop(floptle_luau::lint_vectors("fuzz.luau", source, &["pos"]));
    drop(floptle_luau::string_pieces(&String::from_utf8_lossy(source)));
});
