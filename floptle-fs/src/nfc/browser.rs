//! Unicode's composed form, from the browser, whose tables a page need not download.

pub(crate) fn compose(text: &str) -> String {
    js_sys::JsString::from(text).normalize("NFC").into()
}
