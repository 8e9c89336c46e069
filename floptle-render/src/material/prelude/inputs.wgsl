// The textures that a pass reads. Bindings 0 and 1 are left for its own parameters and items.

@group(1) @binding(2) var source: texture_2d<f32>;
@group(1) @binding(3) var scene_depth: texture_depth_2d;
@group(1) @binding(4) var shadow_maps: texture_depth_2d;
@group(1) @binding(5) var behind: texture_2d<f32>;

// Light that was added up may have overflowed. A GPU may assume that `min` never meets infinity, so
// this compares bits.
fn made_finite(color: vec4f) -> vec4f {
    return bitcast<vec4f>(min(bitcast<vec4i>(color), vec4i(0x477fe000)));
}

// These take no derivatives, so they may be called in any branch.

fn source_at(uv: vec2f) -> vec4f {
    return made_finite(textureSampleLevel(source, smooth_sampler, uv, 0.0));
}

fn depth_at(uv: vec2f) -> f32 {
    let size = vec2f(textureDimensions(scene_depth));
    return textureLoad(scene_depth, vec2i(clamp(uv * size, vec2f(0.0), size - 1.0)), 0);
}

fn to_srgb(color: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(color, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, color * 12.92, color <= vec3f(0.0031308));
}

fn from_srgb(color: vec3f) -> vec3f {
    let curve = pow((max(color, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, color / 12.92, color <= vec3f(0.04045));
}
