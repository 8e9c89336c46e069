use floptle_luau::Object;
use glam::DVec3;

use super::Class;
use super::arguments::within;
use crate::world::transform;

#[derive(Clone, Copy)]
pub(super) struct TheCamera;

impl Object for TheCamera {
    const CLASS: &'static str = "Camera";

    fn to_bits(self) -> u64 {
        0
    }

    fn from_bits(_: u64) -> Self {
        Self
    }
}

pub(super) fn class() -> Class<TheCamera> {
    Class::new()
        .label(|_, _| Some("the camera".into()))
        .position(
            "pos",
            |world, _| Some(world.camera.motion.get().pos),
            |world, _, pos| {
                world.camera.motion.set_pos(pos, world.tick);
                Ok(())
            },
        )
        .get_direct("angles", |world, _| Some(world.camera.motion.angles()))
        .set("angles", |world, _, angles| {
            world.camera.motion.set_angles(angles, world.tick);
            Ok(())
        })
        .get_direct("forward", |world, _| Some(world.camera.motion.get().rotation * DVec3::NEG_Z))
        .get_direct("right", |world, _| Some(world.camera.motion.get().rotation * DVec3::X))
        .get_direct("fov", |world, _| Some(world.camera.fov))
        .set("fov", |world, _, fov| within(fov, 1.0..=170.0).map(|fov| world.camera.fov = fov))
        .method("lookAt", |call, _| {
            let target: DVec3 = call.arg("target")?;
            let motion = &mut call.world.camera.motion;
            if let Some(rotation) = transform::facing(motion.get().pos - target) {
                motion.set_rotation(rotation, call.world.tick);
            }
            Ok(())
        })
        .method("teleport", |call, _| {
            let pos = call.arg("pos")?;
            call.world.camera.motion.set_pos(pos, call.world.tick);
            call.world.camera.motion.jump(call.world.tick);
            Ok(())
        })
}
