//! A model as it stands at rest, for physics and levels, with the same bits on every processor.

use glam::{DAffine3, DVec3, Vec3};

use super::{MaterialVariant, MeshData, Model, ModelData, Node, Skin, Topology};
use crate::Transform;

impl Model {
    /// Its triangles at rest, skinned and morphed: points in its space, and three indices for each
    /// triangle, anticlockwise from the front.
    pub fn triangles_at_rest(&self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for part in &self.rig.parts {
            let geometry = &self.primitive(part).geometry;
            let mesh = geometry.data();
            if mesh.topology != Topology::Triangles {
                continue;
            }
            let weights = &self.rest.weights()[self.weight_range(part.node)];
            let morphed = (0..mesh.positions.len()).map(|vertex| morphed(mesh, vertex, weights));
            let first = points.len() as u32;
            let leading = if part.skinned {
                let joints = self.joints_at_rest(part.node, geometry.joint_bounds().len());
                points.extend(morphed.enumerate().map(|(at, it)| skinned(mesh, at, it, &joints)));
                joints[part.leading_matrix - part.matrix]
            } else {
                let matrix = self.rest_matrices()[part.node];
                points.extend(morphed.map(|point| matrix.transform_point3(point)));
                matrix
            };
            let order = if leading.matrix3.determinant() < 0.0 { [2, 1, 0] } else { [0, 1, 2] };
            let corners = mesh.indices.as_chunks::<3>().0.iter();
            triangles.extend(corners.map(|corners| order.map(|at| first + corners[at])));
        }
        (points, triangles)
    }

    /// The lowest and highest corners of the box round [its triangles](Self::triangles_at_rest), or zeros. Unlike
    /// [`bounds`](Self::bounds), it is tight.
    pub fn extent(&self) -> [DVec3; 2] {
        *self.extent.get_or_init(|| {
            let points = self.triangles_at_rest().0;
            [DVec3::min, DVec3::max]
                .map(|end| points.iter().copied().reduce(end).unwrap_or_default())
        })
    }

    /// For each node, the vertices that it moves more than any other does. What a skin carries is left out.
    pub(crate) fn points_by_joint(&self) -> Vec<Vec<DVec3>> {
        let mut owned = vec![Vec::new(); self.data.nodes.len()];
        let has_skin = self.rig.parts.iter().any(|part| part.skinned);
        let mut points = self.triangles_at_rest().0.into_iter();
        for part in &self.rig.parts {
            let mesh = self.primitive(part).geometry.data();
            let skin = self.data.nodes[part.node].skin.filter(|_| part.skinned);
            let count = if mesh.topology == Topology::Triangles { mesh.positions.len() } else { 0 };
            for (vertex, point) in points.by_ref().take(count).enumerate() {
                let joint = skin.map(|skin| {
                    let weights = mesh.weights[vertex];
                    let most = (1..4)
                        .fold(0, |most, at| if weights[at] > weights[most] { at } else { most });
                    self.data.skins[skin].joints[usize::from(mesh.joints[vertex][most])]
                });
                if let Some(owner) = joint.or((!has_skin).then_some(part.node)) {
                    owned[owner].push(point);
                }
            }
        }
        owned
    }

    /// A model of one node's mesh alone, as that stands at rest in the node's space. It shares this
    /// model's vertices. There is none if the node has no mesh.
    pub fn node_alone(&self, node: usize) -> Option<Self> {
        let mut data = self.mesh_of(node)?;
        let skins = self.data.nodes[node].skin.map(|_| {
            let primitives = data.meshes[0].primitives.iter();
            let used = primitives.map(|it| it.geometry.joint_bounds().len()).max();
            let joints = self.joints_at_rest(node, used.unwrap_or(0));
            let into_node = self.rest_matrices()[node].inverse();
            let inverse_binds = joints.iter().map(|joint| (into_node * *joint).as_affine3a());
            Skin {
                joints: vec![0; joints.len()],
                inverse_binds: inverse_binds.collect(),
                _more: crate::More::NONE,
            }
        });
        // A node that is scaled to nothing has no space to put its joints in.
        data.skins.extend(skins.filter(|skin| skin.inverse_binds.iter().all(|it| it.is_finite())));
        data.nodes[0].skin = data.skins.first().map(|_| 0);
        Self::new(data).ok()
    }

