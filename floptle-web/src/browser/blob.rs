use std::io;

use floptle_fs::Blob;
use js_sys::Uint8Array;

/// Bytes that stay in JavaScript's memory. Only what is read is copied into the module's, which
/// can grow but never shrink.
#[derive(Clone, Debug)]
pub struct JsBlob(Uint8Array);

impl From<Uint8Array> for JsBlob {
    fn from(bytes: Uint8Array) -> Self {
        Self(bytes)
    }
}

impl Blob for JsBlob {
    fn size(&self) -> u64 {
        self.0.length().into()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let end = offset.checked_add(buffer.len() as u64).filter(|&end| end <= self.size());
        let end = end.ok_or(io::ErrorKind::UnexpectedEof)?;
        self.0.subarray(offset as u32, end as u32).copy_to(buffer);
        Ok(())
    }
}
