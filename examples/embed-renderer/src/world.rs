//! Something to look at, made from raw vertices and pixels.

use std::f64::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::{Color, Material, MeshData, Model, ObjectId, Picture, Scene, Shape, Texture};

const CRATES: usize = 24;

pub(crate) struct World {
    pub(crate) scene: Scene,
    crates: Vec<ObjectId>,
}

impl World {
    pub(crate) fn new() -> Result<Self> {
        let mut scene = Scene::new();
        scene.add(&Arc::new(Model::from_mesh(hills(), Material::default())?));
        let base_texture = Some(Texture::new(planks()?));
        let model =
            Arc::new(Model::shape(Shape::Box, Material { base_texture, ..Material::default() }));
        let crates = (0..CRATES).map(|_| scene.add(&model)).collect();
        Ok(Self { scene, crates })
    }

    pub(crate) fn set_time(&mut self, seconds: f64) {
        self.scene.time = seconds;
        for (index, &id) in self.crates.iter().enumerate() {
            let angle = index as f64 / CRATES as f64 * TAU + seconds * 0.2;
            let position =
                DVec3::new(angle.cos() * 6.0, 2.0 + (angle * 3.0).sin() * 0.6, angle.sin() * 6.0);
            self.scene.set_transform(id, position, Quat::from_rotation_y(angle as f32), Vec3::ONE);
        }
    }
}

/// Vertex-painted ground. It has no normals, so it is shaded flat.
fn hills() -> MeshData {
    const SIDE: u32 = 25;
    let mut mesh = MeshData::default();
    for at in 0..SIDE * SIDE {
        let [x, z] = [at % SIDE, at / SIDE].map(|step| step as f32 - (SIDE / 2) as f32);
        let height = (x * 0.6).sin() * (z * 0.5).cos() * 0.8;
        mesh.positions.push([x, height, z]);
        mesh.colors.push(Color::srgb(0.4 + height * 0.2, 0.62, 0.3).to_array());
        if at % SIDE > 0 && at / SIDE > 0 {
            mesh.indices.extend([at, at - SIDE, at - 1, at - 1, at - SIDE, at - SIDE - 1]);
        }
    }
    mesh
}

fn planks() -> Result<Picture> {
    let row = |y| if y % 16 < 2 { [90, 55, 30, 255] } else { [200, 140, 80, 255] }.repeat(64);
    Ok(Picture::new(64, 64, (0..64).flat_map(row).collect())?)
}
