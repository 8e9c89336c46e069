use sha2::{Digest, Sha256};

/// Names content, so that a cache can never pair an old file with a new one.
#[derive(Default)]
pub(crate) struct ContentHash(Sha256);

impl ContentHash {
    pub(crate) fn of_parts<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
        let mut hash = Self::default();
        for part in parts {
            // The length keeps ("ab", "c") apart from ("a", "bc").
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        hash.finish()
    }

    /// Of the bytes alone, as a page checks them.
    #[cfg(feature = "command")]
    pub(crate) fn of(bytes: &[u8]) -> String {
        Self(Sha256::new_with_prefix(bytes)).finish()
    }

    /// Of all that `reader` gives. With `is_text`, line endings do not count, since Git changes them.
    #[cfg(feature = "command")]
    pub(crate) fn of_stream(
        mut reader: impl std::io::Read,
        is_text: bool,
    ) -> std::io::Result<String> {
        let (mut hash, mut buffer) = (Self::default(), vec![0; 1 << 16]);
        loop {
            let length = reader.read(&mut buffer)?;
            let bytes = &buffer[..length];
            if bytes.is_empty() {
                return Ok(hash.finish());
            } else if is_text && memchr::memchr(b'\r', bytes).is_some() {
                bytes.split(|&byte| byte == b'\r').for_each(|part| hash.update(part));
            } else {
                hash.update(bytes);
            }
        }
    }

    /// Whether a file's name could be one of these.
    #[cfg(feature = "command")]
    pub(crate) fn is_one(name: &std::ffi::OsStr) -> bool {
        name.len() == 16 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)
    }

    fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// Sixteen hex digits.
    fn finish(self) -> String {
        self.0.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
