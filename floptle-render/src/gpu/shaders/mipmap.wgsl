// Makes a mipmap from the one above.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4f {
    return textureSampleLevel(larger, smooth_sampler, pixel.uv, 0.0);
}
