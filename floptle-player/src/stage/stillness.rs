//! Tells whether a frame would show anything that the last did not.

use floptle_render::{Camera, Decal, Effects, Environment, Layer2d, Light, Line, Scene, Solid};

use super::Stage;

#[derive(Default)]
pub(super) struct Stillness {
    /// Whether an object or the interface has changed since the last look.
    pub(super) is_stirred: bool,
    pub(super) is_animated: bool,
    time: f64,
    /// Kept only while nothing stirs, so that a busy game pays for no copies.
    last: Option<Listed>,
}

/// What is listed afresh for each frame.
struct Listed {
    camera: Camera,
    effects: Effects,
    environment: Environment,
    lights: Vec<Light>,
    solids: Vec<Solid>,
    lines: Vec<Line>,
    decals: Vec<Decal>,
    layer_2d: Layer2d,
    emitters: usize,
}

impl Stage {
    /// Whether it may look different from when this was last called.
    pub fn has_changed(&mut self) -> bool {
        let Self { stillness, camera, effects, scene, .. } = self;
        let Scene { environment, lights, solids, lines, layer_2d, emitters, time, .. } = &*scene;
        let follows_time =
            stillness.is_animated || !emitters.is_empty() || effects.custom.is_some();
        let has_aged = std::mem::replace(&mut stillness.time, *time) != *time;
        if std::mem::take(&mut stillness.is_stirred) || (follows_time && has_aged) {
            stillness.last = None;
            return true;
        }
        let is_same = stillness.last.as_ref().is_some_and(|last| {
            (&last.camera, &last.effects, &last.environment, last.emitters)
                == (camera, effects, environment, emitters.len())
                && (&last.lights, &last.solids, &last.lines, &last.layer_2d)
                    == (lights, solids, lines, layer_2d)
                && last.decals == scene.decals
        });
        if !is_same {
            stillness.last = Some(Listed {
                camera: *camera,
                effects: effects.clone(),
                environment: environment.clone(),
                lights: lights.clone(),
                solids: solids.clone(),
                lines: lines.clone(),
                decals: scene.decals.clone(),
                layer_2d: layer_2d.clone(),
                emitters: emitters.len(),
            });
        }
        !is_same
    }
}
