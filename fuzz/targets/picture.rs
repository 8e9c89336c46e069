#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(floptle_render::Picture::decode(bytes));
    drop(floptle_render::verify_picture(bytes));
    drop(floptle_render::strip_metadata(bytes));
});
