//! Vertices and indices on the GPU. Many meshes share each buffer, so draws rarely rebind one.
//!
//! A mesh's lists are copied as they are, one after another, and `mesh.wgsl` reads them from a storage
//! buffer. So a list that a mesh lacks takes no room, and nothing is repacked on the way.

use std::ops::Range;

use bytemuck::cast_slice;
use slab::Slab;

use super::Variant;
use super::retired::{Bin, Retired};
use crate::graph::Gpu;
use crate::ranges::Ranges;
use crate::{DetailLevel, MeshData};

/// How many 4-byte words a page of vertices has, and one of indices.
const PAGE_WORDS: [u32; 2] = [3 << 18, 1 << 18];

/// The bit of `Draw.lists` that comes after those for the lists themselves.
pub(super) const IS_SKINNED: u32 = 1 << 6;

/// One mesh's place in the pages.
#[derive(Clone)]
pub(crate) struct Block {
    pub(crate) vertex_page: usize,
    pub(crate) words: Range<u32>,
    pub(crate) vertex_count: u32,
    pub(crate) index_page: usize,
    pub(crate) indices: Range<u32>,
}

/// Vertices that any number of parts draw. Its block is freed after it.
pub(crate) struct GpuGeometry {
    pub(crate) block: Block,
    /// Where the full mesh's indices are.
    full: Range<u32>,
    /// Where each detail level's are, and its error.
    pub(crate) levels: Vec<(Range<u32>, f32)>,
    /// A bit for each list that it has, after the positions.
    pub(super) lists: u32,
    pub(super) variant: Variant,
    /// It can be drawn once this many uploads have finished.
    pub(super) ready_after: u64,
    bin: Bin,
}

impl GpuGeometry {
    /// The indices of a detail level, where 0 is the full mesh.
    pub(crate) fn indices(&self, level: u8) -> Range<u32> {
        level.checked_sub(1).map_or(&self.full, |at| &self.levels[usize::from(at)].0).clone()
    }

    /// Whether `data` can be written over it.
    pub(super) fn fits(&self, data: &MeshData) -> bool {
        let Block { words, indices, vertex_count, .. } = &self.block;
        (words.len(), indices.len(), *vertex_count as usize)
            == (vertex_words(data), index_count(data), data.positions.len())
            && self.levels == levels(data, indices.start)
            && (self.lists, self.variant) == (list_bits(data), Variant::of_mesh(data))
    }
}

impl Drop for GpuGeometry {
    fn drop(&mut self) {
        self.bin.add(Retired::Block(self.block.clone()));
    }
}

fn lists(data: &MeshData) -> [&[u8]; 8] {
    [
        cast_slice(&data.positions),
        cast_slice(&data.normals),
        cast_slice(&data.tangents),
        cast_slice(&data.uvs),
        cast_slice(&data.second_uvs),
        cast_slice(&data.colors),
        cast_slice(&data.joints),
        cast_slice(&data.weights),
    ]
}

fn list_bits(data: &MeshData) -> u32 {
    (0..).zip(&lists(data)[1..7]).map(|(bit, list)| u32::from(!list.is_empty()) << bit).sum()
}

/// Each run of a block's vertex words: its length in bytes, and its bytes unless they are all zero.
fn runs(data: &MeshData) -> impl Iterator<Item = (usize, &[u8])> {
    let offsets = data.morph_targets.iter().flat_map(|target| [&target.positions, &target.normals]);
    let offsets = offsets.map(|list| (size_of_val(&data.positions[..]), cast_slice(list)));
    lists(data).into_iter().map(|list| (list.len(), list)).chain(offsets)
}

fn vertex_words(data: &MeshData) -> usize {
    runs(data).map(|run| run.0 / 4).sum()
}

fn index_count(data: &MeshData) -> usize {
    data.index_lists().map(<[u32]>::len).sum()
}

/// The detail levels of a mesh whose indices begin at `start`.
fn levels(data: &MeshData, start: u32) -> Vec<(Range<u32>, f32)> {
    let mut end = start + data.indices.len() as u32;
    let place = |level: &DetailLevel| {
        let start = end;
        end += level.indices.len() as u32;
        (start..end, level.error)
    };
    data.detail_levels.iter().map(place).collect()
}

