// What only a pass can use, and the shaders of sprites and particles.

@group(1) @binding(6) var second: texture_2d<f32>;
@group(1) @binding(7) var environment_maps: texture_2d<f32>;

fn second_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(second, smooth_sampler, uv, 0.0);
}

// Reads part of `source` without letting its neighbours on a sprite sheet bleed in. The colour is
// premultiplied.
fn region_at(uv: vec2f, region: vec4f, crisp: bool) -> vec4f {
    let size = vec2f(textureDimensions(source));
    let span = abs(region.zw - region.xy);
    // A shrunken picture is read from a mipmap, whose texels reach further.
    let footprint = select(max(abs(dpdx(uv)), abs(dpdy(uv))), vec2f(0.0), (span >= vec2f(1.0)) | vec2(crisp));
    let inset = min(max(0.5 / size, footprint - 0.5 / size), span * 0.5);
    let low = min(region.xy, region.zw) + inset;
    let inside = clamp(uv, low, max(low, max(region.xy, region.zw) - inset));
    let smoothed = textureSampleGrad(source, smooth_sampler, inside, dpdx(uv), dpdy(uv));
    let nearest = textureLoad(source, vec2i(clamp(inside * size, vec2f(0.0), size - 1.0)), 0);
    return select(smoothed, nearest, crisp);
}

// Puts a corner of a sprite or a particle through the shader's `vertex`.
fn quad_vertex(position: vec3f, center: vec3f, normal: vec3f, corner: vec2f, uv: vec2f, color: vec4f) -> Vertex {
    var input: Vertex;
    input.world_position = position + view.world_position;
    input.local_position = vec3f(corner * 0.5, 0.0);
    input.origin = center + view.world_position;
    input.normal = normal;
    input.uv = uv;
    input.second_uv = uv;
    input.color = color;
    input.time = view.time;
    load_params();
    return apply_vertex(input);
}

// Puts a pixel of one through its `surface`. Both colours are premultiplied.
fn quad_color(input: SurfaceInput, color: vec4f) -> vec4f {
    let position = input.world_position - view.world_position;
    var base = new_surface(position, input.normal, color.rgb / max(color.a, 1e-4), 0.0, 1.0, 1.0);
    base.alpha = color.a;
    load_params();
    let surface = apply_surface(input, base);
    let alpha = select(saturate(surface.alpha), 0.0, surface.alpha < surface.cutoff);
    return vec4f(min(surface.color + surface.emissive, vec3f(60000.0)), 1.0) * alpha;
}
