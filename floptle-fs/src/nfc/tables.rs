//! Unicode's composed form, from tables of our own.

use unicode_normalization::UnicodeNormalization;

pub(crate) fn compose(text: &str) -> String {
    text.nfc().collect()
}
