//! Quaternion arithmetic that gives the same bits everywhere.
//!
//! `Vec4` is used only lane by lane. Its sums across lanes have another order on each processor.

use glam::{DAffine3, DQuat, DVec3, Vec4};

pub(super) const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Above this cosine, three terms of a series give slerp's weights to within rounding.
const NEAR: f32 = 0.95;

#[inline(always)]
pub(super) fn dot(a: Vec4, b: Vec4) -> f32 {
    let product = a * b;
    ((product.x + product.y) + product.z) + product.w
}

/// The unit quaternion along `q`, or no rotation if `q` has no direction.
#[inline(always)]
pub(super) fn normalize(q: [f32; 4]) -> [f32; 4] {
    // IEEE 754 fixes the result of a square root, unlike that of a sine.
    let q = Vec4::from_array(q);
    let length = dot(q, q).sqrt();
    if (f32::MIN_POSITIVE..f32::INFINITY).contains(&length) {
        (q / length).to_array()
    } else {
        IDENTITY
    }
}

/// The rotation `amount` of the shorter way from `a` to `b`.
#[inline]
pub(super) fn slerp(a: [f32; 4], b: [f32; 4], amount: f32) -> [f32; 4] {
    let (a, b) = (Vec4::from_array(a), Vec4::from_array(b));
    let cosine = dot(a, b);
    let (mut of_a, mut of_b) = (1.0 - amount, amount);
    if cosine.abs() < NEAR {
        // Normalising stands in for the usual division by the sine of the angle.
        let angle = libm::acosf(cosine.abs());
        (of_a, of_b) = (libm::sinf(of_a * angle), libm::sinf(of_b * angle));
    } else {
        // Keys that are longer than 1 can give a cosine that is.
        let gap = if cosine.abs() < 1.0 { 1.0 - cosine.abs() } else { 0.0 };
        (of_a, of_b) = (sine_ratio(of_a, gap), sine_ratio(of_b, gap));
    }
    if cosine < 0.0 {
        of_b = -of_b;
    }
    normalize((a * of_a + b * of_b).to_array())
}

/// sin(tθ) / sin θ, where `gap` is 1 - cos θ and is small.
#[inline(always)]
fn sine_ratio(t: f32, gap: f32) -> f32 {
    let square = t * t;
    t * (1.0 + (1.0 - square) * (gap * (1.0 / 3.0)) * (1.0 + (4.0 - square) * (gap * 0.1)))
}

/// In 64 bits, whose types in glam have no SIMD path.
pub(super) fn widen(q: [f32; 4]) -> DQuat {
    DQuat::from_vec4(Vec4::from_array(q).as_dvec4())
}

pub(super) fn narrow(q: DQuat) -> [f32; 4] {
    normalize([q.x as f32, q.y as f32, q.z as f32, q.w as f32])
}

/// A turn about an `axis` of unit length. glam's own would use the platform's sine.
pub(super) fn about(axis: DVec3, angle: f64) -> DQuat {
    DQuat::from_vec4((axis * libm::sin(angle / 2.0)).extend(libm::cos(angle / 2.0)))
}

/// The angle between two directions of any length.
pub(super) fn angle_between(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b))
}

/// `share` of the least turn that takes one direction to another, or none if either is no direction.
pub(super) fn arc(from: DVec3, to: DVec3, share: f64) -> DQuat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else {
        return DQuat::IDENTITY;
    };
    let axis = from.cross(to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    about(axis, angle_between(from, to) * share)
}

/// A matrix's rotation, or none if it is flat.
pub(super) fn of_matrix(matrix: &DAffine3) -> DQuat {
    let rotation = matrix.to_scale_rotation_translation().1.normalize();
    if rotation.is_finite() { rotation } else { DQuat::IDENTITY }
}
