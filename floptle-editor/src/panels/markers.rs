//! What the viewport draws over the picture: the nodes that have no surface, the selection, and paths.

use std::f64::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};
use floptle_player::sim::components::{Lens, Light, LightKind, Particles, Probe, Scatter, Terrain};
use floptle_player::sim::{Node, NodeId, State};
use glam::{DQuat, DVec3};

use crate::camera::View;
use crate::editor::{ACCENT, DIM, DOUBTFUL};
use crate::picking::{self, Extent};

const SELECTED: Color32 = Color32::from_rgb(255, 150, 60);
const PLAIN: &str = "○";
const RADIUS: f32 = 12.0;
/// No more icons are drawn than this, and no more selected nodes outlined.
pub(super) const MOST: usize = 300;

pub(super) fn icon_of(node: &Node) -> (&'static str, Color32) {
    match node.component::<Light>() {
        Some(light) => (if light.kind == LightKind::Sun { "☀" } else { "💡" }, DOUBTFUL),
        _ if node.component::<Lens>().is_some() => ("🎥", Color32::from_rgb(200, 160, 255)),
        _ if node.component::<Particles>().is_some() => ("✨", Color32::from_rgb(255, 170, 120)),
        _ if node.component::<Terrain>().is_some() => ("🗻", Color32::from_rgb(150, 215, 130)),
        _ if node.component::<Scatter>().is_some() => ("🌿", Color32::from_rgb(150, 215, 130)),
        _ if node.component::<Probe>().is_some() => ("🔮", ACCENT),
        _ if node.model.is_some() || node.awaits_model => ("⬛", Color32::from_rgb(252, 140, 140)),
        _ => (PLAIN, DIM),
    }
}

/// The nodes that could not otherwise be seen or clicked.
pub(super) fn marked(state: &State) -> Vec<NodeId> {
    let is_bare = |node: &Node| node.model.is_none() && node.component::<Terrain>().is_none();
    let has_mark = |node: &Node| {
        node.component::<Light>().is_some()
            || is_bare(node) && (node.first_child().is_none() || icon_of(node).0 != PLAIN)
    };
    state
        .tree
        .iter()
        .filter(|(id, node)| *id != state.root() && has_mark(node))
        .map(|it| it.0)
        .collect()
}

/// Those that are in sight, with their places on the screen.
pub(super) fn in_sight(state: &State, marked: &[NodeId], view: &View) -> Vec<(NodeId, Pos2)> {
    let place = |&node: &NodeId| {
        let pos = state
            .tree
            .get(node)
            .map(|_| state.tree.world_matrix(node).translation)
            .filter(|it| it.distance(view.pos) > 0.1)?;
        Some((node, view.project(pos).filter(|it| view.rect.contains(*it))?))
    };
    marked.iter().take(MOST * 10).filter_map(place).take(MOST).collect()
}

pub(super) fn under(icons: &[(NodeId, Pos2)], pointer: Pos2) -> Option<NodeId> {
    icons.iter().rfind(|icon| icon.1.distance(pointer) < RADIUS).map(|icon| icon.0)
}

pub(super) struct Pen<'a> {
    pub(super) painter: &'a Painter,
    pub(super) view: &'a View,
}

impl Pen<'_> {
    pub(super) fn path(&self, points: &[DVec3], stroke: Stroke) {
        for ends in points.windows(2).filter_map(|pair| self.view.project_line([pair[0], pair[1]]))
        {
            self.painter.line_segment(ends, stroke);
        }
    }

    pub(super) fn ring(center: DVec3, normal: DVec3, radius: f64) -> Vec<DVec3> {
        let (u, v) = normal.any_orthonormal_pair();
        (0..=40)
            .map(|step| (f64::from(step) * TAU / 40.0).sin_cos())
            .map(|(sin, cos)| center + (u * cos + v * sin) * radius)
            .collect()
    }

    pub(super) fn icons(&self, state: &State, icons: &[(NodeId, Pos2)]) {
        for &(node, pos) in icons {
            let (icon, color) = icon_of(&state.tree[node]);
            self.painter.circle_filled(pos, RADIUS, Color32::from_black_alpha(130));
            self.painter.text(pos, Align2::CENTER_CENTER, icon, FontId::proportional(15.0), color);
        }
    }

    /// `whole` holds all that is inside it too.
    pub(super) fn selected(&self, state: &State, node: NodeId, whole: Option<Extent>) {
        let matrix = state.tree.world_matrix(node);
        let own =
            picking::own_extent(state, node).filter(|_| state.tree[node].first_child().is_none());
        let corners = own
            .map(|own| own.corners().map(|it| matrix.transform_point3(it)))
            .or(whole.map(Extent::corners));
        for (corners, at, bit) in corners
            .iter()
            .flat_map(|all| (0..8).flat_map(move |at| [1, 2, 4].map(|bit| (all, at, bit))))
            .filter(|it| it.1 & it.2 == 0)
        {
            self.path(&[corners[at], corners[at | bit]], Stroke::new(1.3, SELECTED));
        }
        let eye = state.eye_of(node);
        state.tree[node]
            .component::<Light>()
            .inspect(|light| self.light(light, eye.pos, eye.rotation));
        if let Some(lens) = state.tree[node].component::<Lens>() {
            let half = (lens.fov.to_radians() / 2.0).tan() * 1.5;
            let far =
                [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| {
                    eye.pos + eye.rotation * DVec3::new(x * half * 16.0 / 9.0, y * half, -1.5)
                });
            self.cone(eye.pos, &far, 1, Stroke::new(1.3, icon_of(&state.tree[node]).1));
        }
    }

    fn cone(&self, tip: DVec3, rim: &[DVec3], step: usize, stroke: Stroke) {
        self.path(rim, stroke);
        rim.iter().step_by(step).for_each(|&point| self.path(&[tip, point], stroke));
    }

    fn light(&self, light: &Light, pos: DVec3, rotation: DQuat) {
        let (way, stroke) = (
            (rotation * light.direction).normalize_or(DVec3::NEG_Y),
            Stroke::new(1.2, DOUBTFUL.gamma_multiply(0.8)),
        );
        match light.kind {
            LightKind::Sun => self.cone(pos + way * 2.5, &Self::ring(pos, way, 0.3), 10, stroke),
            LightKind::Point => DVec3::AXES
                .iter()
                .for_each(|&axis| self.path(&Self::ring(pos, axis, light.range), stroke)),
            _ => self.cone(
                pos,
                &Self::ring(
                    pos + way * light.range * light.angle.cos(),
                    way,
                    light.range * light.angle.sin(),
                ),
                10,
                stroke,
            ),
        }
    }

    /// With a dot for each tenth of a second.
    pub(super) fn trail(&self, points: &[DVec3], color: Color32) {
        self.path(points, Stroke::new(4.5, Color32::from_black_alpha(90)));
        self.path(points, Stroke::new(2.5, color));
        points
            .iter()
            .step_by(6)
            .filter_map(|&it| self.view.project(it))
            .for_each(|pos| _ = self.painter.circle_filled(pos, 2.8, color));
    }
}
