//! Quaternion arithmetic that gives the same bits everywhere.

pub(super) const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Above this cosine the arc and its chord agree to within rounding.
const NEARLY_PARALLEL: f32 = 0.9995;

fn dot(a: [f32; 4], b: [f32; 4]) -> f32 {
    ((a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]) + a[3] * b[3]
}

/// The unit quaternion along `q`, or no rotation if `q` has no direction.
pub(super) fn normalize(q: [f32; 4]) -> [f32; 4] {
    // IEEE 754 fixes the result of a square root, unlike that of a sine.
    let length = dot(q, q).sqrt();
    if length.is_normal() { q.map(|part| part / length) } else { IDENTITY }
}

/// The rotation `amount` of the shorter way from `a` to `b`.
pub(super) fn slerp(a: [f32; 4], b: [f32; 4], amount: f32) -> [f32; 4] {
    let cosine = dot(a, b);
    let (mut of_a, mut of_b) = (1.0 - amount, amount);
    if cosine.abs() < NEARLY_PARALLEL {
        // Normalising stands in for the usual division by the sine of the angle.
        let angle = libm::acosf(cosine.abs());
        (of_a, of_b) = (libm::sinf(of_a * angle), libm::sinf(of_b * angle));
    }
    if cosine < 0.0 {
        of_b = -of_b;
    }
    normalize(std::array::from_fn(|i| a[i] * of_a + b[i] * of_b))
}
