#![no_main]

use floptle_player::SceneFile;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let scene = SceneFile::parse(file);
    let written = SceneFile::parse(scene.to_string().as_bytes());
    assert!(!scene.problems.is_empty() || written.to_string() == scene.to_string());
});
