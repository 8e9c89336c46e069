#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(floptle_model::Picture::decode(bytes));
    drop(floptle_model::verify_picture(bytes));
    drop(floptle_model::strip_metadata(bytes));
    drop(floptle_model::read_height_map(bytes));
});
