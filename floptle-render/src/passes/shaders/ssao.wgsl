// Ambient occlusion from depth alone.

struct Settings {
    radius: f32,
    strength: f32,
}

@group(1) @binding(0) var<uniform> settings: Settings;

const TAPS = 12;

fn surface_at(position: vec2f) -> vec3f {
    let uv = (floor(position) + 0.5) / view.size;
    return point_at(uv, min(distance_of(depth_at(uv)), 1e7));
}

// The step along the surface towards whichever neighbour is on the same side of any edge.
fn slope(here: vec3f, position: vec2f, way: vec2f) -> vec3f {
    let ahead = surface_at(position + way) - here;
    let behind = here - surface_at(position - way);
    let after = all(position + way < view.size);
    let before = all(position - way > vec2f(0.0));
    let nearer = abs(dot(ahead, view.forward)) < abs(dot(behind, view.forward));
    return normalize(select(behind, ahead, after && (nearer || !before)));
}

@fragment
fn measure(pixel: Pixel) -> @location(0) vec4f {
    if depth_at(pixel.uv) == 0.0 || is_view_model(depth_at(pixel.uv)) {
        return vec4f(1.0);
    }
    let position = pixel.position.xy;
    let here = surface_at(position);
    let normal = normalize(
        cross(slope(here, position, vec2f(0.0, 1.0)), slope(here, position, vec2f(1.0, 0.0))));
    let along = dot(here, view.forward);
    let height = distance(point_at(vec2f(0.0), along), point_at(vec2f(0.0, 1.0), along));
    let reach = min(settings.radius / height, 0.2) * view.size.y;

    let jitter = ordered_pattern(position);
    let angle = (jitter - 0.5) * radians(360.0);
    var way = vec2f(cos(angle), sin(angle));
    var hidden = 0.0;
    var known = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let there = position + way * (1.0 + reach * (f32(tap) + fract(jitter * 5.0)) / f32(TAPS));
        let offset = surface_at(there) - here;
        let apart = max(length(offset), 1e-6);
        let inside = all(there > vec2f(0.0)) && all(there < view.size);
        let rise = saturate(dot(offset, normal) / apart - 0.1);
        // Nothing is known of what lies behind a thing that is well in front. Counting it as open
        // air would leave a bright halo round that thing.
        let is_seen = inside && -dot(offset, view.forward) < settings.radius * 1.35 && !is_view_model(depth_at(there / view.size));
        hidden += f32(is_seen) * rise * saturate(2.0 - apart / settings.radius * 1.5);
        known += f32(is_seen || !inside || rise == 0.0);
        way = golden_turn(way);
    }
    let shade = hidden / max(known, 3.0) * 2.5 * settings.strength * (1.0 - fog_at(here));
    return vec4f(saturate(1.0 - shade));
}

// Averages one whole tile of the pattern, which removes it, but not across an edge.
@fragment
fn darken(pixel: Pixel) -> @location(0) vec4f {
    let own = distance_of(depth_at(pixel.uv));
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let uv = pixel.uv + vec2f(f32(tap % 4 - 2), f32(tap / 4 - 2)) / view.size;
        let gap = abs(distance_of(depth_at(uv)) - own);
        sum += vec2f(source_at(uv).r, 1.0) * saturate(1.0 - gap / max(settings.radius, 1e-6));
    }
    return vec4f(vec3f(sum.x / sum.y), 1.0);
}
