// The view. A `position` is measured from the camera, along the world's axes.

// A probe's box.
struct Room {
    center: vec3f,
    cosine: f32,
    half_size: vec3f,
    sine: f32,
}

struct Surroundings {
    // For daylight, the optical depth of the air, and last the haze's part of that.
    zenith: vec4f,
    horizon: vec4f,
    ground: vec4f,
    // The cosine and sine of the sky's rotation.
    turn: vec2f,
    brightness: f32,
    // The height of the sky's tile, or 0 for a sky of three colours.
    sky_side: f32,
    // Height fog's density, one over its thickness, and how far above it the camera is.
    mist: vec3f,
    room_count: u32,
    rooms: array<Room, 16>,
}

struct View {
    clip_from_world: mat4x4f,
    shadow_from_world: array<mat4x4f, 3>,
    // Where each cascade is in the shadow maps: its corner, and then its size.
    shadow_tiles: array<vec4f, 3>,
    // Where each ends, and then where the first starts.
    cascade_ends: vec4f,
    cascade_texels: vec4f,
    // The camera is at `offset` in this cell.
    cell: vec3i,
    light_count: u32,
    offset: vec3f,
    // Seconds, starting again each hour.
    time: f32,
    // `right` and `up` reach the picture's edges, one unit in front of the camera.
    right: vec3f,
    orthographic: u32,
    up: vec3f,
    near: f32,
    forward: vec3f,
    fog_start: f32,
    // From `forward` to the middle of the picture, for a camera whose lens is shifted.
    shift: vec3f,
    // How much of the fog's colour is the sky's.
    fog_of_sky: f32,
    // The camera's place in the world.
    world_position: vec3f,
    // The scene's size in pixels.
    size: vec2f,
    depth_terms: vec2f,
    to_sun: vec3f,
    shadows: u32,
    sun_color: vec4f,
    ambient_above: vec4f,
    ambient_below: vec4f,
    around: Surroundings,
    fog_color: vec3f,
    fog_scale: f32,
}

@group(0) @binding(0) var<uniform> view: View;
// Filters, and stops at the edges.
@group(0) @binding(1) var smooth_sampler: sampler;
// Filters, and repeats.
@group(0) @binding(2) var repeat_sampler: sampler;
// Takes the nearest texel, and repeats.
@group(0) @binding(3) var crisp_sampler: sampler;
@group(0) @binding(4) var shadow_comparer: sampler_comparison;

// How far in front of the camera a value of the depth buffer is.
fn distance_of(depth: f32) -> f32 {
    let terms = view.depth_terms;
    if view.orthographic != 0u {
        return (terms.y - depth) / terms.x;
    }
    return terms.y / max(depth + terms.x, 1e-12);
}

// A view model has the nearest 64th of the depth, and is not where that says.
fn is_view_model(depth: f32) -> bool {
    return view.orthographic == 0u && depth >= 63.0 / 64.0;
}

// The point that is seen at `uv`, `along` in front of the camera.
fn point_at(uv: vec2f, along: f32) -> vec3f {
    let across = view.shift + view.right * (uv.x * 2.0 - 1.0) + view.up * (1.0 - uv.y * 2.0);
    return view.forward * along + across * select(along, 1.0, view.orthographic != 0u);
}

// The direction in which `uv` looks.
fn ray_at(uv: vec2f) -> vec3f {
    return normalize(point_at(uv, 1.0) - point_at(uv, 0.0));
}

fn depth_of(position: vec3f) -> f32 {
    let clip = view.clip_from_world * vec4f(position, 1.0);
    return clip.z / clip.w;
}

fn toward_eye(position: vec3f) -> vec3f {
    return select(normalize(-position), -view.forward, view.orthographic != 0u);
}

// How much of a point the fog hides, from 0 to 1.
fn fog_at(position: vec3f) -> f32 {
    let clear = 1.0 - saturate((length(position) - view.fog_start) * view.fog_scale);
    return 1.0 - clear * clear * clear_of_mist(position);
}

// How much of a point shows through the height fog, whose density is summed along the way there.
fn clear_of_mist(position: vec3f) -> f32 {
    let mist = view.around.mist;
    if mist.x == 0.0 {
        return 1.0;
    }
    let lowest = (mist.z + min(position.y, 0.0)) * mist.y;
    let rise = max(abs(position.y) * mist.y, 1e-3);
    return exp(-mist.x * length(position) * exp(min(-lowest, 30.0)) * (1.0 - exp(-rise)) / rise);
}

// Fog that takes the sky's colour has that of the sky just above the horizon.
fn fog_toward(position: vec3f) -> vec3f {
    if view.fog_of_sky == 0.0 {
        return view.fog_color;
    }
    let way = -toward_eye(position);
    return mix(view.fog_color, sky_light_at(vec3f(way.x, max(way.y, 0.05), way.z), 0.15), view.fog_of_sky);
}

fn fogged(color: vec3f, position: vec3f) -> vec3f {
    return mix(color, fog_toward(position), fog_at(position));
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}
