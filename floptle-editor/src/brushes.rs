//! Sculpts and paints terrain, plants a scatter, and paints a mesh's corners.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::hash::{BuildHasher, RandomState};

use floptle_player::sim::components::{Mesh, Scatter, Terrain};
use floptle_player::sim::{Brush, Buffer, FieldType, NodeId, Rgba, Sculpting, State, Value};
use glam::{DVec3, DVec4};

use crate::picking::{self, Ray};
use crate::{Result, error, gizmo};

/// A shape is cut into at most this many triangles to be painted, with edges down to this long.
const MOST_TRIANGLES: usize = 8192;
const SHORTEST_EDGE: f64 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stroke {
    Raise,
    Smooth,
    Flatten,
    Layer(usize),
    Plant,
    Tint,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Brushes {
    pub(crate) stroke: Stroke,
    pub(crate) radius: f64,
    /// From 0 to 1.
    pub(crate) strength: f64,
    pub(crate) color: DVec4,
    /// Where the stroke that is being made began.
    pub(crate) began: Option<DVec3>,
}

impl Default for Brushes {
    fn default() -> Self {
        Self {
            stroke: Stroke::Raise,
            radius: 3.0,
            strength: 0.5,
            color: DVec4::new(0.9, 0.3, 0.2, 1.0),
            began: None,
        }
    }
}

/// What can be done to a node, each with its name.
pub(crate) fn strokes(state: &State, node: NodeId) -> &'static [(Stroke, &'static str)] {
    use Stroke::{Flatten, Layer, Plant, Raise, Smooth, Tint};
    let node = &state.tree[node];
    if node.component::<Scatter>().is_some() {
        &[(Plant, "Plant")]
    } else if node.component::<Terrain>().is_some() {
        &[
            (Raise, "Raise"),
            (Smooth, "Smooth"),
            (Flatten, "Flatten"),
            (Layer(0), "Layer 1"),
            (Layer(1), "Layer 2"),
            (Layer(2), "Layer 3"),
            (Layer(3), "Layer 4"),
        ]
    } else if node.component::<Mesh>().is_some() {
        &[(Tint, "Tint")]
    } else {
        &[]
    }
}

impl Brushes {
    /// Where the pointer's ray puts the brush.
    pub(crate) fn aim(&self, state: &State, node: NodeId, ray: Ray) -> Option<DVec3> {
        match self.stroke {
            Stroke::Plant => gizmo::surface(state, ray, |_| true),
            _ => picking::cast(state, ray, |it| it == node).map(|hit| hit.1),
        }
    }

