// Meshes: instanced, skinned, morphed and shaded.

override DEFORMED = false;
override CUTOUT = false;
override LIT = true;
// The material has textures besides its base colour.
override MAPPED = false;
override BLENDED = false;

// The low bits of an instance index count instances, and the rest number the draw.
const INSTANCE_BITS = 12u;
const CELL = 64.0;

struct Object {
    x_axis: vec3f,
    palette: u32,
    y_axis: vec3f,
    z_axis: vec3f,
    tint: vec4f,
}

// Arrays, since a vector would be padded to four numbers.
struct Place {
    cell: array<i32, 3>,
    offset: array<f32, 3>,
}

struct Draw {
    instances: u32,
    matrix_row: u32,
    skinned: u32,
    base_vertex: u32,
    morphs: u32,
    morph_targets: u32,
    first_weight: u32,
    // The colour of an outline, or 0 in any other draw.
    outline: u32,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    // Negative if the material is opaque.
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    uv_rows: array<vec4f, 10>,
}

@group(0) @binding(1) var<storage> objects: array<Object>;
@group(0) @binding(2) var<storage> palettes: array<vec4f>;
@group(0) @binding(3) var<storage> draws: array<Draw>;
@group(0) @binding(4) var<storage> instances: array<u32>;
@group(0) @binding(5) var<storage> places: array<Place>;
// The camera's, or a shadow map's.
@group(1) @binding(0) var<uniform> clip_from_world: mat4x4f;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_map: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;
@group(2) @binding(3) var finish_map: texture_2d<f32>;
@group(2) @binding(4) var finish_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_map: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_map: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;
@group(3) @binding(0) var<storage> page: array<f32>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) joints: vec4u,
    @location(6) weights: vec4f,
}

struct Fragment {
    // Invariant, so that the prepass and the colour pass agree on depth.
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) opacity: f32,
}

fn palette_matrix(row: u32) -> mat3x4f {
    return mat3x4f(palettes[row], palettes[row + 1u], palettes[row + 2u]);
}

