// Copies the picture to the target, mixing or repeating its pixels if it is smaller.

struct Area {
    corner: vec2u,
    size: vec2u,
    // Whether the target needs sRGB values from the shader.
    encode: u32,
    flip: u32,
    mixes: u32,
}

@group(1) @binding(0) var<uniform> area: Area;

@fragment
fn present(pixel: Pixel) -> @location(0) vec4f {
    // Whole numbers, so that every GPU picks the same pixel at a boundary.
    var at = vec2u(pixel.position.xy) - area.corner;
    at.x = select(at.x, area.size.x - 1u - at.x, area.flip != 0u);
    var color = textureLoad(source, (at * 2u + 1u) * textureDimensions(source) / (area.size * 2u), 0);
    if area.mixes != 0u {
        color = source_at((vec2f(at) + 0.5) / vec2f(area.size));
    }
    if area.encode != 0u {
        let alpha = select(1.0, color.a, color.a > 0.0);
        return vec4f(to_srgb(color.rgb / alpha) * alpha, color.a);
    }
    return color;
}
