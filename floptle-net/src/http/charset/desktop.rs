//! The Encoding Standard's decoders, which a browser has built in.

/// `None` if no encoding has this label.
pub(super) fn decode(label: &str, bytes: &[u8]) -> Option<String> {
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())?;
    Some(encoding.decode_with_bom_removal(bytes).0.into_owned())
}
