#![no_main]

use floptle_render::{Model, Pose};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = Model::load(bytes, |_| Ok::<_, String>(bytes.to_vec())) {
        model.sample(0, 0.3, &mut Pose::default());
    }
});
