// The sky, from three colours or a panorama.

struct Colors {
    zenith: vec4f,
    horizon: vec4f,
    ground: vec4f,
}

@group(1) @binding(0) var<uniform> colors: Colors;

// Puts a colour through the sky's shader. Fog swallows the horizon, so that far ground does not
// stand out against it.
fn finished(input: SkyInput, color: vec3f) -> vec4f {
    load_params();
    let shaded = min(apply_sky(input, color), vec3f(60000.0));
    let haze = select(0.0, 1.0 - smoothstep(0.0, 0.35, input.direction.y), view.fog_scale > 0.0);
    return vec4f(mix(shaded, view.fog_color, haze), 1.0);
}

@fragment
fn gradient(pixel: Pixel) -> @location(0) vec4f {
    let input = sky_input(pixel.uv);
    let above = input.direction.y > 0.0;
    let level = 1.0 - abs(input.direction.y);
    let squared = level * level;
    let glow = select(squared * squared * squared, squared * level, above);
    return finished(input, mix(select(colors.ground, colors.zenith, above), colors.horizon, glow).rgb);
}

@fragment
fn panorama(pixel: Pixel) -> @location(0) vec4f {
    let input = sky_input(pixel.uv);
    let ray = input.direction;
    let uv = vec2f(atan2(ray.x, -ray.z) / radians(360.0) + 0.5, acos(clamp(ray.y, -1.0, 1.0)) / radians(180.0));
    let premultiplied = source_at(uv);
    return finished(input, premultiplied.rgb / max(premultiplied.a, 1e-4));
}
