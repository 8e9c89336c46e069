//! Poses, the clips that drive them, and what blends and bends them.
//!
//! A pose may decide gameplay, so its numbers must be the same bits on every processor. The
//! arithmetic here is in a fixed order, and its trigonometry comes from `libm`.

mod actor;
mod blend_space;
mod blending;
mod clip;
mod humanoid;
mod ik;
mod mask;
mod mixer;
mod motion;
mod pose;
mod ragdoll;
mod retarget;
mod root_motion;
mod rotation;
mod skeleton;
mod spring;
mod state_machine;

pub use actor::Actor;
pub use blending::Scratch;
pub use clip::{Clip, Interpolation, Property, Track};
pub use humanoid::{Humanoid, Limb};
pub use ik::{Aim, Ground};
pub use mask::Mask;
pub use mixer::{Mixer, Playing};
pub use motion::Motion;
pub use pose::{Pose, Transform};
pub use ragdoll::{RagdollBone, RagdollJoint};
pub use retarget::{Matching, Retarget};
pub use root_motion::RootMotion;
pub use spring::{SpringChain, Springiness};
pub use state_machine::{Condition, StateMachine, Transition};
