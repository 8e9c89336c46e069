//! The camera, the sky and the effects, as far as the quality level allows.

use floptle_render::{Camera, CustomEffect, Effects, Projection, Scene, Sky};
use floptle_sim::State;

use super::objects::Drawn;
use crate::world::World;
use crate::{Asset, Quality};

/// As it is `fraction` of the way through the last tick.
pub(super) fn camera(state: &State, fraction: f64) -> Camera {
    let (node, lens) = (&state.tree[state.camera()], state.lens());
    let mut at = node.motion.drawn(state.tick, fraction);
    if node.parent().is_some() {
        at = at.rigid_within(Drawn::of(state, node.parent(), fraction).matrix());
    }
    let projection = match lens.orthographic {
        Some(height) => Projection::Orthographic { height: height as f32 },
        None => Projection::Perspective { fov_y: lens.fov.to_radians() as f32 },
    };
    let (position, rotation, near) = (at.pos, at.rotation.as_quat(), lens.near as f32);
    Camera { position, rotation, projection, near, ..Camera::default() }
}

pub(super) fn update(scene: &mut Scene, effects: &mut Effects, world: &World, fraction: f64) {
    let (look, state) = (&world.look, &world.state);
    scene.environment.clone_from(&look.environment);
    if let Some(picture) = look.sky_picture.as_ref().and_then(|path| world.assets.picture(path)) {
        scene.environment.sky = Sky::Picture(picture);
    }
    scene.layer_2d.ambient = look.sprite_ambient;
    scene.lines.clone_from(&world.lines);

    effects.clone_from(&look.effects);
    effects.custom = look.shader.as_ref().and_then(|path| match world.assets.get(path)? {
        Asset::Shader(wgsl) => Some(CustomEffect {
            name: path.as_str().into(),
            wgsl: wgsl.clone(),
            params: look.shader_params,
        }),
        _ => None,
    });
    let is_moving = |id| state.tree[id].motion.is_moving(state.tick);
    let is_blurred = look.motion_blur > 0.0 && state.tree.lineage(state.camera()).any(is_moving);
    let earlier = || camera(state, fraction - look.motion_blur);
    effects.motion_blur_from = is_blurred.then(earlier);

    if world.app.quality <= Quality::Medium {
        (effects.ambient_occlusion, effects.depth_of_field, effects.motion_blur_from) =
            (None, None, None);
        effects
            .shadows
            .iter_mut()
            .for_each(|shadows| shadows.resolution = shadows.resolution.min(512));
    }
    if world.app.quality == Quality::Low {
        (effects.shadows, effects.bloom, effects.fxaa) = (None, None, false);
    }
}
