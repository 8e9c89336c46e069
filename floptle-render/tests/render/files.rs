//! Small glTF files, made to order.

use floptle_render::{Model, ModelError};
use serde_json::{Value, json};

pub(crate) const U8: u32 = 5121;
pub(crate) const U16: u32 = 5123;
pub(crate) const F32: u32 = 5126;

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl File {
    /// One triangle with 16-bit indices. Accessor 0 is its positions, and 1 its indices.
    pub(crate) fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "buffers": [{}], "bufferViews": [], "accessors": [],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "nodes": [{ "mesh": 0 }],
            "scenes": [{ "nodes": [0] }],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.add(F32, "VEC3", &[[-1.0_f32, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]]);
        file.add(U16, "SCALAR", &[0_u16, 1, 2]);
        file
    }

    /// The triangle on two joints, the second of which holds its tip and slides right in `slide`.
    pub(crate) fn skinned(joint_type: u32) -> Self {
        let mut file = Self::triangle();
        let joints = [[0_u8; 4], [0; 4], [1, 0, 0, 0]];
        let joints = match joint_type {
            U8 => file.add(U8, "VEC4", &joints),
            _ => file.add(U16, "VEC4", &joints.map(|each| each.map(u16::from))),
        };
        let weights = file.add(F32, "VEC4", &[[1.0_f32, 0.0, 0.0, 0.0]; 3]);
        let input = file.add(F32, "SCALAR", &[0.0_f32, 1.0]);
        let output = file.add(F32, "VEC3", &[[0.0_f32; 3], [1.0, 0.0, 0.0]]);
        file.primitive()["attributes"] =
            json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
        file.json["nodes"] =
            json!([{ "mesh": 0, "skin": 0, "children": [1] }, { "children": [2] }, {}]);
        file.json["skins"] = json!([{ "joints": [1, 2] }]);
        file.json["animations"] = json!([{
            "name": "slide",
            "samplers": [{ "input": input, "output": output }],
            "channels": [{ "sampler": 0, "target": { "node": 2, "path": "translation" } }],
        }]);
        file
    }

    /// Gives the triangle an unlit material with the picture at `uri`.
    pub(crate) fn textured(mut self, uri: &str) -> Self {
        let uvs = self.add(F32, "VEC2", &[[0.0_f32, 1.0], [1.0, 1.0], [0.5, 0.0]]);
        self.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
        self.primitive()["material"] = 0.into();
        self.json["images"] = json!([{ "uri": uri }]);
        self.json["textures"] = json!([{ "source": 0 }]);
        self.json["materials"] = json!([{
            "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
            "extensions": { "KHR_materials_unlit": {} },
        }]);
        self
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds an accessor with a view of its own, and gives its index.
    pub(crate) fn add<T: bytemuck::Pod>(
        &mut self,
        component: u32,
        kind: &str,
        items: &[T],
    ) -> usize {
        let (offset, length) = (self.binary.len(), size_of_val(items));
        self.binary.extend(bytemuck::cast_slice(items));
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let view = views.len();
        views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }));
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors.push(json!({ "bufferView": view, "componentType": component, "type": kind, "count": items.len() }));
        accessors.len() - 1
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let chunk =
            |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let body =
            [chunk(b"JSON", self.json.to_string().as_bytes()), chunk(b"BIN\0", &self.binary)]
                .concat();
        [b"glTF\x02\0\0\0", &(body.len() as u32 + 12).to_le_bytes()[..], &body].concat()
    }

    pub(crate) fn load(&self) -> Result<Model, ModelError> {
        load_with(self.glb(), &[])
    }
}

/// Loads a model with these files beside it.
pub(crate) fn load_with(file: Vec<u8>, beside: &[(&str, &[u8])]) -> Result<Model, ModelError> {
    Model::load(file, |path| {
        let found = beside.iter().find(|(name, _)| *name == path);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or("there is no such file")
    })
}
