// Gathers, from a disc, each sample whose own blur would reach this pixel.

struct Settings {
    focus: f32,
    range: f32,
    blur: f32,
}

@group(1) @binding(0) var<uniform> settings: Settings;

const TAPS = 48;

// The radius, in pixels, over which a point at this distance is spread.
fn spread_at(along: f32) -> f32 {
    let amiss = abs(along - settings.focus) - settings.range;
    return saturate(amiss * 1.5 / max(along, 1e-4)) * settings.blur * view.size.y;
}

@fragment
fn blur(pixel: Pixel) -> @location(0) vec4f {
    let own_distance = distance_of(depth_at(pixel.uv));
    let own_spread = spread_at(own_distance);
    var sum = source_at(pixel.uv);
    var way = vec2f(1.0, 0.0);
    for (var tap = 1; tap < TAPS; tap++) {
        let apart = sqrt(f32(tap) / f32(TAPS)) * settings.blur * view.size.y;
        // At a pixel's middle, so that the colour belongs to the depth.
        let uv = (floor(pixel.position.xy + way * apart) + 0.5) / view.size;
        let along = distance_of(depth_at(uv));
        // What lies behind cannot spill over something sharper.
        let spread = select(spread_at(along), min(spread_at(along), own_spread), along > own_distance);
        let reaches = saturate(spread - apart + 0.5) * saturate(spread * 2.0);
        sum += mix(sum / f32(tap), source_at(uv), reaches);
        way = golden_turn(way);
    }
    return sum / f32(TAPS);
}
