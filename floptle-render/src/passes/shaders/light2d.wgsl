// One 2D light, added to a map of the screen, with soft shadows.

struct Lamp {
    center: vec3f,
    range: f32,
    color: vec4f,
    softness: f32,
    edge_count: f32,
}

@group(1) @binding(0) var<uniform> lamp: Lamp;
// Both ends of each edge, from the lamp.
@group(1) @binding(1) var<storage> edges: array<vec4f>;

struct Lit {
    @builtin(position) position: vec4f,
    @location(0) from_lamp: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Lit {
    let offset = quad_corner(index) * lamp.range;
    return Lit(view.clip_from_world * vec4f(lamp.center + vec3f(offset, 0.0), 1.0), offset);
}

// The share of the bulb that an edge hides. Its ends are given as (sideways, towards the lamp) from
// a point that is `apart` from the lamp.
fn hidden_by(a: vec2f, b: vec2f, apart: f32) -> f32 {
    let kept = clamp(vec2f(a.y, b.y), vec2f(apart * 1e-3), vec2f(apart));
    let run = b.y - a.y;
    let slid = select(vec2f(0.0, 1.0), saturate((kept - a.y) / run), abs(run) > 1e-6);
    let sideways = mix(vec2f(a.x), vec2f(b.x), slid);
    let on_bulb = clamp(sideways * apart / kept / max(lamp.softness, 1e-4), vec2f(-1.0), vec2f(1.0));
    let between = max(a.y, b.y) > 0.0 && min(a.y, b.y) < apart;
    return select(0.0, abs(on_bulb.x - on_bulb.y) * 0.5, between);
}

@fragment
fn shine(in: Lit) -> @location(0) vec4f {
    let apart = max(length(in.from_lamp), 1e-5);
    let toward = -in.from_lamp / apart;
    let axes = mat2x2f(vec2f(-toward.y, toward.x), toward);
    var hidden = 0.0;
    for (var index = 0u; index < u32(lamp.edge_count) && hidden < 1.0; index++) {
        let edge = edges[index] - in.from_lamp.xyxy;
        hidden += hidden_by(edge.xy * axes, edge.zw * axes, apart);
    }
    let nearness = saturate(1.0 - apart / lamp.range);
    return vec4f(lamp.color.rgb * nearness * nearness * saturate(1.0 - hidden), 0.0);
}
