#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    drop(floptle_render::Shader::new("any.wgsl", source).map(|shader| shader.check()));
});
