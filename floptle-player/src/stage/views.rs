//! The camera's view and those of other nodes, in the order that they are drawn.

use floptle_fs::GamePath;
use floptle_render::{Camera, TextureHandle};
use floptle_sim::components::View;
use floptle_sim::{NodeId, OneOrMore, State};
use glam::DVec2;

use super::library::Library;
use super::look;
use super::objects::{Drawn, viewer_of};

/// One picture that a frame draws.
#[derive(Clone, PartialEq)]
pub(super) struct Shot {
    node: NodeId,
    pub(super) settings: View,
    /// `None` for the stage's own, which a host may have changed.
    pub(super) camera: Option<Camera>,
    pub(super) target: Option<TextureHandle>,
    pub(super) viewer: u32,
    /// Which part of the interface it shows, or 0.
    pub(super) surface: u32,
}

impl Shot {
    /// One that shows only a part of the interface.
    pub(super) fn of_surface(
        surface: u32,
        node: NodeId,
        target: TextureHandle,
        name: &GamePath,
    ) -> Self {
        let (layers, name) = (OneOrMore(Vec::new()), Some(name.clone()));
        let settings = View { target: name, layers, sky: false, shadows: false, ..View::default() };
        Self {
            node,
            settings,
            camera: Some(Camera::default()),
            target: Some(target),
            viewer: u32::MAX,
            surface,
        }
    }
}

pub(super) fn list(
    shots: &mut Vec<Shot>,
    state: &State,
    library: &mut Library,
    eye: &Camera,
    fraction: f64,
) {
    shots.clear();
    let others = state.views().filter(|&id| id != state.camera());
    for id in [state.camera()].into_iter().chain(others) {
        let (node, drawn) = (&state.tree[id], Drawn::of(state, Some(id), fraction));
        let settings: View = node.component().cloned().unwrap_or_default();
        let camera = match settings.mirror {
            _ if id == state.camera() => None,
            _ if !drawn.is_visible => continue,
            false => Some(look::camera(state, id, fraction)),
            true => {
                // A plane's picture runs along its X, and up against its Z.
                let matrix = drawn.matrix();
                let [right, up] = [matrix.x_axis, -matrix.z_axis].map(|axis| axis.as_vec3() / 2.0);
                let Some(camera) = Camera::reflected(eye.position, matrix.translation, right, up)
                else {
                    continue;
                };
                Some(camera)
            }
        };
        let target = settings.target.as_ref().map(|name| library.target(name));
        target.iter().for_each(|target| target.resize_target(settings.size()));
        let rank = |view: &View| (view.target.is_none(), view.order);
        let place = shots.partition_point(|earlier| rank(&earlier.settings) <= rank(&settings));
        shots.insert(
            place,
            Shot { node: id, settings, camera, target, viewer: viewer_of(node), surface: 0 },
        );
    }
    // The interface needs a view of the screen, even one that shows nothing.
    let is_shown =
        |it: &Shot| it.target.is_none() && it.settings.area(DVec2::ONE).1.min_element() > 0.0;
    if !shots.iter().any(is_shown) {
        let bare = View { layers: OneOrMore(Vec::new()), shadows: false, ..View::default() };
        shots.iter_mut().filter(|it| it.camera.is_none()).for_each(|it| it.settings = bare.clone());
    }
}
