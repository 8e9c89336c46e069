// Smears each pixel along the path that the camera's movement gave it.

@group(1) @binding(0) var<uniform> earlier_clip_from_world: mat4x4f;

const TAPS = 12;
// As a share of the picture. It keeps a cut to another camera from wiping out a frame.
const LONGEST = 0.08;

@fragment
fn blur(pixel: Pixel) -> @location(0) vec4f {
    let point = point_at(pixel.uv, min(distance_of(depth_at(pixel.uv)), 1e6));
    let earlier = earlier_clip_from_world * vec4f(point, 1.0);
    let moved = pixel.uv - (earlier.xy / max(earlier.w, 1e-4) * vec2f(0.5, -0.5) + 0.5);
    let path = moved * min(1.0, LONGEST / max(length(moved), 1e-6));
    let jitter = ordered_pattern(pixel.position.xy);
    var sum = vec4f(0.0);
    for (var tap = 0; tap < TAPS; tap++) {
        sum += source_at(pixel.uv + path * ((f32(tap) + jitter) / f32(TAPS) - 0.5));
    }
    return sum / f32(TAPS);
}
