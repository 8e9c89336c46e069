//! The queue of loads, which reach the GPU a share at a time. A thing is ready once it has passed.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use super::coverage::Coverage;
use super::geometry::{GeometryPool, GpuGeometry};
use super::mipmaps::Mipmaps;
use super::pictures::{self, Progress};
use super::textures::GpuTexture;
use crate::graph::Gpu;
use crate::{Bands, MeshData, Picture};

/// Less than this is left for the next frame.
const SMALLEST_UPLOAD: u64 = 256;

enum Upload {
    Geometry {
        data: Arc<MeshData>,
        geometry: Weak<GpuGeometry>,
        done: u64,
    },
    Picture {
        rows: Rows,
        texture: Weak<GpuTexture>,
        progress: Progress,
    },
    /// A streamed texture with no preview, which is loaded elsewhere.
    Wait {
        texture: Weak<GpuTexture>,
        _picture: Arc<Picture>,
    },
}

pub(super) enum Rows {
    Decoded(Arc<Picture>),
    /// A picture that holds only its file.
    Deferred(Bands),
}

#[derive(Default)]
pub(super) struct Uploads {
    queue: VecDeque<Upload>,
    pub(super) finished: u64,
}

/// What one frame may still spend.
pub(super) struct Budget {
    pub(super) bytes: u64,
    pub(super) decoded_pixels: u32,
    pub(super) encoded_pixels: u32,
}

impl Uploads {
    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// How many will have finished when the next to be added has.
    pub(super) fn next_number(&self) -> u64 {
        self.finished + self.queue.len() as u64 + 1
    }

    pub(super) fn add_geometry(&mut self, data: &Arc<MeshData>, geometry: &Arc<GpuGeometry>) {
        let (data, geometry) = (Arc::clone(data), Arc::downgrade(geometry));
        self.queue.push_back(Upload::Geometry { data, geometry, done: 0 });
    }

    pub(super) fn add_picture(&mut self, picture: &Arc<Picture>, held: &Arc<GpuTexture>) {
        let rows = Rows::of(picture, held);
        let (texture, progress) = (Arc::downgrade(held), Progress::default());
        self.queue.push_back(Upload::Picture { rows, texture, progress });
    }

    pub(super) fn add_wait(&mut self, picture: &Arc<Picture>, held: &Arc<GpuTexture>) {
        self.queue.push_back(Upload::Wait {
            texture: Arc::downgrade(held),
            _picture: Arc::clone(picture),
        });
    }

    /// Works until the budget is spent.
    pub(super) fn work(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (pool, mipmaps): (&GeometryPool, &mut Mipmaps),
        left: &mut Budget,
    ) {
        while left.bytes >= SMALLEST_UPLOAD
            && let Some(upload) = self.queue.front_mut()
        {
            let is_done = match upload {
                Upload::Geometry { data, geometry, done } => {
                    geometry.upgrade().is_none_or(|held| {
                        let written =
                            pool.write(gpu, &held.block, data, *done..*done + left.bytes / 4 * 4);
                        (*done, left.bytes) = (*done + written, left.bytes - written);
                        *done == held.block.bytes()
                    })
                }
                Upload::Picture { rows, texture, progress } => texture
                    .upgrade()
                    .is_none_or(|held| rows.fill(gpu, encoder, (&held, progress), mipmaps, left)),
                Upload::Wait { texture, .. } => {
                    texture.upgrade().is_none_or(|held| !held.is_blank())
                }
            };
            if !is_done {
                break;
            }
            self.queue.pop_front();
            self.finished += 1;
        }
    }
}

impl Rows {
    pub(super) fn of(picture: &Arc<Picture>, held: &GpuTexture) -> Self {
        let texture = held.view.texture();
        let fits = (texture.width(), texture.height()) == (picture.width(), picture.height());
        let bands = picture.undecoded().filter(|_| fits);
        bands.map_or_else(|| Self::Decoded(Arc::clone(picture)), Self::Deferred)
    }

    /// Writes what it can afford, and says whether the texture is whole, with its mipmaps.
    pub(super) fn fill(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (held, progress): (&GpuTexture, &mut Progress),
        mipmaps: &mut Mipmaps,
        left: &mut Budget,
    ) -> bool {
        // Its pipeline is compiled while the rows are on their way.
        let is_ready = mipmaps.prepare(gpu, held);
        self.write(gpu, held, progress, left) && is_ready && {
            let scales = progress.coverage.as_ref().map(Coverage::scales);
            mipmaps.make(gpu, encoder, held, &scales.unwrap_or_default())
        }
    }

    /// Writes what it can afford, and says whether that was the last.
    fn write(
        &mut self,
        gpu: &Gpu,
        held: &GpuTexture,
        progress: &mut Progress,
        left: &mut Budget,
    ) -> bool {
        let height = held.view.texture().height();
        match self {
            Self::Decoded(picture) => {
                let rows = pictures::upload_rows(gpu, picture, held, progress, left.bytes);
                left.bytes -= rows.len() as u64 * pictures::row_cost(gpu, picture);
            }
            Self::Deferred(bands) => {
                let mut band = Vec::new();
                while progress.next_row < height
                    && left.decoded_pixels > 0
                    && left.bytes >= u64::from(Bands::MAX_PIXELS) * 4
                {
                    band.clear();
                    if bands.decode_next(&mut band).is_err() {
                        progress.next_row = height;
                        break;
                    }
                    pictures::write_rows(gpu, held, progress, &band);
                    left.bytes -= band.len() as u64;
                    let effort = band.len() as u32 / 4 * bands.effort();
                    left.decoded_pixels = left.decoded_pixels.saturating_sub(effort);
                }
            }
        }
        progress.next_row >= height
    }
}
