#![no_main]

use floptle_model::{Model, Pose, decompress_draco};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let beside = |_: &str| Ok::<_, String>(bytes.to_vec());
    drop(floptle_model::model_references(bytes));
    drop(floptle_model::strip_model_metadata(bytes, beside));
    drop(floptle_model::verify_model(bytes, beside));
    let plain = decompress_draco(bytes, beside).ok().flatten();
    if let Ok(model) = Model::load(plain.unwrap_or_else(|| bytes.into()), beside) {
        model.sample(0, 0.3, &mut Pose::default());
    }
});
