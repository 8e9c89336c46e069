// Blurs an octahedral map into the levels of a tile.

struct Job {
    tile: vec3f,
    // How many samples the roughest level takes.
    effort: f32,
}

@group(1) @binding(0) var<uniform> job: Job;

// Makes the map from a probe's six faces.
@fragment
fn unfold(pixel: Pixel) -> @location(0) vec4f {
    let ray = from_octahedral(pixel.uv);
    let size = abs(ray);
    let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
    var forward = vec3f(0.0);
    var up = vec3f(0.0);
    forward[axis] = sign(ray[axis]);
    up[(axis + 1u) % 3u] = 1.0;
    let within = vec2f(dot(ray, cross(forward, up)), -dot(ray, up)) / size[axis] * 0.5 + 0.5;
    let edge = 1.0 / f32(textureDimensions(source).y);
    let face = vec2f(f32(axis), f32(ray[axis] < 0.0));
    return source_at((face + clamp(within, vec2f(edge), vec2f(1.0 - edge))) / vec2f(3.0, 2.0)) * 16.0;
}

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4f {
    return source_at(pixel.uv);
}

struct Texel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) level: u32,
}

@vertex
fn place(@builtin(vertex_index) index: u32, @builtin(instance_index) level: u32) -> Texel {
    let area = level_of_tile(job.tile, level);
    let texel = (quad_corner(index) * 0.5 + 0.5) * area.z;
    // The render pass is confined to the tile.
    let within = (area.xy - job.tile.xy + texel) / (job.tile.z * vec2f(1.5, 1.0));
    return Texel(vec4f(within.x * 2.0 - 1.0, 1.0 - within.y * 2.0, 0.0, 1.0), (texel - 1.0) / (area.z - 2.0), level);
}

// Filtered importance sampling of GGX: each sample reads the mip level that covers its share.
@fragment
fn blur(in: Texel) -> @location(0) vec4f {
    let normal = from_octahedral(in.uv);
    if in.level == 0u {
        return source_at(to_octahedral(normal));
    }
    let alpha = pow(f32(in.level) / 7.0, 2.0 * LEVEL_CURVE);
    let count = floor(clamp(sqrt(alpha) * alpha * 12.0 + 0.015 * f32(in.level), 0.0, 1.0) * job.effort + 4.0);
    let right = normalize(cross(normal, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999)));
    let up = cross(normal, right);
    let side = f32(textureDimensions(source).x);
    // Only those halfway vectors are drawn whose rays are above the horizon.
    let useful = 1.0 / (1.0 + alpha * alpha);
    var way = vec2f(1.0, 0.0);
    var sum = vec4f(0.0);
    for (var nth = 0.5; nth < count; nth += 1.0) {
        let share = nth / count * useful;
        let squared = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
        let cosine = 2.0 * squared - 1.0;
        let ray = normal * cosine + (right * way.x + up * way.y) * sqrt(saturate(1.0 - cosine * cosine));
        let spread = (1.0 - squared + squared * alpha * alpha) / alpha;
        let mip = log2(spread * side * sqrt(useful / count)) + 1.0;
        sum += vec4f(textureSampleLevel(source, smooth_sampler, to_octahedral(ray), mip).rgb, 1.0) * cosine;
        way = golden_turn(way);
    }
    return vec4f(min(sum.rgb / sum.a, vec3f(60000.0)), 1.0);
}
