//! The handles that move, turn and scale what is selected.

use std::f64::consts::{PI, TAU};

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use floptle_player::sim::transform::to_angles;
use floptle_player::sim::{NodeId, State, Transform};
use glam::{DAffine3, DQuat, DVec3};

use crate::camera::View;
use crate::picking::{self, Ray};

/// In points of the screen.
const LENGTH: f64 = 85.0;
const REACH: f32 = 9.0;
const ANGLE_STEP: f64 = PI / 12.0;
const SCALE_STEP: f64 = 0.1;

pub(crate) const AXIS_COLORS: [Color32; 3] = [
    Color32::from_rgb(245, 82, 100),
    Color32::from_rgb(135, 214, 40),
    Color32::from_rgb(60, 145, 245),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Move,
    Turn,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    Axis(usize),
    /// Across that axis.
    Plane(usize),
    /// Slides over surfaces, or scales evenly.
    Middle,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gizmo {
    mode: Mode,
    pivot: DVec3,
    axes: [DVec3; 3],
}

/// A handle that is being dragged, and how things were as it was taken.
pub(crate) struct Drag {
    gizmo: Gizmo,
    pub(crate) handle: Handle,
    start: Pos2,
    /// Each with its parent's matrix.
    nodes: Vec<(NodeId, Transform, DAffine3)>,
    /// How far the pivot is above the bottom of it all.
    height: f64,
}

impl Gizmo {
    /// Scaling is along the first node's own axes, and the rest along the world's.
    pub(crate) fn new(mode: Mode, state: &State, nodes: &[NodeId]) -> Option<Self> {
        let first = state.tree.world_matrix(*nodes.first()?);
        let pivot = nodes.iter().map(|&it| state.tree.world_matrix(it).translation).sum::<DVec3>()
            / nodes.len() as f64;
        let own = |axis: DVec3| first.transform_vector3(axis).normalize_or(axis);
        Some(Self {
            mode,
            pivot,
            axes: if mode == Mode::Scale { DVec3::AXES.map(own) } else { DVec3::AXES },
        })
    }

    fn others(&self, axis: usize) -> [DVec3; 2] {
        [self.axes[(axis + 1) % 3], self.axes[(axis + 2) % 3]]
    }

    /// Each handle with its line on the screen, in the order that they take a click.
    fn outlines(&self, view: &View) -> Vec<(Handle, Vec<Pos2>)> {
        let size = view.spread_at(self.pivot) * LENGTH;
        let outline = |handle, points: Vec<DVec3>| {
            Some((
                handle,
                points
                    .into_iter()
                    .map(|it| view.project(self.pivot + it * size))
                    .collect::<Option<_>>()?,
            ))
        };
        let axis = |at: usize| match (self.mode, self.others(at)) {
            (Mode::Turn, [u, v]) => (0..=48)
                .map(|step| (f64::from(step) * TAU / 48.0).sin_cos())
                .map(|(sin, cos)| u * cos + v * sin)
                .collect(),
            _ => vec![self.axes[at] * 0.2, self.axes[at]],
        };
        let plane = |at| {
            [[0.3, 0.3], [0.5, 0.3], [0.5, 0.5], [0.3, 0.5], [0.3, 0.3]]
                .map(|[u, v]| self.others(at)[0] * u + self.others(at)[1] * v)
                .into()
        };
        let middle =
            outline(Handle::Middle, vec![DVec3::ZERO; 2]).filter(|_| self.mode != Mode::Turn);
        let planes = (0..3)
            .filter(|_| self.mode == Mode::Move)
            .filter_map(|at| outline(Handle::Plane(at), plane(at)));
        middle
            .into_iter()
            .chain((0..3).filter_map(|at| outline(Handle::Axis(at), axis(at))))
            .chain(planes)
            .collect()
    }

    pub(crate) fn handle_at(&self, view: &View, pointer: Pos2) -> Option<Handle> {
        let distance = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            pointer.distance(
                ends[0]
                    + along
                        * ((pointer - ends[0]).dot(along) / along.length_sq().max(1e-6))
                            .clamp(0.0, 1.0),
            )
        };
        let distances = self.outlines(view).into_iter().map(|(handle, points)| {
            (handle, points.windows(2).map(distance).fold(f32::MAX, f32::min))
        });
        distances.filter(|it| it.1 <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    pub(crate) fn paint(&self, painter: &Painter, view: &View, lit: Option<Handle>) {
        for (handle, points) in self.outlines(view).into_iter().rev() {
            let own = match handle {
                Handle::Axis(at) | Handle::Plane(at) => AXIS_COLORS[at],
                Handle::Middle => Color32::from_gray(225),
            };
            let (color, tip) = (
                if lit == Some(handle) { Color32::from_rgb(255, 225, 90) } else { own },
                points[1],
            );
            let along = (tip - points[0]).normalized();
            match (handle, self.mode) {
                (Handle::Middle, _) => painter.circle(
                    tip,
                    5.5,
                    color,
                    Stroke::new(1.0, Color32::from_black_alpha(160)),
                ),
                (Handle::Plane(_), _) => painter.add(Shape::convex_polygon(
                    points[..4].into(),
                    color.gamma_multiply(0.45),
                    Stroke::new(1.0, color),
                )),
                (_, Mode::Turn) => painter.line(points, Stroke::new(2.5, color)),
                (_, mode) => {
                    painter.line(points, Stroke::new(2.5, color));
                    painter.add(match mode {
                        Mode::Move => Shape::convex_polygon(
                            vec![
                                tip + along * 12.0,
                                tip + along.rot90() * 5.5 - along * 3.0,
                                tip - along.rot90() * 5.5 - along * 3.0,
                            ],
                            color,
                            Stroke::NONE,
                        ),
                        _ => Shape::rect_filled(
                            egui::Rect::from_center_size(tip, egui::Vec2::splat(10.0)),
                            1.0,
                            color,
                        ),
                    })
                }
            };
        }
    }

    pub(crate) fn grab(self, handle: Handle, start: Pos2, state: &State, nodes: &[NodeId]) -> Drag {
        let height = picking::extent(state, nodes).map_or(0.0, |it| self.pivot.y - it.min.y);
        let nodes = nodes
            .iter()
            .map(|&it| (it, *state.tree[it].motion.get(), state.tree.parent_matrix(it)))
            .collect();
        Drag { gizmo: self, handle, start, nodes, height }
    }
}

fn snap(value: f64, step: Option<f64>) -> f64 {
    step.map_or(value, |step| (value / step).round() * step)
}

impl Drag {
    /// The new value of each field that changes, with the pointer here. `grid` is the step to snap to.
    pub(crate) fn follow(
        &self,
        state: &State,
        view: &View,
        pointer: Pos2,
        grid: Option<f64>,
    ) -> Option<Vec<(NodeId, &'static str, DVec3)>> {
        let (pivot, mut fields) = (self.gizmo.pivot, Vec::new());
        let mut place = |matrix: DAffine3| {
            for &(node, own, parent) in &self.nodes {
                let pos = (parent.inverse() * matrix * parent).transform_point3(own.pos);
                fields.extend(
                    (self.gizmo.mode == Mode::Move || self.nodes.len() > 1)
                        .then_some((node, "pos", pos)),
                );
            }
        };
        let about_pivot = |matrix| {
            DAffine3::from_translation(pivot) * matrix * DAffine3::from_translation(-pivot)
        };
        match (self.gizmo.mode, self.handle) {
            (Mode::Move, _) => place(DAffine3::from_translation(
                self.destination(state, view, pointer, grid)? - pivot,
            )),
            (Mode::Turn, Handle::Axis(axis)) => {
                let turn = DQuat::from_axis_angle(
                    self.gizmo.axes[axis],
                    snap(self.angle(view, pointer, axis)?, grid.map(|_| ANGLE_STEP)),
                );
                place(about_pivot(DAffine3::from_quat(turn)));
                for &(node, own, parent) in &self.nodes {
                    let outer = parent.to_scale_rotation_translation().1;
                    fields.push((
                        node,
                        "angles",
                        to_angles((outer.inverse() * turn * outer * own.rotation).normalize()),
                    ));
                }
            }
            (_, handle) => {
                let (middle, moved) = (view.project(pivot)?, pointer - self.start);
                let (share, which) = match handle {
                    Handle::Axis(axis) => (
                        moved.dot(self.start - middle) / (self.start - middle).length_sq().max(1.0),
                        DVec3::AXES[axis],
                    ),
                    _ => ((moved.x - moved.y) / LENGTH as f32, DVec3::ONE),
                };
                let factor = (1.0 + f64::from(share)).max(0.01);
                if handle == Handle::Middle {
                    place(about_pivot(DAffine3::from_scale(DVec3::splat(factor))));
                }
                let scaled = |side: f64| {
                    snap(side.abs() * factor, grid.map(|_| SCALE_STEP))
                        .max(grid.map_or(1e-3, |_| SCALE_STEP))
                        .copysign(side)
                };
                fields.extend(self.nodes.iter().map(|it| {
                    (
                        it.0,
                        "scale",
                        DVec3::select(which.cmpgt(DVec3::ZERO), it.1.scale.map(scaled), it.1.scale),
                    )
                }));
            }
        }
        Some(fields)
    }

    /// Where the pivot goes.
    fn destination(
        &self,
        state: &State,
        view: &View,
        pointer: Pos2,
        grid: Option<f64>,
    ) -> Option<DVec3> {
        let (Gizmo { pivot, axes, .. }, [from, to]) =
            (self.gizmo, [self.start, pointer].map(|it| view.ray(it)));
        let across = |normal| Some(to.on_plane(pivot, normal)? - from.on_plane(pivot, normal)?);
        let (goal, free) = match self.handle {
            Handle::Axis(at) => {
                (pivot + across(from.way.reject_from(axes[at]))?.project_onto(axes[at]), axes[at])
            }
            Handle::Plane(at) => (pivot + across(axes[at])?, DVec3::ONE - axes[at]),
            Handle::Middle => {
                let is_other = |node| {
                    !state.tree.lineage(node).any(|it| self.nodes.iter().any(|own| own.0 == it))
                };
                (surface(state, to, is_other)? + DVec3::Y * self.height, DVec3::new(1.0, 0.0, 1.0))
            }
        };
        Some(DVec3::select(free.cmpgt(DVec3::ZERO), goal.map(|it| snap(it, grid)), goal))
    }

    /// As the pointer has gone round the pivot on the screen.
    fn angle(&self, view: &View, pointer: Pos2, axis: usize) -> Option<f64> {
        let middle = view.project(self.gizmo.pivot)?;
        let swept = f64::from((self.start - middle).angle() - (pointer - middle).angle());
        Some(swept * (view.pos - self.gizmo.pivot).dot(self.gizmo.axes[axis]).signum())
    }
}

/// What a ray meets, or else the ground.
pub(crate) fn surface(state: &State, ray: Ray, counts: impl Fn(NodeId) -> bool) -> Option<DVec3> {
    picking::cast(state, ray, counts)
        .map(|hit| hit.1)
        .or_else(|| ray.on_plane(DVec3::ZERO, DVec3::Y))
}
