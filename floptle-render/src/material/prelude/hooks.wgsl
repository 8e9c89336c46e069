// What a shader's own functions are given.

// A picture that holds numbers, such as normals or noise, and so is not converted from sRGB.
alias data_texture = texture_2d<f32>;

// A vertex, after its pose and its object's transform.
struct Vertex {
    world_position: vec3f,
    normal: vec3f,
    uv: vec2f,
    second_uv: vec2f,
    color: vec4f,
    // Four numbers that go on to `surface`.
    custom: vec4f,
    local_position: vec3f,
    origin: vec3f,
    time: f32,
}

// A point of a surface.
struct SurfaceInput {
    world_position: vec3f,
    local_position: vec3f,
    origin: vec3f,
    normal: vec3f,
    tangent: vec4f,
    uv: vec2f,
    second_uv: vec2f,
    color: vec4f,
    custom: vec4f,
    to_eye: vec3f,
    // How far in front of the camera it is.
    depth: f32,
    screen_uv: vec2f,
    time: f32,
    // A particle's, from 0 at birth to 1 at death.
    age: f32,
    is_front: bool,
}

// A direction in the sky.
struct SkyInput {
    direction: vec3f,
    to_sun: vec3f,
    sun_color: vec3f,
    screen_uv: vec2f,
    time: f32,
}

// The part of a `SurfaceInput` that follows from where it is.
fn surface_input(position: vec3f, pixel: vec2f) -> SurfaceInput {
    var input: SurfaceInput;
    input.world_position = position + view.world_position;
    input.to_eye = toward_eye(position);
    input.depth = dot(position, view.forward);
    input.screen_uv = pixel / view.size;
    input.time = view.time;
    input.is_front = true;
    return input;
}

fn sky_input(uv: vec2f) -> SkyInput {
    // An orthographic camera's rays are parallel, and would all see one colour.
    let spread = select(1.0, 0.5 / length(view.up), view.orthographic != 0u);
    let direction = normalize(view.forward + (point_at(uv, 1.0) - view.forward) * spread);
    return SkyInput(direction, view.to_sun, view.sun_color.rgb, uv, view.time);
}

// The light of the solid surfaces and the sky at a point of the screen.
fn color_behind(screen_uv: vec2f) -> vec3f {
    return made_finite(textureSampleLevel(behind, smooth_sampler, screen_uv, 0.0)).rgb;
}

// How far in front of the camera the solid surface at a point of the screen is.
fn depth_behind(screen_uv: vec2f) -> f32 {
    return min(distance_of(depth_at(screen_uv)), 1e7);
}

// Bends a normal by a texel of a normal map. It takes derivatives.
fn apply_normal_map(input: SurfaceInput, uv: vec2f, texel: vec3f, strength: f32) -> vec3f {
    let position = point_at(input.screen_uv, input.depth);
    let side = select(-1.0, 1.0, input.is_front);
    return mapped_normal(position, input.normal * side, input.tangent, uv, texel, strength) * side;
}

// The same for the normal of a front face.
fn mapped_normal(position: vec3f, normal: vec3f, given: vec4f, uv: vec2f, texel: vec3f, strength: f32) -> vec3f {
    // A mesh without tangents gets them from how its coordinates run across the screen.
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let step_x = dpdx(position);
    let step_y = dpdy(position);
    let winding = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    let along_u = (step_x * uv_y.y - step_y * uv_x.y) * winding;
    let against_v = (step_x * uv_y.x - step_y * uv_x.x) * winding;

    let is_given = abs(given.w) > 0.5;
    let tangent = select(along_u, given.xyz, is_given);
    let right = unit_or_zero(tangent - normal * dot(normal, tangent));
    let side = cross(normal, right);
    let up = side * sign(select(dot(side, against_v), given.w, is_given));
    let bump = texel * 2.0 - 1.0;
    return normalize((right * bump.x + up * bump.y) * strength + normal * max(bump.z, 1e-3));
}

// Smooth noise from 0 to 1, with a feature to each unit. It hashes whole numbers, and so is the
// same on every GPU.
fn value_noise(point: vec3f) -> f32 {
    let cell = vec3i(floor(point));
    let share = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    var sum = 0.0;
    for (var corner = 0; corner < 8; corner++) {
        let offset = vec3i(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        var bits = dot(bitcast<vec3u>(cell + offset), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
        bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
        bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
        let weights = mix(1.0 - share, share, vec3f(offset));
        sum += f32(bits >> 8u) * weights.x * weights.y * weights.z;
    }
    return sum / 16777216.0;
}
