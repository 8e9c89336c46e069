//! Writes a skin and its clips.

use glam::{EulerRot, Mat4, Quat, Vec3};
use serde_json::json;

use super::gltf::{Glb, Surface};
use super::mesh::Mesh;

/// Its name, its parent and its place in the model. The first is the root.
pub(super) type Joint = (&'static str, u8, [f32; 3]);

/// How far the root has moved, and each joint's turns about x, y and z.
pub(super) type Stance = (Vec3, Vec<[f32; 3]>);

impl Glb {
    /// Adds the joints, which must be the first nodes, and then one for the mesh. Gives that.
    pub(super) fn skinned(
        &mut self,
        name: &str,
        joints: &[Joint],
        parts: &[(Mesh, Surface)],
    ) -> usize {
        let place = |joint: usize| Vec3::from(joints[joint].2);
        for (joint, &(name, parent, _)) in joints.iter().enumerate() {
            let offset = if joint == 0 { place(0) } else { place(joint) - place(parent.into()) };
            let children: Vec<_> =
                (1..joints.len()).filter(|&j| usize::from(joints[j].1) == joint).collect();
            let mut node = json!({ "name": name, "translation": offset.to_array() });
            if !children.is_empty() {
                node["children"] = children.into();
            }
            self.add("nodes", node);
        }
        let joints: Vec<_> = (0..joints.len()).collect();
        let binds =
            self.floats(joints.iter().map(|&j| Mat4::from_translation(-place(j)).to_cols_array()));
        let skin = self.add("skins", json!({ "joints": joints, "inverseBindMatrices": binds }));
        let mesh = self.mesh(parts, true);
        self.add("nodes", json!({ "name": name, "mesh": mesh, "skin": skin }))
    }

    /// `stance` takes the way through the clip, from 0 to 1.
    pub(super) fn clip(
        &mut self,
        name: &str,
        seconds: f32,
        joints: &[Joint],
        stance: &dyn Fn(f32) -> Stance,
    ) {
        let phases = || (0..=16).map(|key| key as f32 / 16.0);
        let times = self.floats(phases().map(|phase| [phase * seconds]));

        let root = phases().map(|phase| (Vec3::from(joints[0].2) + stance(phase).0).to_array());
        let mut tracks = vec![(0, "translation", self.floats(root))];
        for joint in 0..joints.len() {
            let turn = |[x, y, z]: [f32; 3]| Quat::from_euler(EulerRot::XYZ, x, y, z).to_array();
            tracks.push((
                joint,
                "rotation",
                self.floats(phases().map(|phase| turn(stance(phase).1[joint]))),
            ));
        }
        let (samplers, channels): (Vec<_>, Vec<_>) = (tracks.iter().enumerate())
            .map(|(index, (node, path, values))| {
                let channel = json!({ "sampler": index, "target": { "node": node, "path": path } });
                (json!({ "input": times, "output": values }), channel)
            })
            .unzip();
        self.add("animations", json!({ "name": name, "samplers": samplers, "channels": channels }));
    }
}
