//! Decodes `EXT_meshopt_compression`, as its specification lays the bytes out.
//!
//! The reference decoder is C++, which would cost every web build of this crate a C toolchain.

mod attributes;
mod filters;
mod indices;
#[cfg(feature = "compress")]
mod khr;

#[cfg(feature = "compress")]
pub(super) use khr::decode_khr;

type Fault = &'static str;

/// Takes the source, the count, the stride, the mode and the filter.
pub(super) type Decode = fn(&[u8], usize, usize, &str, &str) -> Result<Vec<u8>, Fault>;

const CUT_SHORT: Fault = "its compressed data is cut short";

/// Decodes `count` elements of `stride` bytes. The caller has bounded their product.
pub(super) fn decode(
    source: &[u8],
    count: usize,
    stride: usize,
    mode: &str,
    filter: &str,
) -> Result<Vec<u8>, Fault> {
    let (&header, body) = source.split_first().ok_or(CUT_SHORT)?;
    let narrow = |indices: Vec<u32>| {
        indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect()
    };
    match (mode, header, stride) {
        ("ATTRIBUTES", 0xA0, 4..=256) if stride.is_multiple_of(4) => {
            let mut bytes = attributes::decode(body, count, stride)?;
            filters::apply(filter, &mut bytes, stride)?;
            Ok(bytes)
        }
        ("TRIANGLES", 0xE1, 2 | 4) if count.is_multiple_of(3) => {
            indices::triangles(body, count / 3).map(narrow)
        }
        ("INDICES", 0xD1, 2 | 4) => indices::sequence(body, count).map(narrow),
        _ => Err("its compression mode, version, count or stride is not one that meshopt defines"),
    }
}

/// Bytes that are read from the front.
struct Stream<'a>(&'a [u8]);

impl<'a> Stream<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        self.0.split_off(..length).ok_or(CUT_SHORT)
    }

    fn take_tail(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        let start = self.0.len().checked_sub(length).ok_or(CUT_SHORT)?;
        self.0.split_off(start..).ok_or(CUT_SHORT)
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        self.0.split_off_first().copied().ok_or(CUT_SHORT)
    }

    /// Seven bits a byte, lowest first, in at most five bytes.
    fn varint(&mut self) -> Result<u32, Fault> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            value |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Ok(value)
    }
}

/// Turns 0, 1, 2, 3… into 0, -1, 1, -2…, in two's complement.
fn unzigzag(value: u32) -> u32 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_index_sequence_keeps_two_baselines() {
        // +5 on the first baseline, +100 on the second, then -1 on the first; four bytes of tail.
        let source = [0xD1, 20, 0x91, 0x03, 2, 0, 0, 0, 0];
        assert_eq!(decode(&source, 3, 2, "INDICES", "NONE").unwrap(), [5, 0, 100, 0, 4, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_bytes_give_the_stated_length_or_an_error(
            (mode, header) in prop::sample::select(
                &[("ATTRIBUTES", 0xA0), ("TRIANGLES", 0xE1), ("INDICES", 0xD1)][..],
            ),
            filter in prop::sample::select(&["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"][..]),
            body in prop::collection::vec(any::<u8>(), 0..600),
            count in 0..40_usize,
            stride in prop::sample::select(&[0, 2, 4, 8, 12][..]),
        ) {
            let source = [&[header], &body[..]].concat();
            if let Ok(bytes) = decode(&source, count, stride, mode, filter) {
                prop_assert_eq!(bytes.len(), count * stride);
            }
        }
    }
}