    /// The component that a stroke changes, and the fields of it to store.
    pub(crate) fn fields(&self) -> (&'static str, &'static [&'static str]) {
        match self.stroke {
            Stroke::Layer(_) => ("terrain", &["columns", "paint"]),
            Stroke::Plant => ("scatter", &["stride", "points"]),
            Stroke::Tint => ("mesh", &["colors"]),
            _ => ("terrain", &["columns", "heights"]),
        }
    }

    /// Holds the brush at a point for some seconds. Reversed, it lowers or rubs out.
    pub(crate) fn dab(
        &mut self,
        state: &mut State,
        node: NodeId,
        (center, seconds): (DVec3, f64),
        is_reversed: bool,
    ) -> Result<()> {
        let (brush, share) =
            (Brush { center, radius: self.radius }, (self.strength * seconds * 12.0).min(1.0));
        let (began, none) = (*self.began.get_or_insert(center), Sculpting::default());
        let raise = self.strength * seconds * self.radius * if is_reversed { -1.5 } else { 1.5 };
        match self.stroke {
            Stroke::Raise => state.sculpt(node, brush, Sculpting { raise, ..none }),
            Stroke::Smooth => state.sculpt(node, brush, Sculpting { smooth: share, ..none }),
            Stroke::Flatten => {
                state.sculpt(node, brush, Sculpting { level: Some(began.y), ..none })
            }
            Stroke::Layer(layer) => {
                state.paint(node, brush, (!is_reversed).then_some(layer), share)
            }
            Stroke::Plant => {
                let (stride, points) = self.planted(state, node, brush, is_reversed);
                state.set_named(
                    node,
                    "scatter",
                    [("stride", stride.to_value()), ("points", Buffer::new(points).to_value())],
                )
            }
            Stroke::Tint => {
                let (Some(mut mesh), matrix) =
                    (state.tree[node].component::<Mesh>().cloned(), state.tree.world_matrix(node))
                else {
                    return Ok(());
                };
                mesh.colors.resize(mesh.positions.len(), Rgba::WHITE);
                for (color, pos) in mesh.colors.iter_mut().zip(&mesh.positions) {
                    let nearness = (2.0
                        - 2.0 * matrix.transform_point3(*pos).distance(center) / self.radius)
                        .clamp(0.0, 1.0);
                    color.0 = color
                        .0
                        .lerp(if is_reversed { DVec4::ONE } else { self.color }, share * nearness);
                }
                state.set_named(node, "mesh", fields_of(&mesh))
            }
        }
        .map_err(error)
    }

    /// A scatter's stride and points, with a few more within the brush or with none there.
    fn planted(
        &self,
        state: &State,
        node: NodeId,
        brush: Brush,
        is_reversed: bool,
    ) -> (u32, Vec<u8>) {
        let (scatter, matrix) = (
            state.tree[node].component::<Scatter>().cloned().unwrap_or_default(),
            state.tree.world_matrix(node),
        );
        let old =
            if let Some(Buffer::Bytes(bytes, _)) = &scatter.points { &bytes[..] } else { &[] };
        let stride = if old.is_empty() { 5 } else { scatter.stride };
        let mut points = Vec::from_iter(old.chunks(stride as usize * 4).map(<[u8]>::to_vec));
        let is_under = |point: &Vec<u8>| {
            let pos = DVec3::from_array(std::array::from_fn(|at| {
                f32::from_le_bytes(point.as_chunks().0[at]).into()
            }));
            (matrix.translation + pos - brush.center).with_y(0.0).length() < brush.radius
        };
        let wanted = scatter.density * self.strength * 2.0 * brush.radius.powi(2) * TAU / 2.0;
        let lacking =
            (wanted - points.iter().filter(|it| is_under(it)).count() as f64).ceil().max(0.0);
        points.retain(|point| !is_reversed || !is_under(point));
        let random = || (RandomState::new().hash_one(()) >> 11) as f64 / (1_u64 << 53) as f64;
        for _ in (0..(lacking as usize).div_ceil(4).min(32)).filter(|_| !is_reversed) {
            let ((sin, cos), distance) =
                ((random() * TAU).sin_cos(), random().sqrt() * brush.radius);
            let from = brush.center + DVec3::new(cos * distance, brush.radius, sin * distance);
            let Some(ground) = gizmo::surface(state, Ray { from, way: DVec3::NEG_Y }, |_| true)
            else {
                continue;
            };
            let ([least, most], pos) = (
                [scatter.scales.0.first(), scatter.scales.0.last()]
                    .map(|it| it.map_or(1.0, |it| *it)),
                ground - matrix.translation,
            );
            let numbers = [
                pos.x,
                pos.y,
                pos.z,
                (random() * 2.0 - 1.0) * scatter.turn,
                least + (most - least) * random(),
                1.0,
                1.0,
                1.0,
            ];
            points.push(
                numbers[..stride as usize]
                    .iter()
                    .flat_map(|&it| (it as f32).to_le_bytes())
                    .collect(),
            );
        }
        (stride, points.concat())
    }
}

fn fields_of(mesh: &Mesh) -> [(&'static str, Value); 5] {
    let Mesh { positions, triangles, normals, colors, uvs, .. } = mesh;
    [
        ("positions", positions.to_value()),
        ("triangles", triangles.to_value()),
        ("normals", normals.to_value()),
        ("colors", colors.to_value()),
        ("uvs", uvs.to_value()),
    ]
}

/// The fields of a mesh that is a node's shape, cut fine enough to paint.
pub(crate) fn paintable(state: &State, node: NodeId) -> Option<[(&'static str, Value); 5]> {
    let data = state.tree[node]
        .model
        .as_ref()?
        .model
        .data()
        .meshes
        .first()?
        .primitives
        .first()?
        .geometry
        .data();
    let wide =
        |all: &[[f32; 3]]| Vec::from_iter(all.iter().map(|it| glam::Vec3::from(*it).as_dvec3()));
    let uvs = data.uvs.iter().map(|it| glam::Vec2::from(*it).extend(0.0).as_dvec3()).collect();
    let (mut corners, matrix) =
        ([wide(&data.positions), wide(&data.normals), uvs], state.tree.world_matrix(node));
    let mut triangles = Vec::from(data.indices.as_chunks::<3>().0);
    let is_coarse = |corners: &[DVec3], it: &[u32; 3]| {
        matrix.transform_vector3(corners[it[0] as usize] - corners[it[1] as usize]).length()
            > SHORTEST_EDGE * 2.0
    };
    while triangles.len() * 4 <= MOST_TRIANGLES
        && triangles.iter().any(|it| is_coarse(&corners[0], it))
    {
        let mut middles = HashMap::new();
        let mut middle = |a: u32, b: u32| {
            *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                corners
                    .iter_mut()
                    .filter(|all| !all.is_empty())
                    .for_each(|all| all.push(all[a as usize].midpoint(all[b as usize])));
                corners[0].len() as u32 - 1
            })
        };
        let quarters = |&[a, b, c]: &[u32; 3]| {
            let [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        triangles = triangles.iter().flat_map(quarters).collect();
    }
    let mut mesh = Mesh::default();
    [mesh.positions, mesh.normals, mesh.uvs] = corners;
    mesh.triangles = triangles.as_flattened().iter().map(|corner| corner + 1).collect();
    Some(fields_of(&mesh))
}
