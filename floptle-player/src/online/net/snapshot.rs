//! All that is replicated of one node at one tick, and its bytes.

use floptle_sim::{Node, Transform};
use glam::{DQuat, DVec3, DVec4};

const NO_CLIP: u16 = u16::MAX;
const ROTATION_UNIT: f64 = i16::MAX as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Snapshot {
    pub(super) place: Transform,
    pub(super) is_visible: bool,
    /// Counts teleports, across which there is nothing to interpolate.
    pub(super) jumps: u8,
    pub(super) clip: Option<Clip>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Clip {
    pub(super) index: u16,
    pub(super) is_looped: bool,
    pub(super) speed: f32,
    /// Six bits, which tell a clip that is played again from one that goes on.
    pub(super) starts: u8,
}

impl Snapshot {
    pub(super) const SIZE: usize = 52;

    pub(super) fn of(node: &Node, jumps: u8) -> Self {
        let clip = node.animator.as_ref().zip(node.model.as_ref()).and_then(|(animator, own)| {
            let (motion, how) = animator.mixer().last_played(1)?;
            let index = own.model.find_clip(motion.leading_clip().name())?;
            Some(Clip {
                index: u16::try_from(index).unwrap_or(NO_CLIP),
                is_looped: how.is_looped,
                speed: how.speed as f32,
                starts: animator.mixer().starts() & 63,
            })
        });
        Self { place: *node.motion.get(), is_visible: node.is_visible, jumps, clip }
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let Transform { pos, rotation, scale } = self.place;
        let clip =
            self.clip.unwrap_or(Clip { index: NO_CLIP, is_looped: false, speed: 0.0, starts: 0 });
        let rotation = rotation.to_array().map(|part| (part * ROTATION_UNIT).round() as i16);
        out.extend(pos.to_array().map(f64::to_le_bytes).as_flattened());
        out.extend(rotation.map(i16::to_le_bytes).as_flattened());
        out.extend(scale.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
        out.extend([
            u8::from(self.is_visible) | u8::from(clip.is_looped) << 1 | clip.starts << 2,
            self.jumps,
        ]);
        out.extend(clip.index.to_le_bytes());
        out.extend(clip.speed.to_le_bytes());
    }

    /// Refuses what no node could hold.
    pub(super) fn read(mut bytes: &[u8]) -> Option<Self> {
        let pos = DVec3::from(take(&mut bytes)?.map(f64::from_le_bytes));
        let rotation = DVec4::from(take(&mut bytes)?.map(|part| i16::from_le_bytes(part).into()));
        let scale = DVec3::from(take(&mut bytes)?.map(|part| f32::from_le_bytes(part).into()));
        let [[flags, jumps], index] = take(&mut bytes)?;
        let [speed] = take(&mut bytes)?.map(f32::from_le_bytes);
        let clip = Clip {
            index: u16::from_le_bytes(index),
            is_looped: flags & 2 != 0,
            speed,
            starts: flags >> 2,
        };
        // Within this, the way from one to another is finite too.
        let is_sound = pos.abs().cmplt(DVec3::splat(1e100)).all() && scale.is_finite();
        (is_sound && speed.abs() <= 1000.0).then_some(Self {
            place: Transform { pos, rotation: DQuat::from_vec4(rotation.try_normalize()?), scale },
            is_visible: flags & 1 != 0,
            jumps,
            clip: Some(clip).filter(|clip| clip.index != NO_CLIP),
        })
    }

    /// What holds `fraction` of the way to `next`.
    pub(super) fn toward(self, next: &Self, fraction: f64) -> Self {
        let (from, to) = (self.place, next.place);
        if self.jumps != next.jumps || from == to {
            return self;
        }
        let place = Transform {
            pos: from.pos + (to.pos - from.pos) * fraction,
            rotation: from.rotation.lerp(to.rotation, fraction),
            scale: from.scale + (to.scale - from.scale) * fraction,
        };
        Self { place, ..self }
    }
}

fn take<const SIZE: usize, const COUNT: usize>(bytes: &mut &[u8]) -> Option<[[u8; SIZE]; COUNT]> {
    bytes.split_off(..SIZE * COUNT)?.as_chunks().0.try_into().ok()
}
