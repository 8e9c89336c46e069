//! A room of the sample dungeon, with 16 shadowed torches and a knight who walks along one wall.

use std::f32::consts::FRAC_PI_2;
use std::path::Path;
use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::*;

pub(crate) const TORCH_RANGE: f32 = 8.0;

pub(crate) struct Knight {
    model: Arc<Model>,
    id: ObjectId,
    pose: Pose,
}

impl Knight {
    /// Puts him where he is in a frame, and says where that is.
    pub(crate) fn walk(&mut self, scene: &mut Scene, frame: usize) -> DVec3 {
        let (seconds, clip) = (frame as f64 / 60.0, self.model.find_clip("Walking_A").unwrap());
        let place = DVec3::new(-7.5, 0.05, seconds * 2.0 - 3.0);
        self.model.sample(clip, seconds as f32 % 1.0, &mut self.pose);
        scene.set_pose(self.id, &self.pose);
        scene.set_position(self.id, place);
        place
    }
}

pub(crate) fn camera() -> Camera {
    Camera::looking_at(DVec3::new(0.0, 19.0, 11.0), DVec3::Z)
}

pub(crate) fn build(scene: &mut Scene, samples: &Path) -> Knight {
    let load = |path: &str| {
        let file = std::fs::read(samples.join(path)).unwrap();
        Arc::new(Model::load(file, |name: &str| std::fs::read(name)).unwrap())
    };
    let [floor, wall, torch, pillar] = ["floor_tile_large", "wall", "torch_mounted", "pillar"]
        .map(|name| load(&format!("dungeon/{name}.glb")));
    let mut put = |model: &Arc<Model>, place: Vec3, turn: Quat| {
        let id = scene.add(model);
        scene.set_transform(id, (turn * place).into(), turn, Vec3::ONE);
    };
    let along = |at: u8| f32::from(at) * 4.0 - 8.0;
    for at in 0..25 {
        put(&floor, Vec3::new(along(at % 5), 0.0, along(at / 5)), Quat::IDENTITY);
    }
    let mut lights = Vec::new();
    for turn in (0..4_u8).map(|side| Quat::from_rotation_y(f32::from(side) * FRAC_PI_2)) {
        put(&pillar, Vec3::new(5.0, 0.0, 5.0), turn);
        (0..5).for_each(|at| put(&wall, Vec3::new(along(at), 0.0, -10.0), turn));
        for x in (0..4).map(|at| along(at) + 2.0) {
            put(&torch, Vec3::new(x, 2.0, -9.5), turn);
            let (flame, color) = (turn * Vec3::new(x, 3.0, -9.0), Color::linear(1.0, 0.6, 0.3));
            lights.push(Light::point(flame.into(), color, 12.0, TORCH_RANGE).with_shadows());
        }
    }
    scene.lights = lights;
    scene.environment.sky = Sky::Color(Color::BLACK);
    let model = load("game-art/kaykit-adventurers/Knight.glb");
    Knight { id: scene.add(&model), model, pose: Pose::default() }
}
