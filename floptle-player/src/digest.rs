//! A hash of a game's state, equal on every platform.

use std::fmt;

use xxhash_rust::xxh64::Xxh64;

/// Stands for the whole state of a game at one tick. It shows as sixteen hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Takes values in a form that no platform's word size or byte order changes.
#[derive(Clone, Default)]
pub(crate) struct Hasher(Xxh64);

impl Hasher {
    pub(crate) fn count(&mut self, number: u64) {
        self.0.update(&number.to_le_bytes());
    }

    pub(crate) fn numbers(&mut self, numbers: impl IntoIterator<Item = impl Into<f64>>) {
        for number in numbers.into_iter().map(Into::into) {
            // Processors disagree on the bits of a NaN.
            self.count(if number.is_nan() { u64::MAX } else { number.to_bits() });
        }
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.count(text.len() as u64);
        self.0.update(text.as_bytes());
    }

    pub(crate) fn finish(&self) -> Digest {
        Digest(self.0.digest())
    }
}
