@group(0) @binding(0) var ripples: texture_2d<f32>;
@group(0) @binding(1) var repeat: sampler;

fn shade(uv: vec2f, depth: f32) -> vec4f {
    if depth < 0.0 {
        return vec4f(0.0);
    }
    return textureSample(ripples, repeat, uv);
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var depth = 1.0;
    depth -= uv.y;
    return shade(uv, depth);
}
