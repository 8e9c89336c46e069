//! What is no longer wanted, kept until no unsubmitted command can name it.
//!
//! A browser frees a dropped texture only when it collects garbage, so each is destroyed. But an
//! encoder may hold the draws of several scenes, and the renderer is not told when it is submitted.

use std::sync::{Arc, Mutex, PoisonError};

use super::geometry::{Block, GeometryPool};

/// A host that submits less often than once in this many draws is not allowed for.
const MOST_DRAWS_IN_A_SUBMIT: u64 = 256;

pub(crate) enum Retired {
    Texture(wgpu::Texture),
    Buffer(wgpu::Buffer),
    Block(Block),
}

/// A thing, and the last draw that may have used it, once that has been noted.
type Dated = (Option<u64>, Retired);

#[derive(Clone, Default)]
pub(crate) struct Bin(Arc<Mutex<Vec<Dated>>>);

impl Bin {
    pub(crate) fn add(&self, thing: Retired) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((None, thing));
    }

    /// Call it before draw `number` records anything. All up to `submitted` have been submitted.
    pub(super) fn empty(&self, geometry: &mut GeometryPool, number: u64, submitted: u64) {
        let submitted = submitted.max(number.saturating_sub(MOST_DRAWS_IN_A_SUBMIT));
        let mut things = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (_, thing) in things.extract_if(.., |it| *it.0.get_or_insert(number - 1) <= submitted) {
            match thing {
                Retired::Texture(texture) => texture.destroy(),
                Retired::Buffer(buffer) => buffer.destroy(),
                Retired::Block(block) => geometry.free(block),
            }
        }
    }
}
