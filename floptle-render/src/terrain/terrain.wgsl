// A patch of terrain. Its mesh is a flat grid on top of a unit cube, with a skirt down the sides.

struct Params {
    // The patch's first column and row and its level, and the bottom and height of its cube.
    corner: vec3f,
    span: vec2f,
    // The distances between samples, with 1 between them; how far the finest level reaches; the coarsest level.
    spacing: vec3f,
    reach: f32,
    top: f32,
    // The terrain's axes in the world, and where the cameras are from its first sample.
    x_axis: vec3f,
    y_axis: vec3f,
    z_axis: vec3f,
    eye0: vec3f,
    eye1: vec3f,
    eye2: vec3f,
    eye3: vec3f,
    // Each layer's colour, and last how often its picture repeats in a unit.
    layer0: vec4f,
    layer1: vec4f,
    layer2: vec4f,
    layer3: vec4f,
}

const REACH = 0.0;
const SIDE = 32.0;

var heights: texture_2d<u32>;
var picture0: texture_2d<f32>;
var picture1: texture_2d<f32>;
var picture2: texture_2d<f32>;
var picture3: texture_2d<f32>;
// The material's normal map holds the ground's normals, and this the layers' shares.
var shares: data_texture;

fn sample_point(at: vec2u) -> vec3f {
    let within = min(at, textureDimensions(heights) - 1u);
    return vec3f(f32(within.x), bitcast<f32>(textureLoad(heights, within, 0).x), f32(within.y));
}

fn eye_distance(point: vec3f) -> f32 {
    let at = point * params.spacing;
    return min(min(distance(at, params.eye0), distance(at, params.eye1)), min(distance(at, params.eye2), distance(at, params.eye3)));
}

fn ground_uv(at: vec2f) -> vec2f {
    return (at + 0.5) / vec2f(textureDimensions(heights));
}

fn world_normal(texel: vec4f) -> vec3f {
    let cofactors = mat3x3f(
        cross(params.y_axis, params.z_axis), cross(params.z_axis, params.x_axis), cross(params.x_axis, params.y_axis));
    return normalize(cofactors * (texel.xyz * 2.0 - 1.0)) * sign(dot(params.x_axis, cofactors[0]));
}

// A vertex slides to its coarser neighbour as the camera leaves. Where it ends up depends on its
// sample alone, and not on its patch, so patches of any two levels meet.
fn vertex(input: Vertex) -> Vertex {
    var level = u32(params.corner.z);
    let step = f32(1u << level);
    let given = params.corner.xy + round(input.local_position.xz * SIDE) * step;
    // Past the edge, a vertex stays on it at every level.
    let last = textureDimensions(heights) - 1u;
    var at = min(vec2u(given), last);
    var point = sample_point(at);
    var away = eye_distance(point);
    for (; level < u32(params.top); level++) {
        let slid = saturate((away / (params.reach * f32(1u << level)) - 0.7) / 0.28);
        at = select((at >> vec2u(level + 1u)) << vec2u(level + 1u), last, at == last);
        let coarser = sample_point(at);
        if slid < 1.0 {
            point = mix(point, coarser, slid);
            break;
        }
        point = coarser;
        away = eye_distance(point);
    }
    let skirt = clamp(away / params.reach, 0.5, step * 2.0) * max(params.spacing.x, params.spacing.z);
    let bottom = point.y - select(0.0, skirt, input.local_position.y < 0.5);
    let flat = vec3f(given.x, params.span.x + params.span.y * input.local_position.y, given.y);

    var result = input;
    result.world_position += mat3x3f(params.x_axis, params.y_axis, params.z_axis) * ((vec3f(point.x, bottom, point.z) - flat) * params.spacing);
    result.uv = ground_uv(point.xz);
    result.normal = world_normal(textureSampleLevel(normal_map, smooth_sampler, result.uv, log2(max(away / params.reach, 1.0))));
    return result;
}

fn layer_color(picture: texture_2d<f32>, layer: vec4f, at: vec2f) -> vec3f {
    return filtered(picture, base_sampler, at * layer.w, 8.0).rgb * layer.rgb;
}

fn surface(input: SurfaceInput, base: Surface) -> Surface {
    let at = input.world_position;
    let normal = world_normal(textureSample(normal_map, smooth_sampler, input.uv));
    let cell = length(params.x_axis) * params.spacing.x;
    // Noise that is finer than a pixel would only sparkle.
    let pixel = length(fwidth(at)) / cell;
    let grain = (value_noise(at * 1.7 / cell) - 0.5) * saturate(1.0 - pixel)
        + (value_noise(at * vec3f(0.4, 0.9, 0.4) / cell) - 0.5) * saturate(1.5 - pixel * 0.4);
    let patches = value_noise(at * 0.11 / cell) - 0.5;

    // Noise frays the edges between layers, and a power sharpens them.
    let fray = clamp(grain + patches * 0.6, -0.9, 0.9);
    var weights = textureSample(shares, smooth_sampler, input.uv) * (1.0 + vec4f(-1.0, 1.0, 0.6, 0.8) * fray);
    weights *= weights * weights;
    weights /= max(dot(weights, vec4f(1.0)), 1e-6);

    // The second layer is laid on from three sides, so that it does not stretch on a cliff.
    var sides = normal * normal * normal * normal;
    sides /= sides.x + sides.y + sides.z;
    let cliff = layer_color(picture1, params.layer1, at.zy * vec2f(1.0, -1.0)) * sides.x
        + layer_color(picture1, params.layer1, at.xz) * sides.y
        + layer_color(picture1, params.layer1, at.xy * vec2f(1.0, -1.0)) * sides.z;
    let color = layer_color(picture0, params.layer0, at.xz) * weights.x + cliff * weights.y
        + layer_color(picture2, params.layer2, at.xz) * weights.z + layer_color(picture3, params.layer3, at.xz) * weights.w;

    var result = base;
    result.color *= color * (1.0 + (patches * 0.3 + grain * 0.15) * dot(weights, vec4f(1.0, 2.0, 0.2, 0.6)));
    result.normal = normal;
    return result;
}
