// Exposure, vignette and the curves that bring light into a screen's range.

struct Grade {
    exposure: f32,
    vignette: f32,
    curve: u32,
}

const NEUTRAL = 1u;
const FILMIC = 2u;

@group(1) @binding(0) var<uniform> grade: Grade;

// Scales all channels alike, which keeps the hue, and pales only what is brighter than white.
fn neutral(light: vec3f) -> vec3f {
    const KNEE = 0.8;
    const ROOM = 1.0 - KNEE;
    let peak = max(max(light.r, light.g), max(light.b, KNEE));
    let excess = peak - KNEE;
    let shown = KNEE + ROOM * excess / (excess + ROOM);
    let glare = max(peak - 1.0, 0.0);
    let paling = glare * glare / (glare * glare + glare * 4.0 + 8.0);
    return mix(light * (shown / peak), vec3f(shown), paling);
}

// An S-curve for each channel that leaves 18% grey where it is.
fn filmic(light: vec3f) -> vec3f {
    let contrast = light * sqrt(light);
    return contrast / (contrast + 0.348);
}

@fragment
fn map_tones(pixel: Pixel) -> @location(0) vec4f {
    let light = made_finite(textureLoad(source, vec2i(pixel.uv * view.size), 0));
    let off_center = pixel.uv - 0.5;
    let shade = 1.0 - grade.vignette * smoothstep(0.05, 0.5, dot(off_center, off_center));
    let alpha = saturate(light.a);
    // Light that only adds, as a glow does, has no alpha to divide by.
    let cover = select(1.0, alpha, alpha > 0.0);
    var color = max(light.rgb / cover * (grade.exposure * shade), vec3f(0.0));
    switch grade.curve {
        case NEUTRAL { color = neutral(color); }
        case FILMIC { color = filmic(color); }
        default {}
    }
    return vec4f(saturate(color) * cover, alpha);
}
