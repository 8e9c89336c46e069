// The interface: rounded boxes, pictures from `source`, and glyphs from `second`.

struct Quad {
    // Each is left, top, right and bottom.
    rect: vec4f,
    clip: vec4f,
    region: vec4f,
    fill: vec4f,
    border_color: vec4f,
    // A gradient's far colour, or the pixels that a sliced picture keeps at each side.
    detail: vec4f,
    // How much of a gradient, or of a sliced picture's corners, one pixel spans. Zero for neither.
    rate: vec2f,
    // The cosine and sine of its turn about its middle.
    turn: vec2f,
    radius: f32,
    border: f32,
    kind: u32,
    blur: f32,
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

fn turned(point: vec2f, by: vec2f) -> vec2f {
    return point * by.x + vec2f(-point.y, point.x) * by.y;
}

@vertex
fn position(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> Placed {
    let own = quads[item];
    let low = max(floor(own.rect.xy - own.blur), own.clip.xy);
    let high = max(low, min(ceil(own.rect.zw + own.blur), own.clip.zw));
    var point = mix(low, high, quad_corner(index) * 0.5 + 0.5);
    if any(own.turn != vec2f(1.0, 0.0)) {
        let half = (own.rect.zw - own.rect.xy) * 0.5;
        point = own.rect.xy + half + turned(quad_corner(index) * (half + own.blur + 1.0), own.turn);
    }
    return Placed(vec4f((point / vec2f(screen.size) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), item);
}

fn premultiplied(color: vec4f) -> vec4f {
    return vec4f(select(color.rgb, saturate(to_srgb(color.rgb)), screen.encode != 0u), 1.0) * saturate(color.a);
}

// How far across its region a sliced picture is read: at a fixed rate near each side, and stretched between.
fn sliced(own: Quad, within: vec2f, size: vec2f) -> vec2f {
    let near = min(within, own.detail.xy);
    let far = max(within - size + own.detail.zw, vec2f(0.0));
    let kept = own.detail.xy + own.detail.zw;
    let middle = saturate((within - own.detail.xy) / max(size - kept, vec2f(1e-3)));
    return (near + far) * own.rate + middle * (1.0 - kept * own.rate);
}

@fragment
fn paint(in: Placed) -> @location(0) vec4f {
    let own = quads[in.item];
    let size = own.rect.zw - own.rect.xy;
    let from_middle = turned(in.position.xy - own.rect.xy - size * 0.5, own.turn * vec2f(1.0, -1.0));
    let within = from_middle + size * 0.5;
    let has_detail = any(own.rate != vec2f(0.0));
    let uv = mix(own.region.xy, own.region.zw, select(within / size, sliced(own, within, size), has_detail));
    let picture = region_at(uv, own.region, own.kind == CRISP_PICTURE);

    let radius = clamp(own.radius, 0.0, min(size.x, size.y) * 0.5);
    let past = abs(from_middle) - size * 0.5 + radius;
    let outside = length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0) - radius;
    let is_clipped = any(in.position.xy < own.clip.xy) || any(in.position.xy > own.clip.zw);
    if is_clipped || outside > own.blur + 0.5 {
        return vec4f(0.0);
    }
    if own.kind == GLYPH {
        return premultiplied(own.fill) * second_at(uv / vec2f(textureDimensions(second))).r * f32(outside < 0.0);
    }

    let straight = vec4f(picture.rgb / max(picture.a, 1e-4), picture.a);
    var color = premultiplied(own.fill * select(straight * f32(screen.picture_ready), vec4f(1.0), own.kind == BOX));
    if own.kind == BOX && has_detail {
        color = mix(color, premultiplied(own.detail), saturate(0.5 + dot(from_middle, own.rate)));
    }
    if own.blur > 0.0 {
        return color * (1.0 - smoothstep(-own.blur, own.blur, outside));
    }
    let whole = saturate(0.5 - outside);
    let inner = saturate(0.5 - outside - own.border);
    return color * inner + premultiplied(own.border_color) * (whole - inner);
}