fn page_vector(at: u32) -> vec3f {
    return vec3f(page[at], page[at + 1u], page[at + 2u]);
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

@vertex
fn place(vertex: Vertex) -> Fragment {
    let draw = draws[vertex.instance >> INSTANCE_BITS];
    let slot = instances[draw.instances + (vertex.instance & ((1u << INSTANCE_BITS) - 1u))];
    let object = objects[slot];
    let row = object.palette + draw.matrix_row;
    var node = palette_matrix(row);
    var position = vertex.position;
    var normal = vertex.normal.xyz;
    if DEFORMED {
        let first = draw.morphs + (vertex.index - draw.base_vertex) * draw.morph_targets * 6u;
        for (var morph = 0u; morph < draw.morph_targets; morph++) {
            let at = draw.first_weight + morph;
            let weight = palettes[object.palette + at / 4u][at % 4u];
            if weight != 0.0 {
                position += page_vector(first + morph * 6u) * weight;
                normal += page_vector(first + morph * 6u + 3u) * weight;
            }
        }
        if draw.skinned != 0u {
            let rows = row + vertex.joints * 3u;
            let weights = vertex.weights / dot(vertex.weights, vec4f(1.0));
            node = palette_matrix(rows.x) * weights.x + palette_matrix(rows.y) * weights.y
                + palette_matrix(rows.z) * weights.z + palette_matrix(rows.w) * weights.w;
        }
    }

    let spot = places[slot];
    let origin = vec3f(vec3i(spot.cell[0], spot.cell[1], spot.cell[2]) - view.cell) * CELL - view.offset;
    let moved = vec3f(spot.offset[0], spot.offset[1], spot.offset[2]) + origin;
    let axes = mat3x3f(object.x_axis, object.y_axis, object.z_axis);
    let world = axes * (vec4f(position, 1.0) * node) + moved;

    // Normals go through the cofactors, which suit uneven scale and need no inverse.
    let basis = axes * transpose(mat3x3f(node[0].xyz, node[1].xyz, node[2].xyz));
    let cofactors = mat3x3f(
        cross(basis[1], basis[2]), cross(basis[2], basis[0]), cross(basis[0], basis[1]));
    let handedness = select(1.0, -1.0, dot(basis[0], cofactors[0]) < 0.0);

    var out: Fragment;
    out.clip = clip_from_world * vec4f(world, 1.0);
    out.position = world;
    out.normal = unit_or_zero(cofactors * normal) * handedness;
    out.tangent = vec4f(unit_or_zero(basis * vertex.tangent.xyz), vertex.tangent.w * handedness);
    out.uvs = vertex.uvs;
    out.color = vertex.color * vec4f(object.tint.rgb, 1.0);
    out.opacity = saturate(object.tint.a);
    if draw.outline != 0u {
        let outline = unpack4x8unorm(draw.outline);
        out.color = vec4f(outline.rgb, vertex.color.a);
        out.opacity = outline.a;
    }
    return out;
}

fn uv_of(map: u32, uvs: vec4f) -> vec2f {
    let first = material.uv_rows[map * 2u];
    let uv = vec3f(select(uvs.xy, uvs.zw, first.w != 0.0), 1.0);
    return vec2f(dot(first.xyz, uv), dot(material.uv_rows[map * 2u + 1u].xyz, uv));
}

fn base_color(in: Fragment) -> vec4f {
    return material.base_color * in.color * textureSample(base_map, base_sampler, uv_of(0u, in.uvs));
}

// Bends the normal of a front face by the normal texture.
fn bend(in: Fragment, normal: vec3f) -> vec3f {
    let uv = uv_of(2u, in.uvs);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;

    // A mesh without tangents gets them from how its coordinates run across the screen.
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let step_x = dpdx(in.position);
    let step_y = dpdy(in.position);
    let winding = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    let along_u = (step_x * uv_y.y - step_y * uv_x.y) * winding;
    let against_v = (step_x * uv_y.x - step_y * uv_x.x) * winding;

    let given = abs(in.tangent.w) > 0.5;
    let tangent = select(along_u, in.tangent.xyz, given);
    let right = unit_or_zero(tangent - normal * dot(normal, tangent));
    let side = cross(normal, right);
    let up = side * sign(select(dot(side, against_v), in.tangent.w, given));
    let lean = (right * bump.x + up * bump.y) * material.normal_scale;
    return normalize(lean + normal * max(bump.z, 1e-3));
}

fn light_surface(in: Fragment, color: vec3f, front: bool) -> vec3f {
    let side = select(-1.0, 1.0, front);
    let facet = unit_or_zero(cross(unit_or_zero(dpdy(in.position)), unit_or_zero(dpdx(in.position))));
    var normal = select(facet * side, unit_or_zero(in.normal), dot(in.normal, in.normal) > 1e-6);
    var surface = Surface(in.position, normal, color, material.metallic, material.roughness, 1.0);
    if MAPPED {
        let finish = textureSample(finish_map, finish_sampler, uv_of(1u, in.uvs));
        let open = textureSample(occlusion_map, occlusion_sampler, uv_of(3u, in.uvs)).r;
        surface.roughness *= finish.g;
        surface.metallic *= finish.b;
        surface.openness = mix(1.0, open, material.occlusion_strength);
        normal = bend(in, normal);
    }
    surface.normal = normal * side;
    surface.metallic = saturate(surface.metallic);
    surface.roughness = saturate(surface.roughness);
    return lit(surface);
}

@fragment
fn shade(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    var color = base.rgb;
    if LIT {
        color = light_surface(in, color, front);
    }
    var emissive = material.emissive;
    if MAPPED {
        emissive *= textureSample(emissive_map, emissive_sampler, uv_of(4u, in.uvs)).rgb;
    }
    color = min(color + emissive, vec3f(60000.0));
    // Last, as derivatives after a discard are undefined on some drivers.
    if CUTOUT && base.a < material.cutoff {
        discard;
    }
    var alpha = 1.0;
    if BLENDED {
        alpha = in.opacity * select(saturate(base.a), 1.0, CUTOUT || material.cutoff < 0.0);
    }
    return vec4f(fogged(color, in.position) * alpha, alpha);
}

@fragment
fn cut_out(in: Fragment) {
    if base_color(in).a < material.cutoff {
        discard;
    }
}

@fragment
fn mark(in: Fragment) -> @location(0) vec4f {
    if base_color(in).a < material.cutoff {
        discard;
    }
    return vec4f(in.color.rgb, 1.0) * in.opacity;
}
