// Copies depth from and to a host's own depth texture.

struct Host {
    corner: vec2f,
    size: vec2f,
    reversed: f32,
}

@group(1) @binding(0) var<uniform> host: Host;

// Between the same near and far planes, the usual depth and the reversed one add up to 1.
fn converted(depth: f32) -> f32 {
    return select(1.0 - depth, depth, host.reversed != 0.0);
}

@fragment
fn take_depth(pixel: Pixel) -> @builtin(frag_depth) f32 {
    return converted(textureLoad(scene_depth, vec2i(host.corner + pixel.uv * host.size), 0));
}

@fragment
fn give_depth(pixel: Pixel) -> @builtin(frag_depth) f32 {
    return converted(depth_at(pixel.uv));
}
