use floptle_import::{picture, was_lossy};
use floptle_model::Picture;

use crate::{assert_refused, file};

fn ramp(x: u32, y: u32) -> [u8; 4] {
    [40 + x as u8 * 5, 60 + y as u8 * 6, 128, if x < 24 { 255 } else { 128 }]
}

#[test]
fn each_format_gives_the_picture_that_was_saved() {
    for (name, tolerance) in [
        ("lossless.webp", 0.0),
        ("lossy.webp", 2.0),
        ("420.avif", 1.5),
        ("444.avif", 1.0),
        ("10-bit.avif", 1.0),
        ("turned.avif", 1.0),
        ("uastc.ktx2", 2.0),
        ("etc1s.ktx2", 4.0),
    ] {
        let png = picture(&file(name)).unwrap();
        assert_eq!(was_lossy(&png), tolerance > 0.0, "{name}");
        let found = Picture::decode(&png).unwrap();
        assert_eq!([found.width(), found.height()], [36, 20], "{name}");
        let wanted = (0..36 * 20).flat_map(|at| ramp(at % 36, at / 36));
        let errors = wanted.zip(found.pixels()).map(|(a, b)| f64::from(a.abs_diff(*b)));
        let mean = errors.sum::<f64>() / found.pixels().len() as f64;
        assert!(mean <= tolerance, "{name} is off by {mean}");
    }
}

/// A file of one level, in Vulkan's `format`.
fn ktx2(format: u32, [width, height]: [u32; 2], faces: u32, level: &[u8]) -> Vec<u8> {
    let header = [format, 1, width, height, 0, 0, faces, 1, 0, 104, 4, 0, 0, 0, 0, 0, 0];
    let index = [108, level.len() as u64, level.len() as u64].map(u64::to_le_bytes);
    let header = header.map(u32::to_le_bytes);
    [b"\xABKTX 20\xBB\r\n\x1A\n", header.as_flattened(), index.as_flattened(), &[4, 0, 0, 0], level]
        .concat()
}

#[test]
fn ktx2_may_hold_plain_texels_blocks_or_light() {
    let decode = |format, size, level: &[u8]| {
        Picture::decode(&picture(&ktx2(format, size, 1, level)).unwrap()).unwrap()
    };
    assert_eq!(decode(43, [2, 1], &[1, 2, 3, 4, 5, 6, 7, 8]).pixel(1, 0), [5, 6, 7, 8]);
    let red_bc1 = [0, 0xF8, 0, 0, 0, 0, 0, 0];
    assert_eq!(decode(132, [3, 3], &red_bc1).pixel(2, 2), [255, 0, 0, 255]);
    let flat_bc5 = [[128, 128, 0, 0, 0, 0, 0, 0]; 2];
    assert_eq!(decode(141, [4, 4], flat_bc5.as_flattened()).pixel(0, 0), [128, 128, 255, 255]);
    let bright = [4.0_f32, 0.0, 0.0, 1.0].map(f32::to_le_bytes);
    assert!(decode(109, [1, 1], bright.as_flattened()).radiance().is_some());
}

#[test]
fn an_absurd_picture_is_refused_before_it_is_decoded() {
    assert_refused(picture(&ktx2(43, [60_000, 60_000], 1, &[0; 4])), "60000×60000");
    assert_refused(picture(&ktx2(43, [1, 1], 6, &[0; 24])), "cube");
    assert_refused(picture(&ktx2(43, [8192, 8192], 1, &[0; 4])), "cut short");
    let mut bomb = file("uastc.ktx2");
    bomb[96..104].copy_from_slice(&(1_u64 << 30).to_le_bytes());
    assert_refused(picture(&bomb), "larger than its picture");

    let mut webp = file("lossless.webp");
    webp[21..24].fill(0xFE);
    webp[24] |= 0x0F;
    assert_refused(picture(&webp), "Resize it");

    let mut avif = file("444.avif");
    let at = avif.windows(4).position(|it| it == b"ispe").unwrap() + 8;
    avif[at..at + 8].fill(0x7F);
    assert_refused(picture(&avif), "Resize it");
}
