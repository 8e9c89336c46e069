//! What a state leaves for others to act on. It acts on nothing outside itself.

use std::sync::Arc;

use glam::DAffine3;

use crate::components::Particles;
use crate::{Error, NodeId};

/// Something that the game's own logic should hear of, in the same tick.
#[derive(Clone, Debug)]
pub enum Notice {
    /// A node's body has met or left another's.
    Touch {
        /// The node to tell.
        node: NodeId,
        /// What it met or left.
        other: NodeId,
        /// False if the two have parted.
        has_begun: bool,
    },
    /// A joint between a node's body and another's has broken.
    JointBroke {
        /// The node to tell.
        node: NodeId,
        /// What it was joined to.
        other: NodeId,
    },
    /// The clip in this layer of a node has played to its end.
    ClipEnded(NodeId, u8),
    /// A node's clip has passed the [event](crate::State::add_event) with this key.
    ClipEvent(NodeId, u64),
    /// An agent has got where it was sent.
    Arrived(NodeId),
    /// A node no longer follows its joint.
    JointLost(NodeId, Error),
    /// A node's body passed all bounds of speed, and was stopped.
    Runaway(NodeId),
}

/// Something to be shown. A tick that is played again leaves it again, to be dropped.
#[derive(Clone, Debug)]
pub enum Effect {
    /// A node lets go of this many particles at once.
    Burst {
        /// The node's [serial number](crate::Node::serial).
        serial: u64,
        /// How many.
        count: u32,
    },
    /// A node with particles has been destroyed, and those that are alive live out their lives.
    EmitterDestroyed {
        /// The node's serial number.
        serial: u64,
        /// Its last settings.
        particles: Arc<Particles>,
        /// Where it last was.
        matrix: DAffine3,
    },
    /// A node that stays has lost its particles, and those that are alive go too. This is its serial number.
    EmitterRemoved(u64),
    /// The scene has been emptied for another.
    SceneEnded,
}
