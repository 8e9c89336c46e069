//! Rewrites a Draco-compressed model as a plain one, so that only a tool needs the decoder.

use std::fmt::Display;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use serde_json::json;

use super::accessor::Component;
use super::accessor::Source;
use super::buffers::{Buffers, MESHOPT};
use super::container::{self, DRACO};
use super::document::{Json, JsonExt, Primitive};
use super::uri::ReadFile;
use crate::{Geometry, ModelError};

/// Rewrites a model that needs `KHR_draco_mesh_compression` as a `.glb` that does not, for a tool
/// to hand to a player. It gives `None` for a model without Draco data.
///
/// The result names the same files beside it as the original did, and loads under either
/// extension. See [`ModelLoader`](crate::ModelLoader) for `read_file`.
///
/// # Errors
/// If the file is not glTF 2.0, a buffer cannot be read, or the Draco data is damaged or too large.
pub fn decompress_draco<E: Display>(
    file: &[u8],
    mut read_file: impl FnMut(&str) -> Result<Vec<u8>, E>,
) -> Result<Option<Vec<u8>>, ModelError> {
    rewrite(file, &mut |path| read_file(path).map_err(|error| error.to_string()))
}

fn rewrite(file: &[u8], read_file: &mut ReadFile) -> Result<Option<Vec<u8>>, ModelError> {
    let (document, chunk) = container::parse::<super::Document>(file)?;
    let meshes = document.meshes.iter().enumerate();
    let primitives =
        meshes.flat_map(|(mesh, own)| (0..).zip(&own.primitives).map(move |p| (mesh, p)));
    let packed: Vec<_> =
        primitives.filter(|(_, (_, own))| own.extensions[DRACO].is_object()).collect();
    if packed.is_empty() && !document.extensions_required.iter().any(|name| name == DRACO) {
        return Ok(None);
    }

    let binary = chunk.clone().map(|chunk| file[chunk].to_vec());
    let mut output = Output::new(container::parse(file)?.0, binary)?;
    let mut buffers = Buffers::new(file.to_vec(), chunk);
    for index in 0..document.buffers.len() {
        buffers.read(&document, index, read_file)?;
    }
    for (mesh, (index, primitive)) in packed {
        output.unpack(Source { document: &document, buffers: &buffers }, primitive, mesh, index)?;
    }
    Ok(Some(output.into_glb()))
}

/// The new file, whose buffer 0 is its binary chunk.
struct Output {
    json: Json,
    binary: Vec<u8>,
}

impl Output {
    fn new(mut json: Json, binary: Option<Vec<u8>>) -> Result<Self, ModelError> {
        let lists = ["buffers", "bufferViews", "accessors", "meshes"];
        let all_objects = |list: &Json| list.items().iter().all(Json::is_object);
        let sound = lists.iter().all(|&name| json[name].is_array() && all_objects(&json[name]))
            && json["meshes"].items().iter().all(|mesh| all_objects(&mesh["primitives"]));
        if !sound {
            return Err(ModelError::invalid("its JSON", "its buffers or meshes are not objects"));
        }
        if binary.is_none()
            || json["buffers"][0].get("uri").is_some()
            || json["buffers"][0].is_null()
        {
            list(&mut json, "buffers").insert(0, json!({}));
            for view in list(&mut json, "bufferViews") {
                for pointer in ["/buffer", &format!("/extensions/{MESHOPT}/buffer")] {
                    if let Some(buffer) = view.pointer_mut(pointer) {
                        *buffer = buffer.index().map(|index| index.saturating_add(1)).into();
                    }
                }
            }
        }
        Ok(Self { json, binary: binary.unwrap_or_default() })
    }

