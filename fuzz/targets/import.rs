#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(floptle_import::picture(bytes));
    drop(floptle_import::sound(bytes));
    for name in ["a.fbx", "a.obj", "a.glb"] {
        drop(floptle_import::model(name, bytes, &mut |_| Err(String::new())));
    }
});
