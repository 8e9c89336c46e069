//! A large mesh and a video's picture, both replaced on each frame.

use floptle_render::*;

const SIDE: u32 = 317;
const VIDEO: [u32; 2] = [1920, 1080];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

enum Sink {
    Handles(MeshHandle, TextureHandle),
    Bare(wgpu::Buffer, wgpu::Texture),
}

pub(super) struct Stream {
    sink: Sink,
    /// Two shapes, which take turns.
    waves: [MeshData; 2],
    picture: Vec<u8>,
}

fn wave(phase: f32) -> MeshData {
    let mut mesh = MeshData::default();
    for at in 0..SIDE * SIDE {
        let [u, v] = [at % SIDE, at / SIDE].map(|step| step as f32 / SIDE as f32);
        mesh.positions.push([u - 0.5, (u * 9.0 + phase).sin() * 0.05, v - 0.5]);
        mesh.normals.push([0.0, 1.0, 0.0]);
        mesh.uvs.push([u, v]);
        if at % SIDE > 0 && at / SIDE > 0 {
            mesh.indices.extend([at, at - SIDE, at - 1, at - 1, at - SIDE, at - SIDE - 1]);
        }
    }
    mesh
}

impl Stream {
    fn new(sink: Sink) -> Self {
        let picture = vec![200; (VIDEO[0] * VIDEO[1] * 4) as usize];
        Self { sink, waves: [0.0, 1.0].map(wave), picture }
    }

    pub(super) fn in_scene(scene: &mut Scene) -> Self {
        let (mesh, material) = (MeshHandle::new(wave(0.0)).unwrap(), MaterialHandle::default());
        let video = TextureHandle::new("video", TextureLayout::new(FORMAT, VIDEO)).unwrap();
        video.edit(0, |texels| texels.fill(255)).unwrap();
        material.set_map(Map::Base, Some(&video));
        scene.add_mesh(&mesh, &material);
        Self::new(Sink::Handles(mesh, video))
    }

    pub(super) fn bare(device: &wgpu::Device) -> Self {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(SIDE * SIDE) * 32,
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: VIDEO[0], height: VIDEO[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self::new(Sink::Bare(buffer, texture))
    }

    /// Hands over the next shape and picture, and says whether they are to be drawn.
    pub(super) fn rewrite(&mut self, queue: &wgpu::Queue) -> bool {
        self.waves.swap(0, 1);
        let MeshData { positions, normals, uvs, .. } = &self.waves[0];
        match &self.sink {
            Sink::Handles(mesh, video) => {
                mesh.edit_vertices(|own| {
                    own.positions.copy_from_slice(positions);
                    own.normals.copy_from_slice(normals);
                    own.uvs.copy_from_slice(uvs);
                });
                video.swap(0, &mut self.picture).unwrap();
            }
            Sink::Bare(buffer, texture) => {
                let mut at = 0;
                for list in [positions.as_flattened(), normals.as_flattened(), uvs.as_flattened()] {
                    queue.write_buffer(buffer, at, bytemuck::cast_slice(list));
                    at += size_of_val(list) as u64;
                }
                let bytes_per_row = Some(VIDEO[0] * 4);
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
                queue.write_texture(texture.as_image_copy(), &self.picture, layout, texture.size());
            }
        }
        matches!(self.sink, Sink::Handles(..))
    }
}
