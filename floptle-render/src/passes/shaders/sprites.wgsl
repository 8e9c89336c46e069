// Sprites, lit by the map of 2D light in `second`.

struct Sprite {
    center: vec3f,
    flags: u32,
    right: vec2f,
    up: vec2f,
    region: vec4f,
    color: vec4f,
}

const UNLIT = 1u;
const CRISP = 2u;

// Its alpha is 1 if there is a light map.
@group(1) @binding(0) var<uniform> ambient_light: vec4f;
@group(1) @binding(1) var<storage> sprites: array<Sprite>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) uv: vec2f,
    @location(2) position: vec3f,
    @location(3) color: vec4f,
    @location(4) custom: vec4f,
    @location(5) @interpolate(flat) item: u32,
}

@vertex
fn place_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> Corner {
    let own = sprites[item];
    let corner = quad_corner(index);
    let point = own.center + vec3f(own.right * corner.x + own.up * corner.y, 0.0);
    let uv = mix(own.region.xy, own.region.zw, corner * vec2f(0.5, -0.5) + 0.5);
    var out = Corner(vec4f(), corner, uv, point, own.color, vec4f(), item);
    if HAS_SHADER {
        let shaped = quad_vertex(point, own.center, vec3f(0.0, 0.0, 1.0), corner, uv, own.color);
        out.position += shaped.world_position - (point + view.world_position);
        out.uv = shaped.uv;
        out.color = shaped.color;
        out.custom = shaped.custom;
    }
    out.clip = view.clip_from_world * vec4f(out.position, 1.0);
    return out;
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    let own = sprites[in.item];
    let tint = vec4f(in.color.rgb, 1.0) * saturate(in.color.a);
    let light = ambient_light.rgb + second_at(in.clip.xy / view.size).rgb * ambient_light.a;
    var color = tint * region_at(in.uv, own.region, (own.flags & CRISP) != 0u);
    color *= vec4f(select(light, vec3f(1.0), (own.flags & UNLIT) != 0u), 1.0);
    if HAS_SHADER {
        var input = surface_input(in.position, in.clip.xy);
        input.local_position = vec3f(in.corner * 0.5, 0.0);
        input.origin = own.center + view.world_position;
        input.normal = vec3f(0.0, 0.0, 1.0);
        input.uv = in.uv;
        input.second_uv = in.corner * vec2f(0.5, -0.5) + 0.5;
        input.color = in.color;
        input.custom = in.custom;
        color = quad_color(input, color);
    }
    return color;
}