pub(crate) struct Page {
    pub(crate) buffer: wgpu::Buffer,
    /// Bind group 3, for a page of vertices.
    pub(crate) group: Option<wgpu::BindGroup>,
    free: Ranges,
}

/// The pages of vertices, and those of indices.
#[derive(Default)]
pub(crate) struct GeometryPool(pub(crate) [Slab<Page>; 2]);

impl GeometryPool {
    pub(super) fn bytes(&self) -> u64 {
        self.0.iter().flatten().map(|(_, page)| page.buffer.size()).sum()
    }

    pub(super) fn allocate(&mut self, gpu: &Gpu, data: &MeshData, ready_after: u64) -> GpuGeometry {
        let (vertex_page, words) = self.take(gpu, 0, vertex_words(data) as u32);
        let (index_page, indices) = self.take(gpu, 1, index_count(data) as u32);
        let full = indices.start..indices.start + data.indices.len() as u32;
        let levels = levels(data, indices.start);
        let block = Block {
            vertex_page,
            words,
            vertex_count: data.positions.len() as u32,
            index_page,
            indices,
        };
        let (lists, variant) = (list_bits(data), Variant::of_mesh(data));
        GpuGeometry { block, full, levels, lists, variant, ready_after, bin: gpu.bin.clone() }
    }

    fn take(&mut self, gpu: &Gpu, kind: usize, length: u32) -> (usize, Range<u32>) {
        use wgpu::BufferUsages as Usage;
        let pages = &mut self.0[kind];
        let found = pages.iter_mut().find_map(|(at, page)| Some((at, page.free.take(length)?)));
        found.unwrap_or_else(|| {
            let (words, usage) =
                (length.max(PAGE_WORDS[kind]), [Usage::STORAGE, Usage::INDEX][kind]);
            let buffer = gpu.buffer("geometry", u64::from(words) * 4, usage | Usage::COPY_DST);
            let group =
                (kind == 0).then(|| gpu.bind(&gpu.layouts.page, 0, &[buffer.as_entire_binding()]));
            let mut free = Ranges::new(words);
            let run = free.take(length).expect("the page was made to fit");
            (pages.insert(Page { buffer, group, free }), run)
        })
    }

    pub(super) fn free(&mut self, block: Block) {
        let runs = [(block.vertex_page, block.words), (block.index_page, block.indices)];
        for (pages, (page, run)) in self.0.iter_mut().zip(runs) {
            pages[page].free.give_back(run);
            if pages[page].free.is_unused() {
                pages.remove(page).buffer.destroy();
            }
        }
    }

    /// Writes the part of a mesh that lies in `wanted`, which counts bytes through its vertices and
    /// then its indices. Says how many bytes that was.
    pub(super) fn write(
        &self,
        gpu: &Gpu,
        block: &Block,
        data: &MeshData,
        wanted: Range<u64>,
    ) -> u64 {
        let [vertex_pages, index_pages] = &self.0;
        let (mut passed, mut written) = (0, 0);
        let mut write = |page: &Page, to: u64, (length, bytes): (usize, &[u8])| {
            let [start, end] =
                [wanted.start, wanted.end].map(|at| at.saturating_sub(passed).min(length as u64));
            if start < end {
                let zeros = vec![0; if bytes.is_empty() { (end - start) as usize } else { 0 }];
                let bytes = bytes.get(start as usize..end as usize).unwrap_or(&zeros);
                gpu.queue.write_buffer(&page.buffer, to + start, bytes);
            }
            (passed, written) = (passed + length as u64, written + end - start);
        };
        let mut to = u64::from(block.words.start) * 4;
        for run in runs(data) {
            write(&vertex_pages[block.vertex_page], to, run);
            to += run.0 as u64;
        }
        let mut to = u64::from(block.indices.start) * 4;
        for indices in data.index_lists().map(cast_slice::<_, u8>) {
            write(&index_pages[block.index_page], to, (indices.len(), indices));
            to += indices.len() as u64;
        }
        written
    }
}

impl Block {
    pub(super) fn vertex_bytes(&self) -> u64 {
        self.words.len() as u64 * 4
    }

    pub(super) fn bytes(&self) -> u64 {
        self.vertex_bytes() + self.indices.len() as u64 * 4
    }
}
