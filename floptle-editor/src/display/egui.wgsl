// egui's triangles, whose colours and textures are sRGB values with their opacity multiplied in.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

override target_is_srgb: bool;

struct Corner { @builtin(position) clip: vec4f, @location(0) uv: vec2f, @location(1) color: vec4f }

@vertex
fn corner(@location(0) clip: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(clip, 0.0, 1.0), uv, color);
}

@fragment
fn shade(at: Corner) -> @location(0) vec4f {
    let color = textureSample(picture, filtering, at.uv) * at.color;
    let light = select(color.rgb / 12.92, pow((color.rgb + 0.055) / 1.055, vec3f(2.4)), color.rgb > vec3f(0.04045));
    return vec4f(select(color.rgb, light, target_is_srgb), color.a);
}
