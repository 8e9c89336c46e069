// egui's triangles. It mixes colours as sRGB values.

struct Corner { x: f32, y: f32, u: f32, v: f32, color: u32 }
struct Screen { points: vec2f, takes_srgb: f32, unused: f32 }

@group(1) @binding(0) var<uniform> screen: Screen;
@group(1) @binding(1) var<storage> corners: array<Corner>;

struct Point { @builtin(position) clip: vec4f, @location(0) uv: vec2f, @location(1) color: vec4f }

@vertex
fn place(@builtin(vertex_index) index: u32) -> Point {
    let corner = corners[index];
    let clip = vec2f(corner.x, corner.y) / screen.points * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return Point(vec4f(clip, 0.0, 1.0), vec2f(corner.u, corner.v), unpack4x8unorm(corner.color));
}

@fragment
fn paint(in: Point) -> @location(0) vec4f {
    let texel = textureSample(source, smooth_sampler, in.uv);
    let color = vec4f(to_srgb(texel.rgb), texel.a) * in.color;
    return vec4f(select(from_srgb(color.rgb), color.rgb, screen.takes_srgb != 0.0), color.a);
}