    fn unpack(
        &mut self,
        source: Source,
        primitive: &Primitive,
        mesh: usize,
        index: usize,
    ) -> Result<(), ModelError> {
        let damaged = |cause: &dyn Display| {
            ModelError::invalid(format!("the Draco data of mesh {mesh}"), cause.to_string())
        };
        let packed = &primitive.extensions[DRACO];
        let view = packed["bufferView"].index().ok_or_else(|| damaged(&"it has no buffer view"))?;
        let bytes = source.buffers.view(source.document, view)?.0;
        let limits = DecodeLimits::default()
            .with_max_points(Geometry::MAX_BYTES / 64)
            .with_max_faces(Geometry::MAX_BYTES / 12)
            .with_max_decoded_bytes(Geometry::MAX_BYTES);
        let (mut input, mut decoded) = (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
        MeshDecoder::new().decode(&mut input, &mut decoded).map_err(|error| damaged(&error))?;

        let (mut attributes, count) = (primitive.attributes.clone(), decoded.num_points());
        for (name, id) in packed["attributes"].as_object().into_iter().flatten() {
            let Some(declared) = attributes[name].index() else { continue };
            let found = id.index().and_then(|id| decoded.attribute_by_unique_id(id as u32));
            let found = found.ok_or_else(|| damaged(&format_args!("it has no {name}")))?;
            let width = source.list(declared)?.width();
            source.buffers.spend(count, width * 4)?;
            // The numbers come back unscaled, so they fit the type that the accessor declares.
            let accessor = self.json["accessors"][declared].clone();
            attributes[name] = self.add(accessor, count, &found.read_f32s(count, width)).into();
        }
        source.buffers.spend(decoded.num_faces(), 12)?;
        // Any index that the loader would accept is exact as a float.
        let indices: Vec<_> = decoded.faces().as_flattened().iter().map(|at| at.0 as f32).collect();
        let accessor = json!({ "componentType": Component::U32 as usize, "type": "SCALAR" });
        let indices = self.add(accessor, indices.len(), &indices);

        let plain = &mut self.json["meshes"][mesh]["primitives"][index];
        plain["attributes"] = attributes;
        plain["indices"] = indices.into();
        plain["mode"] = 4.into();
        plain["extensions"].as_object_mut().map(|extensions| extensions.remove(DRACO));
        Ok(())
    }

    /// Stores `count` elements in the way that `accessor` describes, and gives its new index.
    fn add(&mut self, mut accessor: Json, count: usize, numbers: &[f32]) -> usize {
        let component = accessor["componentType"].index().and_then(Component::from_code);
        let component = component.unwrap_or(Component::F32);
        let size = component.size();
        let align = |binary: &mut Vec<u8>| binary.resize(binary.len().next_multiple_of(4), 0);
        align(&mut self.binary);
        let (start, width) = (self.binary.len(), (numbers.len() / count.max(1)).max(1));
        for element in numbers.chunks(width) {
            for &number in element {
                let bits = if component == Component::F32 {
                    number.to_bits()
                } else {
                    number as i32 as u32
                };
                self.binary.extend(&bits.to_le_bytes()[..size]);
            }
            align(&mut self.binary);
        }
        let mut view =
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        if !(width * size).is_multiple_of(4) {
            view["byteStride"] = (width * size).next_multiple_of(4).into();
        }
        accessor["bufferView"] = self.push("bufferViews", view).into();
        accessor["byteOffset"] = 0.into();
        accessor["count"] = count.into();
        self.push("accessors", accessor)
    }

    fn push(&mut self, name: &str, item: Json) -> usize {
        let list = list(&mut self.json, name);
        list.push(item);
        list.len() - 1
    }

    fn into_glb(mut self) -> Vec<u8> {
        for name in ["extensionsUsed", "extensionsRequired"] {
            if let Some(names) = self.json.get_mut(name).and_then(Json::as_array_mut) {
                names.retain(|name| name != DRACO);
                if names.is_empty() {
                    self.json.as_object_mut().map(|root| root.remove(name));
                }
            }
        }
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        super::glb::write(&self.json, self.binary)
    }
}

fn list<'a>(json: &'a mut Json, name: &str) -> &'a mut Vec<Json> {
    json[name].as_array_mut().expect("`Output::new` checks the lists")
}
