// Exposure, vignette and the curves that bring light into a screen's range.

struct Grade {
    exposure: f32,
    vignette: f32,
}

@group(1) @binding(0) var<uniform> grade: Grade;

// The pixel's light, with straight alpha.
fn exposed(pixel: Pixel) -> vec4f {
    let light = made_finite(textureLoad(source, vec2i(pixel.position.xy), 0));
    let off_center = pixel.uv - 0.5;
    let shade = 1.0 - grade.vignette * smoothstep(0.05, 0.5, dot(off_center, off_center));
    let alpha = saturate(light.a);
    // Light that only adds, as a glow does, has no alpha to divide by.
    let straight = light.rgb / select(1.0, alpha, alpha > 0.0);
    return vec4f(max(straight * (grade.exposure * shade), vec3f(0.0)), alpha);
}

fn finished(color: vec3f, alpha: f32) -> vec4f {
    return vec4f(saturate(color) * select(1.0, alpha, alpha > 0.0), alpha);
}

@fragment
fn clipped(pixel: Pixel) -> @location(0) vec4f {
    let light = exposed(pixel);
    return finished(light.rgb, light.a);
}

// Scales all channels alike, which keeps the hue, and pales only what is brighter than white.
@fragment
fn neutral(pixel: Pixel) -> @location(0) vec4f {
    const KNEE = 0.8;
    const ROOM = 1.0 - KNEE;
    let light = exposed(pixel);
    let peak = max(max(light.r, light.g), max(light.b, KNEE));
    let excess = peak - KNEE;
    let shown = KNEE + ROOM * excess / (excess + ROOM);
    let glare = max(peak - 1.0, 0.0);
    let paling = glare * glare / (glare * glare + glare * 4.0 + 8.0);
    return finished(mix(light.rgb * (shown / peak), vec3f(shown), paling), light.a);
}

// An S-curve for each channel that leaves 18% grey where it is.
@fragment
fn filmic(pixel: Pixel) -> @location(0) vec4f {
    let light = exposed(pixel);
    let contrast = light.rgb * sqrt(light.rgb);
    return finished(contrast / (contrast + 0.348), light.a);
}
