//! Warns when a position has outgrown `fast` vectors.

use std::any::{Any, TypeId};

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::Frame;
use crate::{Fault, FaultKind, Location, Object, VectorMode};

/// How far along an axis a position may be before `fast` vectors warn. From here on, neighbouring
/// 32-bit numbers are 1/64 of a unit apart.
pub const FAR: f64 = 131_072.0;

/// An object warns once and so does a line, or a far fleet would bury everything else.
#[derive(Clone, Default)]
pub(super) struct Warned {
    objects: FxHashSet<(TypeId, u64)>,
    lines: FxHashSet<Location>,
}

impl Frame<'_> {
    #[inline(always)]
    pub(crate) fn check_position<O: Object>(self, world: &dyn Any, object: O, position: DVec3) {
        if position.abs().max_element() > FAR && self.vm.vectors == VectorMode::Fast {
            self.warn_far(world, object);
        }
    }

    #[cold]
    fn warn_far<O: Object>(self, world: &dyn Any, object: O) {
        let (Ok(class), id) = (self.vm.class_of::<O>(), object.to_bits()) else { return };
        let key = (TypeId::of::<O>(), id);
        let mut warned = self.vm.far.borrow_mut();
        if warned.objects.contains(&key) || warned.lines.contains(&self.location()) {
            return;
        }
        warned.lines.insert(self.location());
        warned.objects.insert(key);
        drop(warned);
        let message = format!(
            "{} is more than 131,072 m from the origin, where `fast` vectors move in steps of \
             1.6 cm or more; keep the game nearer the origin, or use `exact` vectors",
            class.describe(world, id)
        );
        self.vm.report(Fault::new(FaultKind::Warning, self.location(), message));
    }
}
