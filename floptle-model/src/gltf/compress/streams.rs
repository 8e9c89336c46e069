//! Gathers accessors that are alike into long streams, and encodes those with meshopt.

use std::collections::{BTreeMap, HashMap};

use serde_json::json;

use super::super::accessor::{Component, Source};
use super::super::buffers::MESHOPT;
use super::super::document::Json;
use crate::ModelError;

/// A stream is decoded in one step, so a full one is closed and another begun.
const STREAM_BYTES: usize = 1 << 20;

/// Fewer bytes of keys than this are not worth a file.
const SHARED_BYTES: usize = 32 << 10;

/// Texture coordinates are kept to a 64th of a pixel of a 4096² picture.
const UV_FRACTION_BITS: i32 = 18;

/// What an accessor is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Use {
    /// Kept to the bit. Those with the same name go in one stream.
    Exact(&'static str),
    Normals,
    Tangents,
    Uvs,
    Indices,
    /// Indices whose triangles may each start at any corner.
    Triangles,
}

impl Use {
    pub(super) const KEYS: Self = Self::Exact("keys");
}

/// An accessor's elements, ready for a stream.
#[derive(PartialEq, Eq, Hash)]
struct Elements {
    usage: Use,
    component: usize,
    kind: String,
    normalized: bool,
    stride: usize,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Streams {
    pub(super) accessors: Vec<Json>,
    by_source: HashMap<(usize, Use), usize>,
    by_content: HashMap<Elements, usize>,
    streams: Vec<(Use, usize, Vec<u8>)>,
    /// The stream that is being filled for each use and stride.
    open: BTreeMap<(Use, usize), usize>,
}

impl Streams {
    /// Copies one of the source's accessors, unless an equal one is here, and gives its new index.
    pub(super) fn add(
        &mut self,
        source: Source,
        index: usize,
        usage: Use,
    ) -> Result<usize, ModelError> {
        if let Some(&known) = self.by_source.get(&(index, usage)) {
            return Ok(known);
        }
        let elements = elements(source, index, usage)?;
        let new = match self.by_content.get(&elements) {
            Some(&known) => known,
            None => self.store(elements),
        };
        self.by_source.insert((index, usage), new);
        Ok(new)
    }

    /// Adds indices that the source lacks, and gives their accessor.
    pub(super) fn add_triangles(&mut self, indices: &[u32]) -> usize {
        let elements = Elements {
            usage: Use::Triangles,
            component: Component::U32 as usize,
            kind: "SCALAR".into(),
            normalized: false,
            stride: 4,
            bytes: bytemuck::cast_slice(indices).into(),
        };
        self.by_content.get(&elements).copied().unwrap_or_else(|| self.store(elements))
    }

    fn store(&mut self, elements: Elements) -> usize {
        let Elements { usage, component, ref kind, normalized, stride, ref bytes } = elements;
        let mut accessor =
            json!({ "componentType": component, "type": kind, "count": bytes.len() / stride });
        if normalized {
            accessor["normalized"] = true.into();
        }
        if !bytes.is_empty() {
            let view = self.open.entry((usage, stride)).or_insert(usize::MAX);
            if self.streams.get(*view).is_none_or(|stream| stream.2.len() >= STREAM_BYTES) {
                *view = self.streams.len();
                self.streams.push((usage, stride, Vec::new()));
            }
            let stream = &mut self.streams[*view].2;
            (accessor["bufferView"], accessor["byteOffset"]) =
                ((*view).into(), stream.len().into());
            stream.extend_from_slice(bytes);
        }
        self.accessors.push(accessor);
        *self.by_content.entry(elements).or_insert(self.accessors.len() - 1)
    }

