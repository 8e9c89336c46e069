//! A file's binary data, and the allowance that bounds how far it may expand.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::document::{Document, Json, JsonExt, View};
use super::meshopt;
use super::uri::{ReadFile, Uri};
use crate::ModelError;
use crate::model::lookup;

/// A model may expand to this many bytes, and this many more for each byte of its files.
const FREE_BYTES: u64 = 32 << 20;
const BYTES_PER_BYTE: u64 = 256;
/// However large its files, it may not expand past this.
const MAX_BYTES: u64 = 1 << 30;

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";

pub(super) struct Buffers {
    /// The model's own file, then each file or data URI that it names.
    files: Vec<Vec<u8>>,
    files_by_path: BTreeMap<String, usize>,
    binary_chunk: Option<Range<usize>>,
    /// For each buffer read so far, its file and its place in it.
    buffers: Vec<(usize, Range<usize>)>,
    /// Each view that was compressed, once decoded.
    decoded: Vec<Option<Vec<u8>>>,
    allowance: u64,
    spent: Cell<u64>,
}

impl Buffers {
    pub(super) fn new(file: Vec<u8>, binary_chunk: Option<Range<usize>>) -> Self {
        Self {
            allowance: FREE_BYTES + file.len() as u64 * BYTES_PER_BYTE,
            files: vec![file],
            files_by_path: BTreeMap::new(),
            binary_chunk,
            buffers: Vec::new(),
            decoded: Vec::new(),
            spent: Cell::new(0),
        }
    }

    /// Reads every buffer, and decodes every view.
    #[cfg(feature = "compress")]
    pub(super) fn read_all(
        file: &[u8],
        binary_chunk: Option<Range<usize>>,
        document: &Document,
        read_file: &mut ReadFile,
    ) -> Result<Self, ModelError> {
        let mut buffers = Self::new(file.to_vec(), binary_chunk);
        for index in 0..document.buffers.len() {
            buffers.read(document, index, read_file)?;
        }
        for (index, view) in document.buffer_views.iter().enumerate() {
            buffers.decompress(view, index)?;
        }
        Ok(buffers)
    }

    /// The bytes of each buffer.
    #[cfg(feature = "compress")]
    pub(super) fn contents(&self) -> impl Iterator<Item = &[u8]> {
        self.buffers.iter().map(|(file, range)| &self.files[*file][range.clone()])
    }

    /// How many bytes have been read or made so far, which measures the work done.
    pub(super) fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Accounts for `count` items of `size` bytes, before they are allocated.
    pub(super) fn spend(&self, count: usize, size: usize) -> Result<(), ModelError> {
        let spent = self.spent().saturating_add((count as u64).saturating_mul(size as u64));
        let limit = self.allowance.min(MAX_BYTES);
        if spent > limit {
            let what = "MiB of vertices and keys, the most for a file of its size";
            return Err(ModelError::TooLarge { what, limit: limit >> 20 });
        }
        self.spent.set(spent);
        Ok(())
    }

    /// Reads buffer `index`. They must be read in order.
    pub(super) fn read(
        &mut self,
        document: &Document,
        index: usize,
        read_file: &mut ReadFile,
    ) -> Result<(), ModelError> {
        let buffer = &document.buffers[index];
        // Such a buffer holds a second copy for readers that cannot decompress.
        let fallback = buffer["extensions"][MESHOPT]["fallback"] == true;
        let place = match buffer["uri"].as_str() {
            _ if fallback => (0, 0..0),
            None => (0, self.binary_chunk.take().unwrap_or_default()),
            Some(uri) => {
                let file = self.file(Uri::parse(uri), index, read_file)?;
                (file, 0..self.files[file].len())
            }
        };
        self.buffers.push(place);
        Ok(())
    }

    fn file(&mut self, uri: Uri, buffer: usize, read: &mut ReadFile) -> Result<usize, ModelError> {
        if let Uri::Path(path) = &uri
            && let Some(&file) = self.files_by_path.get(path)
        {
            return Ok(file);
        }
        let bytes = match (uri.read(read), uri) {
            (Ok(bytes), Uri::Path(path)) => {
                self.allowance += bytes.len() as u64 * BYTES_PER_BYTE;
                self.files_by_path.insert(path, self.files.len());
                bytes
            }
            (Ok(bytes), Uri::Data(_)) => bytes,
            (Err(cause), Uri::Path(path)) => return Err(ModelError::SideFile { path, cause }),
            (Err(cause), _) => return Err(ModelError::invalid(format!("buffer {buffer}"), cause)),
        };
        self.spend(bytes.len(), 1)?;
        self.files.push(bytes);
        Ok(self.files.len() - 1)
    }

    /// Decodes view `index` if it is compressed. They must be decoded in order.
    pub(super) fn decompress(&mut self, view: &View, index: usize) -> Result<(), ModelError> {
        let packed = &view.extensions[MESHOPT];
        if !packed.is_object() {
            return Ok(());
        }
        let bytes = self.unpack(packed, index, meshopt::decode)?;
        self.decoded.resize(index, None);
        self.decoded.push(Some(bytes));
        Ok(())
    }

    /// The bytes of view `index`, whose meshopt extension is `packed`.
    pub(super) fn unpack(
        &self,
        packed: &Json,
        index: usize,
        decode: meshopt::Decode,
    ) -> Result<Vec<u8>, ModelError> {
        let [buffer, offset, length, count, stride] =
            ["buffer", "byteOffset", "byteLength", "count", "byteStride"]
                .map(|key| packed[key].index().unwrap_or(0));
        let source = self.slice(index, buffer, offset, length)?;
        self.spend(count, stride)?;
        let mode = packed["mode"].as_str().unwrap_or_default();
        let filter = packed["filter"].as_str().unwrap_or("NONE");
        decode(source, count, stride, mode, filter)
            .map_err(|cause| ModelError::invalid(format!("buffer view {index}"), cause))
    }

    /// The bytes of a view, and its stride or 0.
    pub(super) fn view(
        &self,
        document: &Document,
        index: usize,
    ) -> Result<(&[u8], usize), ModelError> {
        let view = lookup(&document.buffer_views, index, "buffer view")?;
        let bytes = match self.decoded.get(index) {
            Some(Some(decoded)) => decoded,
            _ => self.slice(index, view.buffer, view.byte_offset, view.byte_length)?,
        };
        Ok((bytes, view.byte_stride))
    }

    fn slice(
        &self,
        view: usize,
        buffer: usize,
        offset: usize,
        length: usize,
    ) -> Result<&[u8], ModelError> {
        let (file, range) = lookup(&self.buffers, buffer, "buffer")?;
        let bytes = &self.files[*file][range.clone()];
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let named = self.files_by_path.iter().find(|(_, index)| *index == file);
            let name = named.map_or(format!("buffer {buffer}"), |(path, _)| format!("`{path}`"));
            let cause = format!("it has {} bytes, too few for buffer view {view}", bytes.len());
            ModelError::invalid(name, cause)
        })
    }
}
