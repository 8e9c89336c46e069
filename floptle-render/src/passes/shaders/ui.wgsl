// The interface: rounded boxes, pictures from `source`, and glyphs from `second`.

struct Quad {
    // Each is left, top, right and bottom.
    rect: vec4f,
    clip: vec4f,
    region: vec4f,
    fill: vec4f,
    border_color: vec4f,
    radius: f32,
    border: f32,
    kind: u32,
}

const BOX = 0u;
const GLYPH = 1u;
const CRISP_PICTURE = 3u;

struct Screen {
    size: vec2u,
    // Whether the target needs sRGB values from the shader.
    encode: u32,
    picture_ready: u32,
}

@group(1) @binding(0) var<uniform> screen: Screen;
@group(1) @binding(1) var<storage> quads: array<Quad>;

struct Placed {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) item: u32,
}

@vertex
fn position(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> Placed {
    let own = quads[item];
    let low = max(floor(own.rect.xy), own.clip.xy);
    let high = max(low, min(ceil(own.rect.zw), own.clip.zw));
    let point = mix(low, high, quad_corner(index) * 0.5 + 0.5);
    return Placed(vec4f((point / vec2f(screen.size) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), item);
}

fn premultiplied(color: vec4f) -> vec4f {
    return vec4f(select(color.rgb, to_srgb(color.rgb), screen.encode != 0u), 1.0) * saturate(color.a);
}

@fragment
fn paint(in: Placed) -> @location(0) vec4f {
    let own = quads[in.item];
    let size = own.rect.zw - own.rect.xy;
    let within = in.position.xy - own.rect.xy;
    let uv = mix(own.region.xy, own.region.zw, within / size);
    let picture = region_at(uv, own.region, own.kind == CRISP_PICTURE);
    if own.kind == GLYPH {
        return premultiplied(own.fill) * second_at(uv / vec2f(textureDimensions(second))).r;
    }

    let radius = clamp(own.radius, 0.0, min(size.x, size.y) * 0.5);
    let past = abs(within - size * 0.5) - size * 0.5 + radius;
    let outside = length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0) - radius;
    let straight = vec4f(picture.rgb / max(picture.a, 1e-4), picture.a);
    let shown = select(straight * f32(screen.picture_ready), vec4f(1.0), own.kind == BOX);
    let whole = saturate(0.5 - outside);
    let inner = saturate(0.5 - outside - own.border);
    return premultiplied(own.fill * shown) * inner + premultiplied(own.border_color) * (whole - inner);
}
