//! The models and pictures that the GPU holds.
//!
//! The store keeps only weak references, so a model stays for exactly as long as someone else
//! holds its `Arc`. Uploads wait in one queue, and a thing is ready once the queue has passed it.

mod geometry;
mod materials;
mod premultiply;
mod textures;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use glam::Vec3;
use slab::Slab;

pub(crate) use self::geometry::Vertex;
use self::geometry::{Block, GeometryPool};
pub(crate) use self::materials::MAPS;
use self::materials::{GpuMaterial, Materials};
use self::textures::{GpuTexture, Reading, Textures};
use super::graph::Gpu;
use super::variants::Variant;
use crate::{Bands, MeshData, Model, Picture};

/// Less than this is left for the next frame; it is more than any one vertex takes.
const SMALLEST_UPLOAD: u64 = 256;

/// One primitive as one node draws it.
pub(crate) struct GpuPart {
    pub(crate) variant: Variant,
    pub(crate) material: Arc<GpuMaterial>,
    pub(crate) block: Block,
    /// Keeps the block from being freed.
    _geometry: Arc<GpuGeometry>,
    /// The row of its matrix, or first joint, in a palette.
    pub(crate) matrix_row: u32,
    pub(crate) skinned: bool,
    /// Where its morph weights start in a palette, in numbers.
    pub(crate) first_weight: u32,
    pub(crate) morph_targets: u32,
    /// The sphere around it at rest, in the model's space.
    pub(crate) center: Vec3,
    pub(crate) radius: f32,
}

/// Vertices that any number of models draw.
struct GpuGeometry {
    data: Arc<MeshData>,
    block: Block,
}

pub(crate) struct GpuModel {
    source: Weak<Model>,
    pub(crate) parts: Vec<GpuPart>,
    /// It can be drawn once this many uploads have finished.
    ready_after: u64,
}

struct LoosePicture {
    source: Weak<Picture>,
    texture: Arc<GpuTexture>,
    ready_after: u64,
}

enum Upload {
    Geometry {
        geometry: Weak<GpuGeometry>,
        done: u64,
    },
    Picture {
        picture: Arc<Picture>,
        texture: Weak<GpuTexture>,
        next_row: u32,
    },
    /// A picture that holds only its file.
    Bands {
        bands: Bands,
        texture: Weak<GpuTexture>,
        next_row: u32,
    },
}

pub(crate) struct Store {
    pub(crate) geometry: GeometryPool,
    textures: Textures,
    materials: Materials,
    models: Slab<GpuModel>,
    /// Indices into `models` by address, which a `Weak` keeps from being reused.
    model_at: HashMap<usize, usize>,
    /// By the address of their data.
    geometries: HashMap<usize, Arc<GpuGeometry>>,
    loose: HashMap<usize, LoosePicture>,
    uploads: VecDeque<Upload>,
    finished: u64,
}

