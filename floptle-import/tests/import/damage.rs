use floptle_import::{Error, picture, sound};

use crate::{convert, file};

fn any(name: &str, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    match name.rsplit('.').next().unwrap() {
        "opus" => sound(bytes),
        "fbx" | "obj" | "glb" => convert(name, bytes),
        _ => picture(bytes),
    }
}

const FILES: [&str; 10] = [
    "lossless.webp",
    "lossy.webp",
    "420.avif",
    "10-bit.avif",
    "uastc.ktx2",
    "etc1s.ktx2",
    "tone.opus",
    "centimetres.fbx",
    "hero-meshopt.glb",
    "hero-ktx2.glb",
];

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for name in FILES {
        let whole = file(name);
        for tenths in [1, 5, 9] {
            let cut = &whole[..whole.len() * tenths / 10];
            assert!(any(name, cut).is_err(), "{tenths} tenths of {name}");
        }
    }
}

#[test]
fn no_damage_brings_a_converter_down() {
    let mut state = 1_u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize
    };
    for name in FILES.into_iter().chain(["hero.obj"]) {
        let damaged = |_: &usize| {
            let mut bytes = file(name);
            for _ in 0..=random() % 4 {
                let at = random() % bytes.len();
                bytes[at] = [0, 0xFF, 0x7F, random() as u8][random() % 4];
            }
            any(name, &bytes).is_err()
        };
        assert!((0..60).filter(damaged).count() > 0, "{name} was never refused");
    }
}
