//! Lets a state's ids cross to floptle-luau's scripts.

use floptle_luau::Object;
use slotmap::{Key, KeyData};

use crate::NodeId;
use crate::physics::JointId;
use crate::timers::TimerId;

impl Object for NodeId {
    const CLASS: &'static str = "Node";

    #[inline]
    fn to_bits(self) -> u64 {
        self.data().as_ffi()
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }
}

impl Object for TimerId {
    const CLASS: &'static str = "Timer";

    fn to_bits(self) -> u64 {
        self.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl Object for JointId {
    const CLASS: &'static str = "Joint";

    fn to_bits(self) -> u64 {
        self.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}
