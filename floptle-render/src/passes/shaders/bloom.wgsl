// Halves and doubles a picture, blurring it a little each time.

struct Settings {
    threshold: f32,
    gain: f32,
}

@group(1) @binding(0) var<uniform> settings: Settings;

// Four samples, each `reach` pixels of the source away along a diagonal.
fn diagonals(uv: vec2f, reach: f32) -> vec3f {
    let offset = reach / vec2f(textureDimensions(source));
    let across = vec2f(offset.x, -offset.y);
    let sum = source_at(uv + offset) + source_at(uv - offset)
        + source_at(uv + across) + source_at(uv - across);
    return sum.rgb * 0.25;
}

@fragment
fn shrink(pixel: Pixel) -> @location(0) vec4f {
    // The ceiling keeps one glint from flooding the picture.
    let light = clamp(mix(source_at(pixel.uv).rgb, diagonals(pixel.uv, 1.0), 0.7), vec3f(0.0), vec3f(64.0));
    let peak = max(max(light.r, light.g), max(light.b, 1e-5));
    return vec4f(light * saturate(1.0 - settings.threshold / peak), 0.0);
}

@fragment
fn grow(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(diagonals(pixel.uv, 0.6) * settings.gain, 0.0);
}
