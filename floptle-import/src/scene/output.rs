//! The glTF file that is being made.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Format;
use crate::Error;

const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

pub(super) struct Output {
    pub(super) format: Format,
    json: Value,
    binary: Vec<u8>,
    limit: usize,
}

pub(super) fn uri(path: &str) -> String {
    utf8_percent_encode(path, NON_ALPHANUMERIC).to_string()
}

impl Output {
    pub(super) fn new(format: Format, limit: usize) -> Self {
        let asset = json!({ "version": "2.0", "extras": { "leftOut": [] } });
        Self { format, json: json!({ "asset": asset, "buffers": [{}] }), binary: Vec::new(), limit }
    }

    /// Adds to one of glTF's lists, and gives the index.
    pub(super) fn push(&mut self, list: &str, item: Value) -> usize {
        if let Value::Array(items) = &mut self.json[list] {
            items.push(item);
            return items.len() - 1;
        }
        self.json[list] = json!([item]);
        0
    }

    /// Notes what will not show, for `ignored_in_model`.
    pub(super) fn warn(&mut self, sentence: String) {
        if let Value::Array(all) = &mut self.json["asset"]["extras"]["leftOut"] {
            all.push(sentence.into());
        }
    }

    /// Notes that the model was made from a file, which it then depends on.
    pub(super) fn add_source(&mut self, path: &str, length: usize) {
        self.push("buffers", json!({ "uri": uri(path), "byteLength": length }));
    }

    /// Makes room for a picture that was read from another file.
    pub(super) fn allow(&mut self, bytes: usize) {
        self.limit += bytes;
    }

    pub(super) fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> Result<usize, Error> {
        let start = self.binary.len();
        self.binary.extend(bytes.into_iter().take(self.limit.saturating_sub(start)));
        let length = self.binary.len() - start;
        // Each list costs about this much as JSON.
        self.limit = self.limit.saturating_sub(1024);
        if self.binary.len() >= self.limit {
            return Err(self.format.too_large());
        }
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        Ok(self
            .push("bufferViews", json!({ "buffer": 0, "byteOffset": start, "byteLength": length })))
    }

    fn accessor(&mut self, view: usize, component: u32, width: usize, count: usize) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        let accessor =
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count });
        self.push("accessors", accessor)
    }

    /// Stores vectors, and gives their accessor.
    pub(super) fn floats<const N: usize>(
        &mut self,
        vectors: impl ExactSizeIterator<Item = [f32; N]>,
    ) -> Result<usize, Error> {
        let (count, mut is_finite) = (vectors.len(), true);
        let numbers = vectors.flatten().inspect(|number| is_finite &= number.is_finite());
        let view = self.view(numbers.flat_map(f32::to_le_bytes))?;
        match is_finite {
            true => Ok(self.accessor(view, F32, N, count)),
            false => Err(Error::damaged(self.format.name(), "a number in it is not finite")),
        }
    }

    pub(super) fn joints(&mut self, joints: &[[u16; 4]]) -> Result<usize, Error> {
        let view = self.view(joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()))?;
        Ok(self.accessor(view, U16, 4, joints.len()))
    }

    pub(super) fn indices(&mut self, indices: &[u32]) -> Result<usize, Error> {
        let view = self.view(indices.iter().flat_map(|index| index.to_le_bytes()))?;
        Ok(self.accessor(view, U32, 1, indices.len()))
    }

    pub(super) fn into_glb(mut self) -> Vec<u8> {
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        floptle_model::glb_file(&self.json.to_string(), self.binary)
    }
}
