//! The browser's own decoders, which add no tables to a page.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextDecoder;

    #[wasm_bindgen(constructor, catch)]
    fn new(label: &str) -> Result<TextDecoder, JsValue>;

    #[wasm_bindgen(method, js_name = decode)]
    fn decode_all(this: &TextDecoder, bytes: &[u8]) -> String;
}

/// `None` if no encoding has this label.
pub(super) fn decode(label: &str, bytes: &[u8]) -> Option<String> {
    Some(TextDecoder::new(label).ok()?.decode_all(bytes))
}
