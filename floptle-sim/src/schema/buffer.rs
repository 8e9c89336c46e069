//! Many numbers in one field.

use std::sync::Arc;

use floptle_model::Raster;

use super::{FieldType, Kind, Value};

/// Bytes that a field holds. Cloning, comparing and hashing one take no longer for its size.
#[derive(Clone, Debug)]
pub enum Buffer {
    /// As they were given, with their hash.
    Bytes(Arc<Vec<u8>>, u64),
    /// A grid of little-endian words, row after row.
    Raster(Raster),
}

impl Buffer {
    /// Takes bytes.
    pub fn new(bytes: Vec<u8>) -> Self {
        let digest = xxhash_rust::xxh64::xxh64(&bytes, 0);
        Self::Bytes(bytes.into(), digest)
    }

    pub(crate) fn digest(&self) -> u64 {
        match self {
            Self::Bytes(_, digest) => *digest,
            Self::Raster(raster) => raster.digest(),
        }
    }

    /// The grid, if it is one.
    pub fn raster(&self) -> Option<&Raster> {
        if let Self::Raster(raster) = self { Some(raster) } else { None }
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

/// A [`Buffer`] that a script may also give as a height map's file.
#[derive(Clone, Debug, PartialEq)]
pub struct Heights(pub Buffer);

impl FieldType for Buffer {
    const KIND: Kind = Kind::Buffer;

    fn to_value(&self) -> Value {
        Value::Buffer(self.clone().into())
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Buffer(buffer) = value { Some(*buffer) } else { None }
    }
}

impl FieldType for Heights {
    const KIND: Kind = Kind::Heights;

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: Value) -> Option<Self> {
        Buffer::from_value(value).map(Self)
    }
}
