#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(floptle_audio::Sound::load(bytes.into()));
    drop(floptle_audio::Figures::measure(bytes.into()));
});
