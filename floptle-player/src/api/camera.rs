use floptle_luau::{Finite, ScriptError};
use floptle_render::Projection;
use glam::{DQuat, DVec2, DVec3};

use super::Class;
use super::arguments::within;
use super::quat::Quat;
use crate::world::{NodeId, World, transform};

singleton!(TheCamera, "Camera");

pub(super) fn class() -> Class<TheCamera> {
    lens(place(Class::new().label(|_, _| Some("the camera".into()))))
}

fn turn(world: &mut World, rotation: DQuat) {
    world.camera.motion.set_rotation(rotation, world.tick);
}

fn place(class: Class<TheCamera>) -> Class<TheCamera> {
    class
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
        .get("rotation", |world, _| Quat(world.camera.motion.get().rotation).to_table(world))
        .set("rotation", |world, _, Quat(rotation)| {
            turn(world, rotation);
            Ok(())
        })
        .get_direct("forward", |world, _| Some(world.camera.motion.get().rotation * DVec3::NEG_Z))
        .get_direct("right", |world, _| Some(world.camera.motion.get().rotation * DVec3::X))
        .method("lookAt", |call, _| {
            let away = call.world.camera.motion.get().pos - call.arg::<DVec3>("target")?;
            transform::facing(away).inspect(|&rotation| turn(call.world, rotation));
            Ok(())
        })
        .method("teleport", |call, _| {
            let pos = call.arg("pos")?;
            call.world.camera.motion.set_pos(pos, call.world.tick);
            call.world.camera.motion.jump(call.world.tick);
            Ok(())
        })
}

fn lens(class: Class<TheCamera>) -> Class<TheCamera> {
    class
        .get_direct("fov", |world, _| Some(world.camera.fov))
        .set("fov", |world, _, fov| within(fov, 1.0..=170.0).map(|fov| world.camera.fov = fov))
        .get("orthographic", |world, _| Ok(world.camera.orthographic))
        .set("orthographic", |world, _, height: Option<Finite>| {
            world.camera.orthographic =
                height.map(|height| within(height, 1e-3..=1e6)).transpose()?;
            Ok(())
        })
        .method("copy", |call, _| {
            let (node, world): (NodeId, _) = (call.arg("node")?, &mut *call.world);
            let (_, rotation, pos) = world.tree.world_matrix(node).to_scale_rotation_translation();
            if !rotation.is_finite() || !pos.is_finite() {
                return Err(ScriptError::new("that node is flat, so it faces no way"));
            }
            world.camera.motion.set_pos(pos, world.tick);
            turn(world, rotation.normalize());
            let lens: Option<Projection> =
                world.attachments(node).and_then(|attachments| attachments.lens);
            lens.inspect(|&lens| world.camera.set_lens(lens));
            Ok(())
        })
        .method("ray", |call, _| {
            let (Finite(x), Finite(y)) = (call.arg("x")?, call.arg("y")?);
            Ok(call.world.camera.ray(DVec2::new(x, y), call.world.input.screen().as_dvec2()))
        })
        .method("project", |call, _| {
            let point = call.arg("point")?;
            Ok(call
                .world
                .camera
                .project(point, call.world.input.screen().as_dvec2())
                .map(<(f64, f64)>::from))
        })
}
