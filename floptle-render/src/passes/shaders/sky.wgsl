// The sky: as it is seen, and as an octahedral map to light the scene with.

struct Settings {
    kind: u32,
    time: f32,
    // How many samples each way make a texel of the map.
    taps: u32,
    side: u32,
}

const PANORAMA = 1u;
const DAYLIGHT = 2u;

@group(1) @binding(0) var<uniform> settings: Settings;

fn panorama(ray: vec3f) -> vec3f {
    let half_row = 0.5 / f32(textureDimensions(source).y);
    let down = clamp(acos(clamp(ray.y, -1.0, 1.0)) / radians(180.0), half_row, 1.0 - half_row);
    let uv = vec2f(atan2(ray.x, select(-ray.z, 1.0, all(ray.xz == vec2f(0.0)))) / radians(360.0) + 0.5, down);
    let premultiplied = textureSampleLevel(source, repeat_sampler, uv, 0.0);
    return premultiplied.rgb / max(premultiplied.a, 1e-4);
}

// Sunlight, scattered once by air and haze. The numbers are chosen by eye.
fn daylight(ray: vec3f) -> vec3f {
    let depth = view.around.zenith.rgb;
    let haze = view.around.zenith.a;
    let height = max(ray.y, 0.0);
    let toward = dot(ray, view.to_sun);
    let sun_air = 1.0 / (max(view.to_sun.y, 0.0) + 0.06) - 0.9;
    // What is seen low down was lit through more air. Ozone keeps the zenith blue at dusk.
    let low = exp(-height * 6.0) * (0.7 + 0.3 * toward);
    let sunlight = exp(-(depth * (0.2 + 1.1 * low) + vec3f(0.07, 0.06, 0.0) * (1.0 - low) * (1.0 - low)) * sun_air);
    let glare = 0.42 / pow(1.58 - 1.52 * toward, 1.5);
    let scattered = ((depth - haze) * (0.9 + 0.25 * toward * toward) + haze * (0.7 + glare * 0.5)) / depth;
    let thick = 1.0 - exp(-depth * 2.2 / (height + 0.1));
    let dusk = smoothstep(-0.25, 0.15, view.to_sun.y);
    var sky = scattered * thick * sqrt(thick) * sunlight * dusk * dusk * 1.1 + vec3f(0.003, 0.005, 0.014);
    // Three wavelengths would pass from blue to red by way of green, which the whole spectrum does not.
    sky.g = min(sky.g, (sky.r + sky.b) * 0.51);
    let land = view.around.ground.rgb * (view.sun_color.rgb * max(view.to_sun.y, 0.0) + sky * 0.4);
    return mix(land, sky, exp(min(ray.y, 0.0) * 25.0));
}

fn sky_color(input: SkyInput) -> vec3f {
    switch settings.kind {
        case PANORAMA { return panorama(unturned(input.direction, view.around.turn)); }
        case DAYLIGHT { return daylight(input.direction); }
        default { return gradient_at(input.direction.y); }
    }
}

@fragment
fn show(pixel: Pixel) -> @location(0) vec4f {
    let input = sky_input(pixel.uv);
    var base = sky_color(input);
    // The map has no disc, as the sun is a light already.
    if settings.kind == DAYLIGHT && input.direction.y > 0.0 {
        base += view.sun_color.rgb * 30.0 * (1.0 - smoothstep(0.009, 0.012, distance(input.direction, view.to_sun)));
    }
    load_params();
    let shaded = min(apply_sky(input, base) * view.around.brightness, vec3f(60000.0));
    // Fog swallows the horizon, so that far ground does not stand out against it.
    let clear = select(1.0, smoothstep(0.0, 0.35, input.direction.y), view.fog_scale > 0.0);
    return vec4f(mix(fog_toward(input.direction), shaded, clear * clear_of_mist(input.direction * 1e5)), 1.0);
}

fn input_at(uv: vec2f) -> SkyInput {
    let direction = unturned(from_octahedral(uv), view.around.turn * vec2f(1.0, -1.0));
    return SkyInput(direction, view.to_sun, view.sun_color.rgb, uv, settings.time);
}

@fragment
fn capture(pixel: Pixel) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    let taps = settings.taps;
    for (var tap = 0u; tap < taps * taps; tap++) {
        let within = (vec2f(f32(tap % taps), f32(tap / taps)) + 0.5) / f32(taps) - 0.5;
        sum += sky_color(input_at(pixel.uv + within / f32(settings.side)));
    }
    load_params();
    return vec4f(clamp(apply_sky(input_at(pixel.uv), sum / f32(taps * taps)), vec3f(0.0), vec3f(60000.0)), 1.0);
}
