//! Decodes `KHR_meshopt_compression`, which adds a second layout of vertices and a colour filter.
//! Only tools read it, so they use the reference decoder for those.

use bytemuck::{Pod, pod_collect_to_vec};

use super::{Fault, filters};

/// The reference decoder takes a vertex's size from its type.
#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices<const WORDS: usize>(source: &[u8], count: usize) -> Option<Vec<u8>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(source, count).ok()?;
    Some(vertices.iter().flat_map(|it| bytemuck::cast_slice::<_, u8>(&it.0)).copied().collect())
}

macro_rules! by_size {
    ($($words:literal)*) => { [$(vertices::<$words> as fn(&[u8], usize) -> Option<Vec<u8>>),*] };
}

/// As [`decode`](super::decode).
pub(in crate::gltf) fn decode_khr(
    source: &[u8],
    count: usize,
    stride: usize,
    mode: &str,
    filter: &str,
) -> Result<Vec<u8>, Fault> {
    if mode != "ATTRIBUTES" || !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
        return super::decode(source, count, stride, mode, filter);
    }
    let decoders = by_size!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    // A block of 8 kB takes at least a byte for each four of the stride.
    if count / 256 * (stride / 4) > source.len() {
        return Err(super::CUT_SHORT);
    }
    let decoded = decoders[stride / 4 - 1](source, count);
    let mut bytes = decoded.ok_or("its compressed data is damaged or cut short")?;
    match (filter, stride) {
        ("COLOR", 4) => Ok(colors::<u8>(&bytes)),
        ("COLOR", 8) => Ok(colors::<u16>(&bytes)),
        _ => filters::apply(filter, &mut bytes, stride).map(|()| bytes),
    }
}

fn colors<C: meshopt::FilterComponent + Pod>(bytes: &[u8]) -> Vec<u8> {
    let mut colors: Vec<[C; 4]> = pod_collect_to_vec(bytes);
    meshopt::decode_filter_color(&mut colors);
    pod_collect_to_vec(&colors)
}
