//! One object, as the CPU culls it and as the GPU draws it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Mat3A, Vec3};

use crate::{Bounds, Color, Layers};

/// The side of the cells that space is cut into. `mesh.wgsl` has the same number.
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

/// How an object turns its +Z to each camera that sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Billboard {
    /// Every way, as a label does.
    Full,
    /// About Y alone, as a far tree does.
    Upright,
}

/// `Place` in `mesh.wgsl`. It is apart from the [`Record`] because it changes far more often.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    cell: IVec3,
    offset: Vec3,
}

impl Place {
    #[inline]
    pub(super) fn new(position: DVec3) -> Self {
        let (cell, offset) = split_position(position);
        Self { cell, offset }
    }
}

/// `Object` in `mesh.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    x_axis: Vec3,
    /// The first row of its palette.
    pub(crate) palette: u32,
    y_axis: Vec3,
    /// The most that its matrix lengthens anything. Only the CPU reads it.
    pub(crate) stretch: f32,
    z_axis: Vec3,
    /// The first of its own parameters, and [`Record::FLAGS`].
    params: u32,
    pub(crate) tint: Color,
}

impl Record {
    const VIEW_MODEL: u32 = 1 << 31;
    const BILLBOARD: u32 = 1 << 30;
    const UPRIGHT: u32 = 1 << 29;
    const FLAGS: u32 = Self::VIEW_MODEL | Self::BILLBOARD | Self::UPRIGHT;

    pub(super) fn new() -> Self {
        let mut record = Self { tint: Color::WHITE, ..Self::zeroed() };
        record.set_basis(&Mat3A::IDENTITY);
        record
    }

    #[inline]
    pub(super) fn first_param(&self) -> u32 {
        self.params & !Self::FLAGS
    }

    pub(super) fn set_first_param(&mut self, link: u32) {
        self.params = (self.params & Self::FLAGS) | link;
    }

    pub(super) fn set_view_model(&mut self, is_view_model: bool) {
        self.params &= !Self::VIEW_MODEL;
        self.params |= if is_view_model { Self::VIEW_MODEL } else { 0 };
    }

    #[inline]
    pub(crate) fn billboard(&self) -> Option<Billboard> {
        let kind =
            if self.params & Self::UPRIGHT == 0 { Billboard::Full } else { Billboard::Upright };
        (self.params & Self::BILLBOARD != 0).then_some(kind)
    }

    pub(super) fn set_billboard(&mut self, billboard: Option<Billboard>) {
        self.params &= !(Self::BILLBOARD | Self::UPRIGHT);
        self.params |= match billboard {
            Some(Billboard::Full) => Self::BILLBOARD,
            Some(Billboard::Upright) => Self::BILLBOARD | Self::UPRIGHT,
            None => 0,
        };
    }

    /// Its rotation and scale.
    #[inline]
    pub(crate) fn basis(&self) -> Mat3A {
        Mat3A::from_cols(self.x_axis.into(), self.y_axis.into(), self.z_axis.into())
    }

    #[inline]
    pub(super) fn set_basis(&mut self, basis: &Mat3A) {
        (self.x_axis, self.y_axis) = (basis.x_axis.into(), basis.y_axis.into());
        self.z_axis = basis.z_axis.into();
        // Gershgorin's bound: exact for a rotation and scale, and safe under shear.
        let products = (basis.transpose() * *basis).abs();
        self.stretch = (products.x_axis + products.y_axis + products.z_axis).max_element().sqrt();
    }
}

/// What moving and culling touch, kept small because every frame walks through all of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub(crate) position: DVec3,
    /// The middle of the sphere around it, from `position`.
    pub(crate) center: Vec3,
    pub(crate) radius: f32,
    pub(crate) generation: u32,
    pub(crate) group: u32,
    pub(crate) layers: Layers,
    pub(crate) visible: bool,
    pub(crate) casts_shadow: bool,
    pub(crate) mirrored: bool,
    /// Whether it is translucent, outlined, flipped, scattered or a view model, which its [`Details`] say more of.
    pub(crate) is_special: bool,
}

/// The rest of what the CPU knows of an object.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    /// The sphere around it in the model's space.
    local_center: Vec3,
    local_radius: f32,
    /// Half the size of the box around it there.
    pub(crate) local_half: Vec3,
    pub(crate) opacity: f32,
    /// The colour of its outline, a byte a channel, or 0 for none.
    pub(crate) outline: u32,
    /// Whether its pose turns some part the other way out.
    pub(crate) has_flipped_parts: bool,
    /// The rows of its own palette, unless it is at rest.
    pub(crate) palette: Option<Range<u32>>,
    /// Whose view model it is.
    pub(crate) viewer: Option<u32>,
    /// How many times the scene had been drawn when it was added.
    pub(super) born: u32,
    /// Whether it stands for a scatter's items, and is not drawn itself.
    pub(crate) is_scattered: bool,
    /// Its place among its group's members.
    pub(super) member: u32,
}

impl Details {
    pub(super) fn new(bounds: Bounds, born: u32) -> Self {
        let mut details = Self { opacity: 1.0, born, ..Self::default() };
        details.reshape(bounds);
        details
    }

    /// Whether it is solid enough to have a shadow, and in the world.
    pub(crate) fn can_cast(&self) -> bool {
        self.opacity >= 0.5 && self.viewer.is_none()
    }

    pub(super) fn reshape(&mut self, bounds: Bounds) {
        (self.local_center, self.local_radius) = (bounds.center(), bounds.radius());
        self.local_half = (bounds.max - bounds.min).max(Vec3::ZERO) / 2.0;
    }
}

impl Object {
    pub(super) fn new(generation: u32) -> Self {
        Self { generation, visible: true, casts_shadow: true, ..Self::default() }
    }

    /// Takes up a change of shape, rotation or scale.
    #[inline]
    pub(super) fn refit(&mut self, details: &Details, record: &Record) {
        let basis = record.basis();
        self.center = basis * details.local_center;
        self.radius = details.local_radius * record.stretch;
        if record.billboard().is_some() {
            self.radius += std::mem::take(&mut self.center).length();
        }
        self.mirrored = basis.determinant() < 0.0;
    }

    pub(super) fn restyle(&mut self, details: &Details) {
        self.is_special = details.opacity < 1.0
            || details.outline != 0
            || details.has_flipped_parts
            || details.is_scattered
            || details.viewer.is_some();
    }
}
