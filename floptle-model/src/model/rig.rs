//! A model flattened for drawing.

use std::ops::Range;

use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};

use super::error::lookup;
use super::{Mesh, ModelData, ModelError, Node, Skin};
use crate::{Bounds, Pose};

/// The most parts, and the most matrices and morph weights, in one model.
const LIMIT: usize = 1 << 17;
/// The most joints, counted once for each surface that has them.
const JOINT_USES: usize = 1 << 24;

/// One primitive as one node draws it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// An index into [`ModelData::nodes`].
    pub node: usize,
    /// An index into [`ModelData::meshes`].
    pub mesh: usize,
    /// An index into that mesh's primitives.
    pub primitive: usize,
    /// Its matrix in the palette, or that of its first joint.
    pub matrix: usize,
    /// Whether its vertices follow joints.
    pub skinned: bool,
    /// The matrix that says which way it faces: its own, or that of the first joint that it uses.
    pub(super) leading_matrix: usize,
    /// Whether it is turned inside out at rest, so that its front faces wind clockwise.
    pub mirrored: bool,
    /// The box around it at rest, in the model's space.
    pub bounds: Bounds,
    /// The most that its node or its first joint lengthens it at rest.
    pub stretch: f32,
}

/// Where one of the palette's matrices comes from.
#[derive(Clone, Debug)]
struct Binding {
    node: usize,
    inverse_bind: Option<Affine3A>,
    /// The box around the vertices that the matrix moves, before it moves them.
    bounds: Bounds,
    morph_reach: Vec3,
}

/// A model flattened for drawing: its parts, and the layout of the palette that places them.
///
/// A palette is what a vertex shader knows of a pose. It has three rows for each matrix (one
/// matrix for a rigid node, one for each joint of a skin), and then the morph weights, four a row.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    /// Each node and its parent, parents first.
    pub(crate) order: Vec<(usize, Option<usize>)>,
    bindings: Vec<Binding>,
    pub(crate) parts: Vec<Part>,
    /// Which of a pose's weights each node owns.
    pub(crate) weights: Vec<Range<usize>>,
}

impl Rig {
    pub(super) fn new(data: &ModelData) -> Result<Self, ModelError> {
        let mut rig = Self { order: parents_first(&data.nodes)?, ..Self::default() };
        let mut skin_starts = vec![None; data.skins.len()];
        let (mut weights, mut surfaces, mut joint_uses) = (0, 0, 0);
        for (index, node) in data.nodes.iter().enumerate() {
            let first_weight = weights;
            if let Some(mesh_index) = node.mesh {
                let mesh = lookup(&data.meshes, mesh_index, "mesh")?;
                surfaces += mesh.primitives.len();
                let mut joints = None;
                if let Some(skin_index) = node.skin {
                    let skin = lookup(&data.skins, skin_index, "skin")?;
                    let start = match skin_starts[skin_index] {
                        Some(start) => start,
                        None => *skin_starts[skin_index].insert(rig.add_skin(skin, &data.nodes)?),
                    };
                    joints = Some(start..start + skin.joints.len());
                    let geometries = mesh.primitives.iter().map(|each| &each.geometry);
                    joint_uses += geometries.map(|each| each.joint_bounds().len()).sum::<usize>();
                }
                rig.add_parts(index, mesh_index, mesh, joints)?;
                weights += mesh.morph_targets();
            }
            rig.weights.push(first_weight..weights);
            if joint_uses > JOINT_USES {
                return Err(ModelError::TooLarge {
                    what: "uses of joints",
                    limit: JOINT_USES as u64,
                });
            }
            if surfaces.max(rig.bindings.len()).max(weights) > LIMIT {
                let what = "surfaces, joints or morph weights";
                return Err(ModelError::TooLarge { what, limit: LIMIT as u64 });
            }
        }
        Ok(rig)
    }

    fn add_skin(&mut self, skin: &Skin, nodes: &[Node]) -> Result<usize, ModelError> {
        let start = self.bindings.len();
        for (index, &node) in skin.joints.iter().enumerate() {
            lookup(nodes, node, "node")?;
            let inverse_bind = skin.inverse_binds.get(index).copied();
            if inverse_bind.is_some_and(|matrix| !matrix.is_finite()) {
                return Err(ModelError::invalid("a skin", "a bind matrix is not finite"));
            }
            self.bindings.push(Binding::new(node, inverse_bind));
        }
        Ok(start)
    }

    fn add_parts(
        &mut self,
        node: usize,
        mesh_index: usize,
        mesh: &Mesh,
        joints: Option<Range<usize>>,
    ) -> Result<(), ModelError> {
        let mut rigid_matrix = None;
        for (primitive, geometry) in mesh.primitives.iter().map(|each| &each.geometry).enumerate() {
            if geometry.data().indices.is_empty() {
                continue;
            }
            let pulled = geometry.joint_bounds();
            let skin = joints.clone().filter(|_| !pulled.is_empty());
            let (matrix, moved) = match &skin {
                Some(joints) if pulled.len() > joints.len() => {
                    let (used, count) = (pulled.len() - 1, joints.len());
                    let cause = format!("it uses joint {used}, and its skin has {count} joints");
                    return Err(ModelError::invalid(format!("mesh {mesh_index}"), cause));
                }
                Some(joints) => (joints.start, pulled),
                None => {
                    let matrix = *rigid_matrix.get_or_insert_with(|| {
                        self.bindings.push(Binding::new(node, None));
                        self.bindings.len() - 1
                    });
                    (matrix, &[geometry.bounds()][..])
                }
            };
            for (binding, bounds) in self.bindings[matrix..].iter_mut().zip(moved) {
                binding.bounds = binding.bounds.union(*bounds);
                binding.morph_reach = binding.morph_reach.max(geometry.morph_reach);
            }
            self.parts.push(Part {
                node,
                mesh: mesh_index,
                primitive,
                matrix,
                skinned: skin.is_some(),
                leading_matrix: matrix + moved.iter().position(|it| !it.is_empty()).unwrap_or(0),
                mirrored: false,
                bounds: geometry.bounds(),
                stretch: 1.0,
            });
        }
        Ok(())
    }

