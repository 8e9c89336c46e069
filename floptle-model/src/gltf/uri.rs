//! The two kinds of URI in a glTF file: data, and a path beside the model.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// The caller's way to read a file beside the model.
pub(super) type ReadFile<'a> = dyn FnMut(&str) -> Result<Vec<u8>, String> + 'a;

pub(super) enum Uri<'a> {
    /// What follows `data:`.
    Data(&'a str),
    /// Percent-decoded, with forward slashes.
    Path(String),
}

impl<'a> Uri<'a> {
    pub(super) fn parse(uri: &'a str) -> Self {
        let uri = uri.trim_ascii();
        match uri.split_at_checked(5) {
            Some((scheme, data)) if scheme.eq_ignore_ascii_case("data:") => Self::Data(data),
            _ => Self::Path(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")),
        }
    }

    pub(super) fn read(&self, read_file: &mut ReadFile) -> Result<Vec<u8>, String> {
        match self {
            Self::Path(path) if path.contains("://") => {
                Err("addresses are not fetched; save the file with the model".into())
            }
            Self::Path(path) => read_file(path),
            Self::Data(data) => {
                let (kind, text) = data.split_once(',').ok_or("its data URI has no comma")?;
                let mut bytes: Vec<u8> = percent_decode_str(text).collect();
                if !kind.ends_with(";base64") {
                    return Ok(bytes);
                }
                bytes.retain(|byte| !byte.is_ascii_whitespace());
                BASE64.decode(bytes).map_err(|error| format!("its data URI is not base64: {error}"))
            }
        }
    }
}
