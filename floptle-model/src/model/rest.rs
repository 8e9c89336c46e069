//! A model as it stands at rest, for physics and levels, with the same bits on every processor.

use glam::{DAffine3, DVec3, Vec3};

use super::{MaterialVariant, MeshData, Model, ModelData, Node, Skin, Topology};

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

    /// A model of one node's mesh alone, as that stands at rest in the node's space. It shares this
    /// model's vertices. There is none if the node has no mesh.
    pub fn node_alone(&self, node: usize) -> Option<Self> {
        let Node { mesh: Some(mesh), skin, weights, .. } = self.data.nodes.get(node)? else {
            return None;
        };
        let of_mesh = |variant: &MaterialVariant| {
            let own = variant.materials.range((*mesh, 0)..=(*mesh, usize::MAX));
            let mut variant = MaterialVariant { name: variant.name.clone(), ..Default::default() };
            variant.materials.extend(own.map(|(place, it)| ((0, place.1), it.clone())));
            variant
        };
        let variants = self.data.variants.iter().map(of_mesh).collect();
        let mesh = self.data.meshes[*mesh].clone();
        let skins = skin.map(|_| {
            let used = mesh.primitives.iter().map(|it| it.geometry.joint_bounds().len()).max();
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
        let skins = skins.filter(|skin| skin.inverse_binds.iter().all(|it| it.is_finite()));
        let (skin, weights) = (skins.as_ref().map(|_| 0), weights.clone());
        let nodes = vec![Node { mesh: Some(0), skin, weights, ..Node::default() }];
        let (meshes, skins) = (vec![mesh], Vec::from_iter(skins));
        Self::new(ModelData { nodes, meshes, skins, variants, ..ModelData::default() }).ok()
    }

    fn rest_matrices(&self) -> &[DAffine3] {
        self.rest_matrices.get_or_init(|| {
            let mut matrices: Vec<_> =
                self.rest.transforms().iter().map(|it| it.to_matrix()).collect();
            for (node, parent) in self.rig.order.iter().filter_map(|it| Some((it.0, it.1?))) {
                matrices[node] = matrices[parent] * matrices[node];
            }
            matrices
        })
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
