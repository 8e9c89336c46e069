//! The camera, the sky and the effects, as far as the quality level allows.

use floptle_render::{Camera, Effects, Environment, Projection, Scene, Shading, Sky};
use floptle_sim::components::Lens;
use floptle_sim::{NodeId, State};

use super::library::Library;
use super::objects::Drawn;
use crate::Quality;
use crate::world::World;
use crate::world::shaders::ShaderUse;

/// What a node sees, `fraction` of the way through the last tick.
pub(super) fn camera(state: &State, id: NodeId, fraction: f64) -> Camera {
    let node = &state.tree[id];
    let lens: Lens = node.component().cloned().unwrap_or_default();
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

pub(super) fn update(
    scene: &mut Scene,
    effects: &mut Effects,
    library: &mut Library,
    world: &World,
    fraction: f64,
) {
    let (look, state) = (&world.look, &world.state);
    let probes = std::mem::take(&mut scene.environment.probes);
    scene.environment = Environment { probes, ..look.environment.clone() };
    if let Some(picture) = look.sky_picture.as_ref().and_then(|path| world.assets.picture(path)) {
        scene.environment.sky = Sky::Picture(picture);
    }
    scene.layer_2d.ambient = look.sprite_ambient;
    scene.lines.clone_from(&world.lines);

    effects.clone_from(&look.effects);
    effects.lookup_table = look.lookup_table.as_ref().and_then(|path| world.assets.picture(path));
    let mut shading =
        |it: &ShaderUse| library.shading(&it.path, &it.params, &world.assets).as_deref().cloned();
    scene.environment.sky_shading = look.sky_shader.as_ref().and_then(&mut shading);
    let first = look
        .shader
        .clone()
        .and_then(|path| shading(&ShaderUse { path, params: Default::default() }));
    effects.chain.extend(first.map(|mut first: Shading| {
        // One that declares its own `Params` has no use for these.
        drop(first.set("params", look.shader_params.map(glam::Vec4::from)));
        first
    }));
    effects.chain.extend(look.chain.iter().filter_map(shading));
    let is_moving = |id| state.tree[id].motion.is_moving(state.tick);
    let is_blurred = look.motion_blur > 0.0 && state.tree.lineage(state.camera()).any(is_moving);
    let earlier = || camera(state, state.camera(), fraction - look.motion_blur);
    effects.motion_blur_from = is_blurred.then(earlier);

    if world.app.quality <= Quality::Medium {
        effects.lod_threshold *= if world.app.quality == Quality::Low { 4.0 } else { 2.0 };
        (effects.ambient_occlusion, effects.depth_of_field, effects.motion_blur_from) =
            (None, None, None);
        effects
            .shadows
            .iter_mut()
            .for_each(|shadows| shadows.resolution = shadows.resolution.min(512));
    }
    if world.app.quality == Quality::Low {
        (effects.shadows, effects.bloom, effects.fxaa, effects.msaa) = (None, None, false, false);
    }
}
