//! Reads typed lists from a file's buffers: any number type, interleaved or sparse.

use std::ops::Range;

use super::buffers::Buffers;
use super::document::{Accessor, Document, JsonExt};
use crate::ModelError;
use crate::model::lookup;

/// The types of number that an accessor can hold, by their codes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8 = 5120,
    U8,
    I16,
    U16,
    U32 = 5125,
    F32,
}

impl Component {
    pub(super) fn from_code(code: usize) -> Option<Self> {
        Some(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 | 5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn integer(self, b: &[u8]) -> u32 {
        match self.size() {
            1 => b[0].into(),
            2 => u16::from_le_bytes([b[0], b[1]]).into(),
            _ => u32::from_le_bytes([b[0], b[1], b[2], b[3]]),
        }
    }

    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.integer(bytes);
        let (value, full) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / full).max(-1.0) } else { value }
    }
}

/// The document and its data, together.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) document: &'a Document,
    pub(super) buffers: &'a Buffers,
}

impl<'a> Source<'a> {
    pub(super) fn list(self, index: usize) -> Result<List<'a>, ModelError> {
        let accessor = lookup(&self.document.accessors, index, "accessor")?;
        let component = Component::from_code(accessor.component_type)
            .ok_or_else(|| damaged(index, "its component type is unknown"))?;
        let width = match accessor.kind.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => return Err(damaged(index, "its type is not a scalar, vector or 4×4 matrix")),
        };
        let mut list = List { source: self, index, accessor, component, width, stored: None };
        if let Some(view) = accessor.buffer_view {
            let size = list.element_size();
            list.stored = Some(list.elements(view, accessor.byte_offset, accessor.count, size)?);
        }
        Ok(list)
    }
}

/// Bytes that are known to hold enough elements, and the step from each to the next.
type Elements<'a> = (&'a [u8], usize);

/// An accessor whose elements are known to lie within its buffer.
pub(super) struct List<'a> {
    source: Source<'a>,
    index: usize,
    accessor: &'a Accessor,
    component: Component,
    width: usize,
    /// `None` stands for zeros.
    stored: Option<Elements<'a>>,
}

impl<'a> List<'a> {
    pub(super) fn len(&self) -> usize {
        self.accessor.count
    }

    /// How many numbers each element has.
    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn is_stored(&self) -> bool {
        self.stored.is_some()
    }

    /// Every number of every element.
    pub(super) fn numbers(&self) -> Result<Vec<f32>, ModelError> {
        self.source.buffers.spend(self.len(), self.width * 4)?;
        let mut numbers = vec![0.0; self.len() * self.width];
        self.read_floats(0..self.len(), self.width, &mut numbers)?;
        Ok(numbers)
    }

    /// Some of the elements, each cut or padded with zeros to `N` numbers.
    pub(super) fn vectors<const N: usize>(
        &self,
        window: Range<usize>,
    ) -> Result<Vec<[f32; N]>, ModelError> {
        self.source.buffers.spend(window.len(), N * 4)?;
        let mut vectors = vec![[0.0; N]; window.len()];
        self.read_floats(window, N, vectors.as_flattened_mut())?;
        Ok(vectors)
    }

    pub(super) fn indices(&self) -> Result<Vec<u32>, ModelError> {
        if self.component == Component::F32 || self.width != 1 {
            return Err(damaged(self.index, "it is used for indices, which must be whole numbers"));
        }
        self.source.buffers.spend(self.len(), 4)?;
        let mut indices = vec![0; self.len()];
        self.visit(0..self.len(), |at, bytes| indices[at] = self.component.integer(bytes))?;
        Ok(indices)
    }

    /// Every element as it is stored, each padded to a multiple of four bytes.
    #[cfg(feature = "compress")]
    pub(super) fn padded_bytes(&self) -> Result<Vec<u8>, ModelError> {
        let stride = self.element_size().next_multiple_of(4);
        self.source.buffers.spend(self.len(), stride)?;
        let mut all = vec![0; self.len() * stride];
        self.visit(0..self.len(), |at, bytes| {
            all[at * stride..][..bytes.len()].copy_from_slice(bytes)
        })?;
        Ok(all)
    }

    fn read_floats(
        &self,
        window: Range<usize>,
        width: usize,
        out: &mut [f32],
    ) -> Result<(), ModelError> {
        let (component, normalized) = (self.component, self.accessor.normalized);
        self.visit(window, |at, bytes| {
            let parts = bytes.chunks_exact(component.size());
            for (number, bytes) in out[at * width..][..width].iter_mut().zip(parts) {
                *number = component.float(bytes, normalized);
            }
        })
    }

    /// Hands over each element in the window with its place there, and then the sparse ones that
    /// replace some of them.
    fn visit(
        &self,
        window: Range<usize>,
        mut each: impl FnMut(usize, &[u8]),
    ) -> Result<(), ModelError> {
        if window.end > self.len() {
            let cause = format!("it has {} elements where {} are needed", self.len(), window.end);
            return Err(damaged(self.index, &cause));
        }
        let size = self.element_size();
        if let Some((bytes, stride)) = self.stored {
            for at in window.clone() {
                each(at - window.start, &bytes[at * stride..][..size]);
            }
        }

        let sparse = &self.accessor.sparse;
        let Some(count) = sparse["count"].index() else { return Ok(()) };
        let incomplete = || damaged(self.index, "its sparse part is incomplete");
        let code = sparse["indices"]["componentType"].index();
        let index_type = code.and_then(Component::from_code).ok_or_else(incomplete)?;
        let part = |name: &str, size| {
            let view = sparse[name]["bufferView"].index().ok_or_else(incomplete)?;
            self.elements(view, sparse[name]["byteOffset"].index().unwrap_or(0), count, size)
        };
        let (places, place_stride) = part("indices", index_type.size())?;
        let (values, value_stride) = part("values", size)?;
        self.source.buffers.spend(count, 4)?;
        for entry in 0..count {
            let at = index_type.integer(&places[entry * place_stride..]) as usize;
            if at >= self.len() {
                return Err(damaged(self.index, &format!("sparse index {at} is out of range")));
            }
            if window.contains(&at) {
                each(at - window.start, &values[entry * value_stride..][..size]);
            }
        }
        Ok(())
    }

    fn element_size(&self) -> usize {
        self.component.size() * self.width
    }

    fn elements(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<Elements<'a>, ModelError> {
        let (bytes, stride) = self.source.buffers.view(self.source.document, view)?;
        let stride = stride.max(size);
        let length = match count.checked_sub(1) {
            Some(last) => last.saturating_mul(stride).saturating_add(size),
            None => 0,
        };
        match bytes.get(offset..) {
            Some(bytes) if length <= bytes.len() => Ok((bytes, stride)),
            _ => Err(damaged(self.index, &format!("it runs past the end of buffer view {view}"))),
        }
    }
}

fn damaged(index: usize, cause: &str) -> ModelError {
    ModelError::invalid(format!("accessor {index}"), cause)
}