    /// Measures the parts at rest, and gives the box around them all.
    pub(super) fn settle(&mut self, rest: &Pose) -> Bounds {
        let mut nodes = Vec::new();
        let mut palette = vec![[0.0; 4]; self.palette_rows()];
        let bounds = self.write_palette(rest, &mut nodes, &mut palette);
        for part in &mut self.parts {
            part.mirrored = part.is_mirrored_by(&palette);
            let axes = self.bindings[part.leading_matrix].matrix(&nodes).matrix3;
            part.stretch = (0..3).map(|axis| axes.col(axis).length()).fold(0.0, f32::max);
            let binding = &self.bindings[part.matrix];
            let own = binding.widened(part.bounds, overshoot(rest));
            part.bounds =
                if part.skinned { bounds } else { own.transformed(&binding.matrix(&nodes)) };
        }
        bounds
    }

    /// What there is to draw, in the order of the nodes.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The row at which a palette's morph weights start.
    pub fn first_weight_row(&self) -> usize {
        self.bindings.len() * 3
    }

    /// How many rows a palette has.
    pub fn palette_rows(&self) -> usize {
        self.first_weight_row() + self.weights.last().map_or(0, |last| last.end).div_ceil(4)
    }

    /// Fills `nodes` with each node's matrix in the model's space.
    pub(crate) fn place_nodes(&self, pose: &Pose, nodes: &mut Vec<Affine3A>) {
        let transforms = pose.transforms();
        nodes.resize(self.order.len(), Affine3A::IDENTITY);
        for &(node, parent) in &self.order {
            let local = transforms[node].to_fast_matrix();
            nodes[node] = parent.map_or(local, |parent| nodes[parent] * local);
        }
    }

    /// Writes the palette of a pose of this model, and gives the box around the model in that
    /// pose. `nodes` is scratch space.
    ///
    /// # Panics
    /// If the pose is another model's, or the palette is too short.
    pub fn write_palette(
        &self,
        pose: &Pose,
        nodes: &mut Vec<Affine3A>,
        palette: &mut [[f32; 4]],
    ) -> Bounds {
        self.place_nodes(pose, nodes);
        let (matrices, weights) = palette.split_at_mut(self.first_weight_row());
        weights.as_flattened_mut()[..pose.weights().len()].copy_from_slice(pose.weights());
        let (mut bounds, overshoot) = (Bounds::EMPTY, overshoot(pose));
        for (binding, rows) in self.bindings.iter().zip(matrices.as_chunks_mut().0) {
            let matrix = binding.matrix(nodes);
            let [x, y, z, _] = Mat4::from(matrix).transpose().to_cols_array_2d();
            *rows = [x, y, z];
            // A skinned vertex is a mix of where its joints put it, so it lies within their boxes.
            bounds = bounds.union(binding.widened(binding.bounds, overshoot).transformed(&matrix));
        }
        bounds
    }
}

impl Part {
    fn is_mirrored_by(&self, palette: &[[f32; 4]]) -> bool {
        let row = |index| Vec4::from(palette[self.leading_matrix * 3 + index]).truncate();
        Mat3::from_cols(row(0), row(1), row(2)).determinant() < 0.0
    }

    /// Whether a palette turns it the other way out from how it is at rest.
    pub fn is_flipped_by(&self, palette: &[[f32; 4]]) -> bool {
        self.is_mirrored_by(palette) != self.mirrored
    }
}

/// How far outside 0 to 1 the morph weights of a pose go.
fn overshoot(pose: &Pose) -> f32 {
    pose.weights().iter().fold(0.0, |most, &weight| most.max(weight - 1.0).max(-weight))
}

impl Binding {
    fn new(node: usize, inverse_bind: Option<Affine3A>) -> Self {
        Self { node, inverse_bind, bounds: Bounds::EMPTY, morph_reach: Vec3::ZERO }
    }

    fn widened(&self, Bounds { min, max }: Bounds, overshoot: f32) -> Bounds {
        let margin = self.morph_reach * overshoot;
        Bounds { min: min - margin, max: max + margin }
    }

    fn matrix(&self, nodes: &[Affine3A]) -> Affine3A {
        let node = nodes[self.node];
        self.inverse_bind.map_or(node, |inverse_bind| node * inverse_bind)
    }
}

/// Orders the nodes so that each follows its parent, without recursion: chains can be very deep.
pub(crate) fn parents_first(nodes: &[Node]) -> Result<Vec<(usize, Option<usize>)>, ModelError> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut reached_from = vec![None; nodes.len()];
    for start in 0..nodes.len() {
        let first = order.len();
        let mut next = Some(start);
        while let Some(index) = next {
            let node = lookup(nodes, index, "node")?;
            match reached_from[index] {
                Some(earlier) if earlier == start => {
                    let cause = "it is its own ancestor, so the nodes form a cycle";
                    return Err(ModelError::invalid(format!("node {index}"), cause));
                }
                Some(_) => break,
                None => reached_from[index] = Some(start),
            }
            order.push((index, node.parent));
            next = node.parent;
        }
        order[first..].reverse();
    }
    Ok(order)
}
