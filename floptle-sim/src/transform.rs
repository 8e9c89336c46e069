//! Places, and the ways in which a turn is given.

use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};

/// A place within a parent: scaled, then turned, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// How far it is moved.
    pub pos: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
    /// How it is scaled.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { pos: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Transform {
    /// From its own space to its parent's.
    #[inline]
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.pos)
    }

    /// Where it is and which way it faces, once `outer` has been applied. It has no scale.
    pub fn rigid_within(&self, outer: &DAffine3) -> Self {
        let (_, rotation, _) = outer.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation.normalize() } else { DQuat::IDENTITY };
        Self {
            pos: outer.transform_point3(self.pos),
            rotation: rotation * self.rotation,
            scale: DVec3::ONE,
        }
    }
}

/// `angles` are radians about x, y and z. The turn about y comes last, so it is always a heading.
pub fn from_angles(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

/// The opposite of [`from_angles`].
pub fn to_angles(rotation: DQuat) -> DVec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    // Adding zero turns -0 into 0, which prints better.
    DVec3::new(x, y, z) + 0.0
}

/// The upright rotation that points +Z along `direction`, if that is a direction at all.
pub fn facing(direction: DVec3) -> Option<DQuat> {
    let z = direction.try_normalize()?;
    let x = DVec3::Y.cross(z).try_normalize().unwrap_or(DVec3::X);
    Some(DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize())
}