    /// As [`node_alone`](Self::node_alone), for a skin that is to bend. After the mesh's node comes one for each
    /// joint, in order and with no parent. There is none if the node has no skin.
    pub fn node_with_joints(&self, node: usize) -> Option<Self> {
        let mut data = self.mesh_of(node)?;
        let skin = &self.data.skins[self.data.nodes[node].skin?];
        let (rest, count) = (self.rest_matrices(), skin.joints.len());
        for &joint in &skin.joints {
            let transform = Transform::from_matrix(&(rest[node].inverse() * rest[joint]));
            data.nodes.push(Node { transform, ..Node::default() });
        }
        data.nodes[0].skin = Some(0);
        data.skins.push(Skin { joints: (1..=count).collect(), ..skin.clone() });
        Self::new(data).ok()
    }

    /// One node, with this one's mesh and no skin.
    fn mesh_of(&self, node: usize) -> Option<ModelData> {
        let Node { mesh: Some(mesh), weights, .. } = self.data.nodes.get(node)? else {
            return None;
        };
        let of_mesh = |variant: &MaterialVariant| {
            let own = variant.materials.range((*mesh, 0)..=(*mesh, usize::MAX));
            let mut variant = MaterialVariant { name: variant.name.clone(), ..Default::default() };
            variant.materials.extend(own.map(|(place, it)| ((0, place.1), it.clone())));
            variant
        };
        Some(ModelData {
            nodes: vec![Node { mesh: Some(0), weights: weights.clone(), ..Node::default() }],
            meshes: vec![self.data.meshes[*mesh].clone()],
            morph_names: vec![self.data.morph_names.get(*mesh).cloned().unwrap_or_default()],
            variants: self.data.variants.iter().map(of_mesh).collect(),
            ..ModelData::default()
        })
    }

    pub(crate) fn rest_matrices(&self) -> &[DAffine3] {
        self.rest_matrices.get_or_init(|| self.node_matrices(&self.rest))
    }

    /// The matrices from a node's mesh to the model's space, for the first `count` of its joints.
    fn joints_at_rest(&self, node: usize, count: usize) -> Vec<DAffine3> {
        let Some(skin) = self.data.nodes[node].skin else { return Vec::new() };
        let Skin { joints, inverse_binds, .. } = &self.data.skins[skin];
        let matrix = |(index, &joint): (usize, &usize)| {
            let inverse_bind = inverse_binds.get(index).copied().unwrap_or_default();
            self.rest_matrices()[joint] * inverse_bind.as_daffine3()
        };
        joints.iter().enumerate().take(count).map(matrix).collect()
    }
}

fn morphed(mesh: &MeshData, vertex: usize, weights: &[f32]) -> DVec3 {
    let wide = |point: &[f32; 3]| Vec3::from(*point).as_dvec3();
    let pulls = mesh.morph_targets.iter().zip(weights).filter_map(|(target, &weight)| {
        Some(wide(target.positions.get(vertex)?) * f64::from(weight))
    });
    pulls.fold(wide(&mesh.positions[vertex]), |point, pull| point + pull)
}

fn skinned(mesh: &MeshData, vertex: usize, point: DVec3, joints: &[DAffine3]) -> DVec3 {
    let pulls = mesh.joints[vertex].iter().zip(mesh.weights[vertex]);
    let moved = |joint: &u16| joints[usize::from(*joint)].transform_point3(point);
    pulls.map(|(joint, weight)| moved(joint) * f64::from(weight)).sum()
}
