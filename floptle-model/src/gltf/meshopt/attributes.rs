//! Vertex data: each byte of an element is stored as a change from the element before.

use super::{Fault, Stream, unzigzag};

/// Changes are packed sixteen at a time.
const GROUP: usize = 16;

pub(super) fn decode(body: &[u8], count: usize, stride: usize) -> Result<Vec<u8>, Fault> {
    let mut stream = Stream(body);
    let tail = stream.take_tail(stride.max(32))?;
    let mut previous = tail[tail.len() - stride..].to_vec();
    let per_block = (8192 / stride / GROUP * GROUP).min(256);

    let mut bytes = vec![0; count * stride];
    for block in bytes.chunks_mut(per_block * stride) {
        let groups = (block.len() / stride).div_ceil(GROUP);
        for (lane, value) in previous.iter_mut().enumerate() {
            let widths = stream.take(groups.div_ceil(4))?;
            for (group, elements) in block.chunks_mut(GROUP * stride).enumerate() {
                let changes = read_group(&mut stream, (widths[group / 4] >> (group % 4 * 2)) & 3)?;
                for (element, change) in elements.chunks_exact_mut(stride).zip(changes) {
                    *value = value.wrapping_add(unzigzag(change.into()) as u8);
                    element[lane] = *value;
                }
            }
        }
    }
    Ok(bytes)
}

/// Reads sixteen changes of 0, 2, 4 or 8 bits. A short one that is all ones means that the real
/// change follows as a whole byte.
fn read_group(stream: &mut Stream, width_code: u8) -> Result<[u8; GROUP], Fault> {
    let mut changes = [0; GROUP];
    match width_code {
        0 => {}
        3 => changes.copy_from_slice(stream.take(GROUP)?),
        _ => {
            let bits = usize::from(width_code) * 2;
            let escape = (1 << bits) - 1;
            let packed = stream.take(GROUP * bits / 8)?;
            for (at, change) in changes.iter_mut().enumerate() {
                let short = (packed[at * bits / 8] >> (8 - bits - at * bits % 8)) & escape;
                *change = if short == escape { stream.byte()? } else { short };
            }
        }
    }
    Ok(changes)
}
