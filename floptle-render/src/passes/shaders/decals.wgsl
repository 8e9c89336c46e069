// Decals: each covers its box's part of the screen, and paints the surfaces that are in the box.

struct Decal {
    center: vec3f,
    roughness: f32,
    // From the middle to the sides of the box.
    x_axis: vec3f,
    has_picture: u32,
    y_axis: vec3f,
    unlit: u32,
    z_axis: vec3f,
    color: vec4f,
}

@group(1) @binding(1) var<storage> decals: array<Decal>;

struct Cover {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) item: u32,
}

@vertex
fn enclose(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> Cover {
    let own = decals[item];
    let side = quad_corner(index);
    var furthest = vec2f(-1.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let way = vec3f(vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u)) * 2.0 - 1.0;
        let clip = view.clip_from_world * vec4f(own.center + mat3x3f(own.x_axis, own.y_axis, own.z_axis) * way, 1.0);
        // A box that reaches behind the camera may be anywhere on the screen.
        furthest = max(furthest, select(vec2f(1.0), clip.xy / clip.w * side, clip.w > 1e-9));
    }
    return Cover(vec4f(min(furthest, vec2f(1.0)) * side, 0.0, 1.0), item);
}

fn point_of(pixel: vec2f) -> vec3f {
    return point_at(pixel / view.size, depth_behind(pixel / view.size));
}

// One pixel's step along the surface, toward whichever neighbour is on the same side of any edge.
fn step_along(here: vec3f, pixel: vec2f, way: vec2f) -> vec3f {
    let ahead = point_of(pixel + way) - here;
    let before = here - point_of(pixel - way);
    return select(before, ahead, abs(dot(ahead, view.forward)) < abs(dot(before, view.forward)));
}

@fragment
fn project(in: Cover) -> @location(0) vec4f {
    let own = decals[in.item];
    let into_box = mat3x3f(
        own.x_axis / dot(own.x_axis, own.x_axis), own.y_axis / dot(own.y_axis, own.y_axis), own.z_axis / dot(own.z_axis, own.z_axis));
    let here = point_of(in.clip.xy);
    let within = (here - own.center) * into_box;
    var color = vec4f(0.0);
    if all(abs(within) <= vec3f(1.0)) && !is_view_model(depth_at(in.clip.xy / view.size)) {
        let across = step_along(here, in.clip.xy, vec2f(1.0, 0.0));
        let down = step_along(here, in.clip.xy, vec2f(0.0, 1.0));
        let normal = unit_or_zero(cross(unit_or_zero(down), unit_or_zero(across)));
        const TO_UV = vec2f(0.5, -0.5);
        let picture = textureSampleGrad(
            source, smooth_sampler, within.xy * TO_UV + 0.5, (across * into_box).xy * TO_UV, (down * into_box).xy * TO_UV);
        let texel = select(vec4f(1.0 - smoothstep(0.6, 1.0, length(within.xy))), picture, own.has_picture != 0u);
        var shown = texel.rgb / max(texel.a, 1e-4) * own.color.rgb;
        if own.unlit == 0u {
            shown = lit(new_surface(here, normal, shown, 0.0, own.roughness, 1.0));
        }
        // It fades where it would be smeared along a surface, and toward the ends of its box.
        let fade = smoothstep(0.05, 0.25, dot(normal, normalize(own.z_axis))) * saturate((1.0 - abs(within.z)) * 5.0);
        color = vec4f(fogged(shown, here), 1.0) * (texel.a * saturate(own.color.a) * fade);
    }
    return color;
}
