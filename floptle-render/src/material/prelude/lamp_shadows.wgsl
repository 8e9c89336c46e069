// Reads the shadow maps of points and spots. `lamp_maps.rs` lays them out by the same rules.

const LAMP_NEAR = 1e-5;
const LAMP_MARGIN = 8.0;

// How much of a lamp reaches a point at `offset` from it. `tile` is the corner and side of its first
// map in texels, and then a spot's focal length, or 0 for the six faces of a cube.
fn lamplight_at(offset: vec3f, normal: vec3f, aim: vec3f, tile: vec4f) -> f32 {
    let is_cube = tile.w == 0.0;
    // In texels, leaving a margin for the filter.
    let focal = select(tile.w, 1.0, is_cube) * (tile.z - LAMP_MARGIN) * 0.5;
    let depth = select(dot(offset, aim), max(abs(offset.x), max(abs(offset.y), abs(offset.z))), is_cube);
    let point = offset + shadow_lift(normal, -unit_or_zero(offset)) * (depth / focal);

    var forward = aim;
    var corner = tile.xy;
    if is_cube {
        let size = abs(point);
        let axis = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y > size.z), vec3f(1.0, 0.0, 0.0), size.x > max(size.y, size.z));
        let is_behind = dot(point, axis) < 0.0;
        forward = select(axis, -axis, is_behind);
        corner += vec2f(axis.y + axis.z * 2.0, f32(is_behind)) * tile.z;
    }
    let right = normalize(cross(forward, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(forward.y) < 0.7)));
    let axes = mat3x3f(right, cross(forward, right), forward);
    let local = point * axes;
    let nearness = 1.0 / max(local.z, LAMP_NEAR);
    let edge = vec2f(tile.z * 0.5 - 3.0);
    let at = corner + tile.z * 0.5 + clamp(local.xy * nearness * focal, -edge, edge);
    // One over depth is linear across a plane's picture.
    let height = max(-dot(normal, point), 0.1 * length(point));
    let slope = (normal * axes).xy * (-LAMP_NEAR / (height * focal));
    return filtered_shadow(vec3f(at, LAMP_NEAR * nearness), slope, LAMP_NEAR * nearness / focal);
}
