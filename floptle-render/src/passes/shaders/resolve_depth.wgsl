// One depth for each pixel.

@group(2) @binding(0) var samples: texture_depth_multisampled_2d;

@fragment
fn resolve(pixel: Pixel) -> @builtin(frag_depth) f32 {
    let at = vec2i(pixel.position.xy);
    let four = vec4f(textureLoad(samples, at, 0), textureLoad(samples, at, 1), textureLoad(samples, at, 2), textureLoad(samples, at, 3));
    // On one plane the mean is the depth at the pixel's middle. Across an edge it lies on no surface,
    // and the furthest is taken, since that is what water or smoke in the pixel lies over.
    let mean = dot(four, vec4f(0.25));
    let spread = abs(distance_of(four.x) - distance_of(four.w)) + abs(distance_of(four.y) - distance_of(four.z));
    let bend = abs(four.x + four.w - four.y - four.z);
    let pixel_width = length(view.up) * 2.0 / view.size.y * select(distance_of(mean), 1.0, view.orthographic != 0u);
    return select(min(min(four.x, four.y), min(four.z, four.w)), mean, spread < pixel_width * 30.0 && bend <= abs(four.x - four.w) * 0.1 + abs(four.y - four.z) * 0.1);
}
