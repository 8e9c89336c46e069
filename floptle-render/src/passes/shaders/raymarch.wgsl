// Signed-distance solids, found by stepping along each ray as far as is known to be empty.

struct Solid {
    center: vec3f,
    reach: f32,
    unrotation: vec4f,
    core: vec3f,
    rounding: f32,
    color: vec3f,
    roughness: f32,
    metallic: f32,
    blend: f32,
    ring: u32,
    subtract: u32,
}

struct Job {
    // The camera's, or a shadow map's.
    clip_from_world: mat4x4f,
    // The corners of the rectangle to trace, in clip space.
    low: vec2f,
    high: vec2f,
    count: u32,
    // The side of a shadow map's texel, in the world. A lamp's is measured one unit away.
    texel: f32,
    // Where the shadow map's lamp is and then 1, or zeros for the sun.
    lamp: vec4f,
}

@group(1) @binding(0) var<uniform> job: Job;
@group(1) @binding(1) var<storage> solids: array<Solid>;

const STEPS = 512;

// One bit for each solid that the ray passes near. The rest are never looked at again.
var<private> nearby: vec2u;

@vertex
fn span(@builtin(vertex_index) index: u32) -> Pixel {
    let clip = mix(job.low, job.high, quad_corner(index) * 0.5 + 0.5);
    return Pixel(vec4f(clip, 0.0, 1.0), clip * vec2f(0.5, -0.5) + 0.5);
}

fn gap_to(solid: Solid, point: vec3f) -> f32 {
    let offset = point - solid.center;
    let turn = solid.unrotation;
    let own = offset + 2.0 * cross(turn.xyz, cross(turn.xyz, offset) + turn.w * offset);
    let past = abs(own) - solid.core;
    let to_box = length(max(past, vec3f(0.0))) + min(max(past.x, max(past.y, past.z)), 0.0);
    let to_ring = length(vec2f(length(own.xz) - solid.core.x, own.y));
    return select(to_box, to_ring, solid.ring != 0u) - solid.rounding;
}

struct Field {
    gap: f32,
    color: vec3f,
    metallic_roughness: vec2f,
}

fn field_at(point: vec3f) -> Field {
    var field = Field(1e6, vec3f(0.0), vec2f(0.0));
    for (var word = 0u; word < 2u; word++) {
        for (var bits = nearby[word]; bits != 0u; bits &= bits - 1u) {
            let solid = solids[word * 32u + firstTrailingBit(bits)];
            // Carving is adding to the empty space.
            let side = select(1.0, -1.0, solid.subtract != 0u);
            let so_far = field.gap * side;
            let own = gap_to(solid, point);
            let overlap = saturate(1.0 - abs(so_far - own) / solid.blend);
            field.gap = (min(so_far, own) - overlap * overlap * solid.blend * 0.25) * side;
            let share = saturate(0.5 + 0.5 * (so_far - own) / solid.blend);
            field.color = mix(field.color, solid.color, share);
            field.metallic_roughness = mix(field.metallic_roughness, vec2f(solid.metallic, solid.roughness), share);
        }
    }
    return field;
}

const MISS = 1e30;

// How far along the ray the first surface is, no nearer than `start`. A surface counts as reached
// within `slack.x + slack.y * distance`.
fn march(origin: vec3f, ray: vec3f, start: f32, slack: vec2f) -> f32 {
    var enter = MISS;
    var leave = -MISS;
    for (var index = 0u; index < job.count; index++) {
        let offset = solids[index].center - origin;
        let middle = dot(offset, ray);
        let aside = offset - ray * middle;
        let inside = solids[index].reach * solids[index].reach - dot(aside, aside);
        if inside > 0.0 {
            // Direct3D's FXC cannot store to a component that is picked at run time.
            nearby |= select(vec2u(), vec2u(1u << (index % 32u)), vec2u(index / 32u) == vec2u(0u, 1u));
            enter = min(enter, middle - sqrt(inside));
            leave = max(leave, middle + sqrt(inside));
        }
    }
    var along = max(enter, start);
    for (var left = STEPS; left > 0 && along < leave; left--) {
        let gap = field_at(origin + ray * along).gap;
        if gap < slack.x + slack.y * along {
            return max(along + gap, start);
        }
        // A ray that grazes a surface takes tiny steps. Late on, it strides to finish in time.
        along += select(gap, max(gap, (leave - along) / f32(left)), left < STEPS / 3);
    }
    return MISS;
}

struct Traced {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn trace(pixel: Pixel) -> Traced {
    let origin = point_at(pixel.uv, 0.0);
    let ray = ray_at(pixel.uv);
    let fraction = length(view.up) / view.size.y * 0.5;
    let slack = select(vec2f(0.0, fraction), vec2f(fraction, 0.0), view.orthographic != 0u);
    let along = march(origin, ray, view.near / dot(ray, view.forward), slack);
    let point = origin + ray * along;
    if along == MISS || depth_of(point) < 0.0 {
        discard;
    }

    // The slope of the field, from the corners of a small tetrahedron.
    var slope = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let flat = quad_corner(corner);
        let way = vec3f(flat, flat.x * flat.y);
        slope += way * field_at(point + way * max(slack.x + slack.y * along, 1e-4)).gap;
    }
    let field = field_at(point);
    let pair = saturate(field.metallic_roughness);
    let color = lit(new_surface(point, normalize(slope), field.color, pair.x, pair.y, 1.0));
    return Traced(vec4f(fogged(color, point), 1.0), min(depth_of(point), 1.0));
}

@fragment
fn trace_shadow(pixel: Pixel) -> @builtin(frag_depth) f32 {
    let rows = transpose(job.clip_from_world);
    let clip = (pixel.uv - 0.5) * vec2f(2.0, -2.0);
    if job.lamp.w != 0.0 {
        let ray = normalize(rows[3].xyz + (rows[0].xyz * clip.x + rows[1].xyz * clip.y) / dot(rows[0].xyz, rows[0].xyz));
        let along = march(job.lamp.xyz, ray, 0.0, vec2f(0.0, job.texel * 0.1));
        return select(saturate(rows[2].w / max(along * dot(ray, rows[3].xyz), 1e-20)), 0.0, along == MISS);
    }
    let origin = rows[0].xyz * (clip.x - rows[0].w) / dot(rows[0].xyz, rows[0].xyz)
        + rows[1].xyz * (clip.y - rows[1].w) / dot(rows[1].xyz, rows[1].xyz);
    let along = march(origin, -view.to_sun, -MISS, vec2f(job.texel * 0.1, 0.0));
    // Depth 0 is the far side, where nothing is shaded.
    return select(saturate(dot(rows[2], vec4f(origin - view.to_sun * along, 1.0))), 0.0, along == MISS);
}
