//! Index data: triangles that reuse recent edges and vertices, or a plain run of changes.

use super::{Fault, Stream, unzigzag};

/// The last sixteen things pushed.
#[derive(Default)]
struct Recent<T> {
    items: [T; 16],
    pushed: usize,
}

impl<T: Copy> Recent<T> {
    fn push(&mut self, item: T) {
        self.items[self.pushed % 16] = item;
        self.pushed += 1;
    }

    /// The item pushed `age` before the latest.
    fn get(&self, age: u8) -> T {
        self.items[self.pushed.wrapping_sub(1 + usize::from(age)) % 16]
    }
}

struct Triangles<'a> {
    data: Stream<'a>,
    edges: Recent<[u32; 2]>,
    vertices: Recent<u32>,
    /// The lowest index not yet used.
    unused: u32,
    /// The last index that was spelt out.
    spelt: u32,
}

pub(super) fn triangles(body: &[u8], count: usize) -> Result<Vec<u32>, Fault> {
    let mut data = Stream(body);
    let (codes, table) = (data.take(count)?, data.take_tail(16)?);
    let (edges, vertices) = Default::default();
    let mut state = Triangles { data, edges, vertices, unused: 0, spelt: 0 };
    let mut indices = Vec::with_capacity(count * 3);
    for &code in codes {
        let [a, b, c] = match code {
            ..0xF0 => state.on_recent_edge(code)?,
            0xF0..0xFE => state.apart([0, table[usize::from(code & 15)]], false)?,
            _ => {
                let others = state.data.byte()?;
                if others == 0 {
                    state.unused = 0;
                }
                state.apart([if code == 0xFE { 0 } else { 15 }, others], true)?
            }
        };
        state.edges.push([c, b]);
        state.edges.push([a, c]);
        indices.extend([a, b, c]);
    }
    Ok(indices)
}

impl Triangles<'_> {
    fn on_recent_edge(&mut self, code: u8) -> Result<[u32; 3], Fault> {
        let [a, b] = self.edges.get(code >> 4);
        let c = match code & 15 {
            0 => self.next_unused(),
            age @ 1..=12 => return Ok([a, b, self.vertices.get(age)]),
            13 => self.spell(u32::MAX),
            14 => self.spell(1),
            _ => self.read_spelt()?,
        };
        self.vertices.push(c);
        Ok([a, b, c])
    }

    /// A triangle that shares no recent edge. Each corner has four bits that say where it is from.
    fn apart(&mut self, [first, others]: [u8; 2], may_spell: bool) -> Result<[u32; 3], Fault> {
        let mut corners = [(0, false); 3];
        for (corner, from) in corners.iter_mut().zip([first, others >> 4, others & 15]) {
            *corner = match from {
                0 => (self.next_unused(), true),
                15 if may_spell => (self.read_spelt()?, true),
                age => (self.vertices.get(age - 1), false),
            };
        }
        for (index, _) in corners.into_iter().filter(|(_, fresh)| *fresh) {
            self.vertices.push(index);
        }
        let [a, b, c] = corners.map(|(index, _)| index);
        self.edges.push([b, a]);
        Ok([a, b, c])
    }

    fn next_unused(&mut self) -> u32 {
        self.unused += 1;
        self.unused - 1
    }

    fn spell(&mut self, change: u32) -> u32 {
        self.spelt = self.spelt.wrapping_add(change);
        self.spelt
    }

    fn read_spelt(&mut self) -> Result<u32, Fault> {
        let change = unzigzag(self.data.varint()?);
        Ok(self.spell(change))
    }
}

/// Each index is a change from one of two baselines, chosen by its lowest bit.
pub(super) fn sequence(body: &[u8], count: usize) -> Result<Vec<u32>, Fault> {
    let mut data = Stream(body);
    data.take_tail(4)?;
    let mut baselines = [0_u32; 2];
    let indices = (0..count).map(|_| {
        let code = data.varint()?;
        let baseline = &mut baselines[code as usize & 1];
        *baseline = baseline.wrapping_add(unzigzag(code >> 1));
        Ok(*baseline)
    });
    indices.collect()
}
