//! One object, as the CPU culls it and as the GPU draws it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Mat3A, Vec3, Vec3A};

use crate::{Bounds, Color};

/// The side of the cells that space is cut into. `view.wgsl` has the same number.
const CELL: f64 = 64.0;

/// Splits a position into a cell and a small offset, which 32-bit numbers hold without loss.
///
/// The shader subtracts the camera's cell as an integer, so a far scene is as steady as a near one,
/// and moving the camera changes no object's data. Cells wrap, as only their differences matter.
#[inline]
pub(crate) fn split_position(position: DVec3) -> (IVec3, Vec3) {
    let cell = (position / CELL).as_i64vec3();
    (cell.as_ivec3(), (position - cell.as_dvec3() * CELL).as_vec3())
}

/// `Object` in `mesh.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    /// The rows of its matrix, each ending with the offset within the cell.
    pub(crate) rows: [[f32; 4]; 3],
    pub(crate) cell: [i32; 3],
    /// The first row of its palette.
    pub(crate) palette: u32,
    pub(crate) tint: Color,
}

impl Record {
    #[inline]
    pub(crate) fn place(&mut self, position: DVec3, basis: &Mat3A) {
        let (cell, offset) = split_position(position);
        let rows = basis.transpose();
        self.rows = [
            rows.x_axis.extend(offset.x).into(),
            rows.y_axis.extend(offset.y).into(),
            rows.z_axis.extend(offset.z).into(),
        ];
        self.cell = cell.into();
    }

    /// Its rotation and scale.
    pub(crate) fn basis(&self) -> Mat3A {
        let [x, y, z] = self.rows.map(|[x, y, z, _]| Vec3A::new(x, y, z));
        Mat3A::from_cols(x, y, z).transpose()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub(crate) position: DVec3,
    /// The middle of the sphere around it, from `position`.
    pub(crate) center: Vec3,
    pub(crate) radius: f32,
    /// The same sphere in the model's space.
    local_center: Vec3,
    local_radius: f32,
    /// The most that its matrix lengthens anything.
    pub(crate) stretch: f32,
    pub(crate) opacity: f32,
    /// The colour of its outline, a byte a channel, or 0 for none.
    pub(crate) outline: u32,
    pub(crate) visible: bool,
    pub(crate) casts_shadow: bool,
    pub(crate) mirrored: bool,
    /// The rows of its own palette, unless it is at rest.
    pub(crate) palette: Option<Range<u32>>,
    pub(super) generation: u32,
    /// Its group, and its place among the members.
    pub(crate) group: u32,
    pub(super) member: u32,
}

impl Object {
    #[inline]
    pub(super) fn place(&mut self, position: DVec3, basis: &Mat3A) {
        // Gershgorin's bound: exact for a rotation and scale, and safe under shear.
        let products = (basis.transpose() * *basis).abs();
        self.stretch = (products.x_axis + products.y_axis + products.z_axis).max_element().sqrt();
        self.mirrored = basis.determinant() < 0.0;
        self.position = position;
        self.fit_sphere(basis);
    }

    pub(super) fn reshape(&mut self, bounds: Bounds, basis: &Mat3A) {
        (self.local_center, self.local_radius) = (bounds.center(), bounds.radius());
        self.fit_sphere(basis);
    }

    #[inline]
    fn fit_sphere(&mut self, basis: &Mat3A) {
        self.center = *basis * self.local_center;
        self.radius = self.local_radius * self.stretch;
    }
}