    /// The `buffers` and `bufferViews`, and the binary chunk. `place_keys` may give the URI of a stream.
    pub(super) fn encode(
        &self,
        place_keys: &mut dyn FnMut(&[u8]) -> Option<String>,
    ) -> Result<(Json, Json, Vec<u8>), ModelError> {
        let (mut binary, mut views, mut decoded) = (Vec::new(), Vec::new(), 0);
        let mut beside = Vec::new();
        for (usage, stride, bytes) in &self.streams {
            let indices = || -> Vec<u32> { bytemuck::pod_collect_to_vec(bytes) };
            let vertices = || indices().into_iter().max().map_or(0, |last| last as usize + 1);
            let (mode, filter, encoded) = match usage {
                Use::Triangles => {
                    ("TRIANGLES", "NONE", meshopt::encode_index_buffer(&indices(), vertices()))
                }
                Use::Indices => {
                    ("INDICES", "NONE", meshopt::encode_index_sequence(&indices(), vertices()))
                }
                Use::Normals | Use::Tangents => {
                    ("ATTRIBUTES", "OCTAHEDRAL", attributes(bytes, *stride))
                }
                Use::Uvs => ("ATTRIBUTES", "EXPONENTIAL", attributes(bytes, *stride)),
                Use::Exact(_) => ("ATTRIBUTES", "NONE", attributes(bytes, *stride)),
            };
            let encoded =
                encoded.map_err(|cause| ModelError::invalid("its data", cause.to_string()))?;
            let (length, is_shared) =
                (encoded.len(), *usage == Use::KEYS && encoded.len() >= SHARED_BYTES);
            let (buffer, offset) = match is_shared.then(|| place_keys(&encoded)).flatten() {
                Some(uri) => {
                    beside.push(json!({ "uri": uri, "byteLength": length }));
                    (1 + beside.len(), 0)
                }
                None => {
                    let offset = binary.len();
                    binary.extend(encoded);
                    binary.resize(binary.len().next_multiple_of(4), 0);
                    (0, offset)
                }
            };
            views.push(json!({
                "buffer": 1, "byteOffset": decoded, "byteLength": bytes.len(), "byteStride": stride,
                "extensions": { MESHOPT: {
                    "buffer": buffer, "byteOffset": offset, "byteLength": length,
                    "byteStride": stride, "count": bytes.len() / stride, "mode": mode, "filter": filter,
                } },
            }));
            decoded += bytes.len();
        }
        let fallback =
            json!({ "byteLength": decoded, "extensions": { MESHOPT: { "fallback": true } } });
        let buffers = [json!({ "byteLength": binary.len() }), fallback].into_iter().chain(beside);
        Ok((buffers.collect(), views.into(), binary))
    }
}

/// In version 0, which is the one that the extension allows.
fn attributes(bytes: &[u8], stride: usize) -> meshopt::Result<Vec<u8>> {
    fn of<const STRIDE: usize>(bytes: &[u8]) -> meshopt::Result<Vec<u8>> {
        meshopt::encode_vertex_buffer_level(bytes.as_chunks::<STRIDE>().0, 2, Some(0))
    }
    match stride {
        4 => of::<4>(bytes),
        8 => of::<8>(bytes),
        12 => of::<12>(bytes),
        16 => of::<16>(bytes),
        32 => of::<32>(bytes),
        _ => of::<64>(bytes),
    }
}

fn elements(source: Source, index: usize, usage: Use) -> Result<Elements, ModelError> {
    const I8: usize = Component::I8 as usize;
    const I16: usize = Component::I16 as usize;
    const U32: usize = Component::U32 as usize;
    const F32: usize = Component::F32 as usize;
    let (list, original) = (source.list(index)?, &source.document.accessors[index]);
    let new = |usage, component, kind: &str, stride, bytes: &[u8]| {
        let normalized = matches!(usage, Use::Normals | Use::Tangents);
        Ok(Elements {
            usage,
            component,
            kind: kind.into(),
            normalized,
            stride,
            bytes: bytes.into(),
        })
    };
    let is_float = original.component_type == F32;
    match usage {
        Use::Indices | Use::Triangles => {
            let usage = if list.len().is_multiple_of(3) { usage } else { Use::Indices };
            return new(usage, U32, "SCALAR", 4, bytemuck::cast_slice(&list.indices()?));
        }
        Use::Normals | Use::Tangents if is_float => {
            let vectors = list.vectors::<4>(0..list.len())?;
            // A zero tells the shader to work a direction out, and has no octahedral form.
            if vectors.iter().all(|&[x, y, z, _]| (x.abs() + y.abs() + z.abs()).is_normal()) {
                return if usage == Use::Normals {
                    new(
                        usage,
                        I16,
                        "VEC3",
                        8,
                        bytemuck::cast_slice(&meshopt::encode_filter_oct::<i16>(&vectors, 12)),
                    )
                } else {
                    new(
                        usage,
                        I8,
                        "VEC4",
                        4,
                        bytemuck::cast_slice(&meshopt::encode_filter_oct::<i8>(&vectors, 8)),
                    )
                };
            }
        }
        Use::Uvs if is_float => {
            let uvs = list.vectors::<2>(0..list.len())?;
            let word = |&uv: &f32| {
                let steps = (uv * (1 << UV_FRACTION_BITS) as f32).round();
                (steps.abs() < (1 << 23) as f32)
                    .then_some((-UV_FRACTION_BITS << 24) | (steps as i32 & 0xFF_FFFF))
            };
            if let Some(words) = uvs.as_flattened().iter().map(word).collect::<Option<Vec<i32>>>() {
                return new(usage, F32, "VEC2", 8, bytemuck::cast_slice(&words));
            }
        }
        _ => {}
    }
    let bytes = list.padded_bytes()?;
    Ok(Elements {
        usage: if let Use::Exact(_) = usage { usage } else { Use::Exact("other") },
        component: original.component_type,
        kind: original.kind.clone(),
        normalized: original.normalized,
        stride: bytes.len().checked_div(list.len()).unwrap_or(4),
        bytes,
    })
}
