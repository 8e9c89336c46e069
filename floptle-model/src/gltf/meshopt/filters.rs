//! Undoes the packings that make directions, rotations and floats compress better.

use std::f32::consts::FRAC_1_SQRT_2;

use super::Fault;

pub(super) fn apply(filter: &str, bytes: &mut [u8], stride: usize) -> Result<(), Fault> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => {
            for element in bytes.as_chunks_mut::<4>().0 {
                let packed = element.map(|byte| i16::from(byte as i8));
                *element = octahedral(packed, 127.0).map(|part| part as u8);
            }
        }
        ("OCTAHEDRAL", 8) => map_shorts(bytes, |packed| octahedral(packed, 32767.0)),
        ("QUATERNION", 8) => map_shorts(bytes, quaternion),
        ("EXPONENTIAL", _) => {
            for word in bytes.as_chunks_mut::<4>().0 {
                let packed = i32::from_le_bytes(*word);
                *word = libm::scalbnf((packed << 8 >> 8) as f32, packed >> 24).to_le_bytes();
            }
        }
        _ => return Err("its compression filter is unknown, or does not suit its stride"),
    }
    Ok(())
}

fn map_shorts(bytes: &mut [u8], unpack: fn([i16; 4]) -> [i16; 4]) {
    for element in bytes.as_chunks_mut::<2>().0.as_chunks_mut::<4>().0 {
        *element = unpack(element.map(i16::from_le_bytes)).map(i16::to_le_bytes);
    }
}

/// The third number says what stands for 1, and the fourth is passed through.
fn octahedral([x, y, one, last]: [i16; 4], full: f32) -> [i16; 4] {
    let (x, y) = (f32::from(x), f32::from(y));
    let z = f32::from(one) - x.abs() - y.abs();
    let fold = (-z).max(0.0);
    let (x, y) = (x - fold.copysign(x), y - fold.copysign(y));
    let scale = full / (x * x + y * y + z * z).sqrt();
    let [x, y, z] = [x, y, z].map(|part| libm::roundf(part * scale) as i16);
    [x, y, z, last]
}

/// The largest component is left out. The fourth number says which that was, and the scale.
fn quaternion([a, b, c, last]: [i16; 4]) -> [i16; 4] {
    let scale = FRAC_1_SQRT_2 / f32::from(last | 3);
    let [a, b, c] = [a, b, c].map(|part| f32::from(part) * scale);
    let largest = (1.0 - a * a - b * b - c * c).max(0.0).sqrt();
    let mut parts = [largest, a, b, c].map(|part| libm::roundf(part * 32767.0) as i16);
    parts.rotate_right((last & 3) as usize);
    parts
}
