// Replaces each pixel with the nearest colour of a palette.

struct Settings {
    count: f32,
    dither: f32,
}

@group(1) @binding(0) var<uniform> settings: Settings;
// In sRGB, where distance is nearer to what the eye sees.
@group(1) @binding(1) var<storage> colors: array<vec4f>;

@fragment
fn reduce(pixel: Pixel) -> @location(0) vec4f {
    let own = textureLoad(source, vec2i(pixel.position.xy), 0);
    let nudge = (ordered_pattern(pixel.position.xy) - 0.5) * settings.dither;
    let wanted = to_srgb(own.rgb / max(own.a, 1e-3)) + nudge;
    var best = vec4f(0.0, 0.0, 0.0, 1e9);
    for (var index = 0u; index < u32(settings.count); index++) {
        let color = colors[index].rgb;
        let error = dot((color - wanted) * (color - wanted), vec3f(3.0, 4.0, 2.0));
        best = select(best, vec4f(color, error), error < best.w);
    }
    return vec4f(from_srgb(best.rgb) * own.a, own.a);
}
