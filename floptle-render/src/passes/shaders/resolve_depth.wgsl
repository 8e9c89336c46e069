// One depth for each pixel: that of its first sample, as a mean would lie on no surface.

@group(2) @binding(0) var samples: texture_depth_multisampled_2d;

@fragment
fn resolve(pixel: Pixel) -> @builtin(frag_depth) f32 {
    return textureLoad(samples, vec2i(pixel.position.xy), 0);
}
