// Lines as thin, smooth-edged rectangles, which every GPU fills alike.

struct Line {
    start: vec3f,
    width: f32,
    end: vec3f,
    color: vec4f,
}

@group(1) @binding(1) var<storage> lines: array<Line>;

struct Stroke {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    @location(1) @interpolate(flat) half_width: f32,
    // Pixels from the middle of the line.
    @location(2) across: f32,
}

// Slides an end that is behind the near plane along the line until it is in front.
fn in_front(own: vec3f, other: vec3f) -> vec4f {
    let near = view.near + abs(view.near) * 0.01;
    let own_gap = dot(own, view.forward) - near;
    let other_gap = dot(other, view.forward) - near;
    let slide = select(0.0, own_gap / (own_gap - other_gap), own_gap < 0.0 && other_gap > 0.0);
    return view.clip_from_world * vec4f(mix(own, other, slide), 1.0);
}

@vertex
fn stretch(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> Stroke {
    let own = lines[item];
    let start = in_front(own.start, own.end);
    let end = in_front(own.end, own.start);
    let run = (end.xy / end.w - start.xy / start.w) * view.size;
    let way = run / max(length(run), 1e-9);

    let corner = quad_corner(index);
    let across = corner.y * (own.width * 0.5 + 0.5);
    let clip = select(start, end, corner.x > 0.0);
    let offset = vec2f(-way.y, way.x) * across * 2.0 / view.size;
    // Dividing here makes `across` run evenly over the screen. The small lift in depth shows a line
    // that lies on a surface.
    let lift = select(clip.z / clip.w * 1e-3, 1e-6, view.orthographic != 0u);
    let position = vec4f(clip.xy / clip.w + offset, clip.z / clip.w + lift, sign(clip.w));
    return Stroke(position, own.color, own.width * 0.5, across);
}

@fragment
fn ink(stroke: Stroke) -> @location(0) vec4f {
    let alpha = stroke.color.a * saturate(stroke.half_width + 0.5 - abs(stroke.across));
    return vec4f(stroke.color.rgb * alpha, alpha);
}