impl Store {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            geometry: GeometryPool::default(),
            textures: Textures::new(gpu),
            materials: Materials::default(),
            models: Slab::default(),
            model_at: HashMap::new(),
            geometries: HashMap::new(),
            loose: HashMap::new(),
            uploads: VecDeque::new(),
            finished: 0,
        }
    }

    pub(crate) fn is_uploading(&self) -> bool {
        !self.uploads.is_empty()
    }

    /// The bytes held for geometry, and for pictures.
    pub(crate) fn bytes(&self) -> (u64, u64) {
        (self.geometry.bytes(), self.textures.bytes())
    }

    pub(crate) fn model(&self, index: usize) -> &GpuModel {
        &self.models[index]
    }

    pub(crate) fn is_ready(&self, index: usize) -> bool {
        self.model(index).ready_after <= self.finished
    }

    /// The texture of an admitted picture, once it is filled. Its colour is premultiplied.
    pub(crate) fn picture(&self, picture: &Arc<Picture>) -> Option<&wgpu::TextureView> {
        let loose = self.loose.get(&Arc::as_ptr(picture).addr())?;
        (loose.ready_after <= self.finished).then_some(&loose.texture.view)
    }

    /// Finds a model, or makes room for it and queues its uploads. Says whether it is new.
    pub(crate) fn admit(&mut self, gpu: &Gpu, model: &Arc<Model>) -> (usize, bool) {
        let address = Arc::as_ptr(model).addr();
        if let Some(&index) = self.model_at.get(&address) {
            return (index, false);
        }
        let mut parts = Vec::new();
        for part in model.rig().parts() {
            let primitive = model.primitive(part);
            let data = primitive.geometry.shared_data();
            let geometry = self.geometries.entry(Arc::as_ptr(data).addr()).or_insert_with(|| {
                let block = self.geometry.allocate(gpu, data);
                let new = Arc::new(GpuGeometry { data: Arc::clone(data), block });
                self.uploads
                    .push_back(Upload::Geometry { geometry: Arc::downgrade(&new), done: 0 });
                new
            });
            let material = self.materials.get(gpu, &primitive.material, |picture, srgb| {
                let reading = if srgb { Reading::Color } else { Reading::Data };
                admit_texture(gpu, &mut self.textures, &mut self.uploads, picture, reading)
            });
            let first_weight =
                model.rig().first_weight_row() * 4 + model.weight_range(part.node).start;
            parts.push(GpuPart {
                variant: Variant::of(part, primitive),
                material,
                block: geometry.block.clone(),
                _geometry: Arc::clone(geometry),
                matrix_row: part.matrix as u32 * 3,
                skinned: part.skinned,
                first_weight: first_weight as u32,
                morph_targets: data.morph_targets.len() as u32,
                center: part.bounds.center(),
                radius: part.bounds.radius(),
            });
        }
        let (source, ready_after) = (Arc::downgrade(model), self.queued());
        let index = self.models.insert(GpuModel { source, parts, ready_after });
        self.model_at.insert(address, index);
        (index, true)
    }

    /// Queues a picture that belongs to no model, unless it is here already.
    pub(crate) fn admit_picture(&mut self, gpu: &Gpu, picture: &Arc<Picture>) {
        let address = Arc::as_ptr(picture).addr();
        if !self.loose.contains_key(&address) {
            let texture = admit_texture(
                gpu,
                &mut self.textures,
                &mut self.uploads,
                picture,
                Reading::Premultiplied,
            );
            let (source, ready_after) = (Arc::downgrade(picture), self.queued());
            self.loose.insert(address, LoosePicture { source, texture, ready_after });
        }
    }

    fn queued(&self) -> u64 {
        self.finished + self.uploads.len() as u64
    }

    /// Frees whatever nobody holds any more.
    pub(crate) fn sweep(&mut self) {
        let held = self.model_at.len() + self.loose.len();
        self.models.retain(|_, model| {
            let is_held = model.source.strong_count() > 0;
            if !is_held {
                self.model_at.remove(&model.source.as_ptr().addr());
            }
            is_held
        });
        self.loose.retain(|_, loose| loose.source.strong_count() > 0);
        if held != self.model_at.len() + self.loose.len() {
            for (_, unused) in self.geometries.extract_if(|_, held| Arc::strong_count(held) == 1) {
                self.geometry.free(&unused.block);
            }
            self.materials.forget_unused();
            self.textures.forget_unused();
        }
    }

    /// Works through the queue until `budget` bytes are sent or `pixels` are decoded, and says how
    /// many bytes that was.
    pub(crate) fn upload(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (budget, mut pixels): (u64, u32),
    ) -> u64 {
        let (mut left, mut band) = (budget, Vec::new());
        while left >= SMALLEST_UPLOAD
            && let Some(upload) = self.uploads.front_mut()
        {
            match upload {
                Upload::Geometry { geometry, done } => {
                    if let Some(GpuGeometry { data, block }) = geometry.upgrade().as_deref() {
                        let written = self.geometry.upload(gpu, block, data, *done, left);
                        (*done, left) = (*done + written, left - written);
                        if *done < data.gpu_bytes() {
                            continue;
                        }
                    }
                }
                Upload::Picture { picture, texture, next_row } => {
                    if let Some(held) = texture.upgrade() {
                        let texture = held.view.texture();
                        let rows = textures::upload_rows(gpu, picture, &held, *next_row, left);
                        left -= rows.len() as u64 * textures::row_cost(gpu, picture);
                        *next_row = rows.end;
                        if rows.end < texture.height() {
                            break;
                        }
                        self.textures.make_mipmaps(gpu, encoder, texture);
                    }
                }
                Upload::Bands { bands, texture, next_row } => {
                    if let Some(held) = texture.upgrade() {
                        if pixels == 0 || left < u64::from(Bands::MAX_PIXELS) * 4 {
                            break;
                        }
                        band.clear();
                        let texture = held.view.texture();
                        if bands.decode_next(&mut band).is_ok() {
                            *next_row += textures::write_rows(gpu, &held, *next_row, &band);
                            left -= band.len() as u64;
                            pixels = pixels.saturating_sub(band.len() as u32 / 4 * bands.effort());
                            if *next_row < texture.height() {
                                continue;
                            }
                        }
                        self.textures.make_mipmaps(gpu, encoder, texture);
                    }
                }
            }
            self.uploads.pop_front();
            self.finished += 1;
        }
        budget - left
    }
}

fn admit_texture(
    gpu: &Gpu,
    textures: &mut Textures,
    uploads: &mut VecDeque<Upload>,
    picture: &Arc<Picture>,
    reading: Reading,
) -> Arc<GpuTexture> {
    let (texture, is_new) = textures.get(gpu, picture, reading);
    if is_new {
        let fits = texture.view.texture().width() == picture.width()
            && texture.view.texture().height() == picture.height();
        let (picture, texture) = (picture.clone(), Arc::downgrade(&texture));
        uploads.push_back(match picture.undecoded().filter(|_| fits) {
            Some(bands) => Upload::Bands { bands, texture, next_row: 0 },
            None => Upload::Picture { picture, texture, next_row: 0 },
        });
    }
    texture
}
