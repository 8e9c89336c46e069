// Particles, as squares that face the camera or as ribbons.

struct Particle {
    position: vec3f,
    size: f32,
    color: vec4f,
    angle: f32,
    age: f32,
    flags: u32,
    // For a piece of a ribbon, the first of its four corners.
    corners: u32,
}

const ADDITIVE = 1u;
const HAS_PICTURE = 2u;
const RIBBON = 4u;

// The ribbons' corners come before this item.
@group(1) @binding(0) var<uniform> first: f32;
@group(1) @binding(1) var<storage> particles: array<Particle>;

struct Billboard {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) uv: vec2f,
    @location(2) position: vec3f,
    @location(3) color: vec4f,
    @location(4) custom: vec4f,
    @location(5) @interpolate(flat) item: u32,
}

@vertex
fn face_camera(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Billboard {
    let item = nth + u32(first);
    let own = particles[item];
    let corner = quad_corner(index);
    // Beyond half a turn each way, `sin` and `cos` promise no accuracy.
    let angle = own.angle - round(own.angle / radians(360.0)) * radians(360.0);
    let turned = (corner * cos(angle) + vec2f(-corner.y, corner.x) * sin(angle)) * own.size * 0.5;
    var point = own.position + normalize(view.right) * turned.x + normalize(view.up) * turned.y;
    var out = Billboard(vec4f(), corner, corner * vec2f(0.5, -0.5) + 0.5, point, own.color, vec4f(), item);
    if (own.flags & RIBBON) != 0u {
        let end = particles[own.corners + index];
        point = end.position;
        out = Billboard(vec4f(), vec2f(corner.x, 0.0), vec2f(out.uv.x, end.age), point, end.color, vec4f(), item);
    }
    if HAS_SHADER {
        let shaped = quad_vertex(point, own.position, -view.forward, out.corner, out.uv, out.color);
        out.position += shaped.world_position - (point + view.world_position);
        out.uv = shaped.uv;
        out.color = shaped.color;
        out.custom = shaped.custom;
    }
    out.clip = view.clip_from_world * vec4f(out.position, 1.0);
    return out;
}

@fragment
fn shade(in: Billboard) -> @location(0) vec4f {
    let own = particles[in.item];
    let picture = textureSample(source, smooth_sampler, in.uv);
    let core = saturate(1.0 - dot(in.corner, in.corner));
    var color = vec4f(in.color.rgb, 1.0) * saturate(in.color.a) * select(vec4f(core * core), picture, (own.flags & HAS_PICTURE) != 0u);
    if HAS_SHADER {
        var input = surface_input(in.position, in.clip.xy);
        input.local_position = vec3f(in.corner * 0.5, 0.0);
        input.origin = own.position + view.world_position;
        input.normal = -view.forward;
        input.uv = in.uv;
        input.second_uv = in.uv;
        input.color = in.color;
        input.custom = in.custom;
        input.age = own.age;
        color = quad_color(input, color);
    }

    // Fading just in front of a surface hides the line where the square would cut into it.
    let clearance = depth_behind(in.clip.xy / view.size) - dot(in.position, view.forward);
    color *= saturate(clearance / max(own.size * 0.25, 1e-6));
    let fog = fog_at(own.position);
    if (own.flags & ADDITIVE) != 0u {
        return vec4f(color.rgb * (1.0 - fog), 0.0);
    }
    return vec4f(mix(color.rgb, fog_toward(own.position) * color.a, fog), color.a);
}
