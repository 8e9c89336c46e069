//! Writes a `.glb`.

use std::collections::HashMap;

use bytemuck::Pod;
use glam::Vec3;
use serde_json::{Value, json};

use super::mesh::{Mesh, Vertex, color};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

#[derive(Clone, Copy)]
pub(super) enum Surface {
    Matte,
    Glossy,
    Glowing(u32),
    /// A picture beside the model, laid on from above with this many metres to a repeat.
    Tiled(&'static str, f32),
}

#[derive(Default)]
pub(super) struct Glb {
    document: Value,
    data: Vec<u8>,
}

impl Glb {
    /// A model of one mesh.
    pub(super) fn of(name: &str, parts: &[(Mesh, Surface)]) -> Vec<u8> {
        let mut glb = Self::default();
        let mesh = glb.mesh(parts, false);
        let node = glb.add("nodes", json!({ "name": name, "mesh": mesh }));
        glb.finish(&[node])
    }

    /// Appends to one of the document's lists, and gives the index.
    pub(super) fn add(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.document[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.document[list] = items.into();
        index
    }

    fn accessor<T: Pod>(&mut self, items: &[T], kind: &str, component: u32) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len() });
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        let view = self.add("bufferViews", view);
        let count = items.len();
        let accessor =
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count });
        self.add("accessors", accessor)
    }

    pub(super) fn floats<const N: usize>(
        &mut self,
        items: impl Iterator<Item = [f32; N]>,
    ) -> usize {
        let items: Vec<[f32; N]> = items.collect();
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let index = self.accessor(items.as_flattened(), &kind, FLOAT);
        let accessor = &mut self.document["accessors"][index];
        accessor["count"] = items.len().into();
        for (name, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let extremes = (0..N).map(|axis| items.iter().map(|item| item[axis]).reduce(pick));
            accessor[name] = extremes.flatten().collect();
        }
        index
    }

    pub(super) fn mesh(&mut self, parts: &[(Mesh, Surface)], is_skinned: bool) -> usize {
        let primitives: Vec<_> = parts
            .iter()
            .map(|(mesh, surface)| self.primitive(mesh, *surface, is_skinned))
            .collect();
        self.add("meshes", json!({ "primitives": primitives }))
    }

    fn primitive(&mut self, mesh: &Mesh, surface: Surface, is_skinned: bool) -> Value {
        let (vertices, indices) = weld(mesh);
        let mut column =
            |get: fn(&Vertex) -> Vec3| self.floats(vertices.iter().map(|v| get(v).into()));
        let mut attributes = json!({
            "POSITION": column(|vertex| vertex.position),
            "NORMAL": column(|vertex| vertex.normal),
            "COLOR_0": column(|vertex| vertex.color),
        });
        if let Surface::Tiled(_, metres) = surface {
            let uvs = vertices.iter().map(|v| [v.position.x / metres, v.position.z / metres]);
            attributes["TEXCOORD_0"] = self.floats(uvs).into();
        }
        if is_skinned {
            let joints: Vec<_> = vertices.iter().map(|vertex| [vertex.joint, 0, 0, 0]).collect();
            attributes["JOINTS_0"] = self.accessor(&joints, "VEC4", UNSIGNED_BYTE).into();
            attributes["WEIGHTS_0"] =
                self.floats(joints.iter().map(|_| [1.0, 0.0, 0.0, 0.0])).into();
        }
        let indices = self.accessor(&indices, "SCALAR", UNSIGNED_SHORT);
        json!({ "attributes": attributes, "indices": indices, "material": self.material(surface) })
    }

    fn material(&mut self, surface: Surface) -> usize {
        let roughness =
            if matches!(surface, Surface::Glossy | Surface::Glowing(_)) { 0.35 } else { 0.9 };
        let mut material = json!({ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": roughness } });
        match surface {
            Surface::Glowing(hex) => material["emissiveFactor"] = color(hex).to_array().into(),
            Surface::Tiled(file, _) => {
                let image = self.add("images", json!({ "uri": file }));
                let texture = self.add("textures", json!({ "source": image }));
                material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": texture });
            }
            Surface::Matte | Surface::Glossy => {}
        }
        self.add("materials", material)
    }

    pub(super) fn finish(mut self, roots: &[usize]) -> Vec<u8> {
        self.add("buffers", json!({ "byteLength": self.data.len() }));
        self.document["scene"] = self.add("scenes", json!({ "nodes": roots })).into();
        self.document["asset"] = json!({ "version": "2.0", "generator": "cargo xtask art" });
        let mut text = self.document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let [version, total, text_size, data_size] =
            [2, 28 + text.len() + self.data.len(), text.len(), self.data.len()]
                .map(|number| (number as u32).to_le_bytes());
        let head = [*b"glTF", version, total, text_size, *b"JSON"];
        [head.as_flattened(), &text, &data_size, b"BIN\0", &self.data].concat()
    }
}

fn weld(mesh: &Mesh) -> (Vec<Vertex>, Vec<u16>) {
    let (mut vertices, mut seen) = (Vec::new(), HashMap::new());
    let indices = mesh.0.iter().map(|vertex| {
        let bits =
            [vertex.position, vertex.normal, vertex.color].map(|v| v.to_array().map(f32::to_bits));
        *seen.entry((bits, vertex.joint)).or_insert_with(|| {
            vertices.push(*vertex);
            vertices.len() as u16 - 1
        })
    });
    let indices = indices.collect();
    (vertices, indices)
}
