// Reads the shadow maps. Every bias is measured in texels, so none depends on the scene's scale.

// The normal of the mesh that is being shaded, before any normal map. It is zero for anything else.
var<private> mesh_normal: vec3f;

// A shadow map holds the mesh, and knows nothing of the bumps that are painted on it.
fn shadow_normal(surface: Surface) -> vec3f {
    return select(surface.normal, mesh_normal, dot(mesh_normal, mesh_normal) > 0.0);
}

// A step off a surface, in texels, that keeps it from shading itself. A depth bias would do that
// too, but each GPU scales one differently. It also slides away from the light, so that no bright
// seam is left at the foot of a wall.
fn shadow_lift(normal: vec3f, to_light: vec3f) -> vec3f {
    let facing = dot(normal, to_light);
    let across = to_light - normal * facing;
    return normal * (0.5 + 1.2 * length(across)) - across * 0.5;
}

fn shadow_tap(point: vec3f, slope: vec2f, x: f32, y: f32) -> f32 {
    let uv = (point.xy + vec2f(x, y)) / vec2f(textureDimensions(shadow_maps));
    let depth = max(point.z, 0.0) + max(dot(slope, vec2f(x, y)), 0.0);
    return textureSampleCompareLevel(shadow_maps, shadow_comparer, uv, depth);
}

// How much light reaches a texel and a depth, through a tent filter five texels wide. The taps follow
// the surface, whose depth changes by `slope` in a texel, so a wide filter needs no wider bias.
// A step of one texel towards the light adds `rise`.
fn filtered_shadow(point: vec3f, slope: vec2f, rise: f32) -> f32 {
    let part = fract(point.xy + 0.5);
    let before = 4.0 - 3.0 * part;
    let after = 1.0 + 3.0 * part;
    let low = (3.0 - 2.0 * part) / before - 2.0 - part;
    let middle = (3.0 + part) / 7.0 - part;
    let high = part / after + 2.0 - part;
    let center = shadow_tap(point, slope, middle.x, middle.y);
    let corners = vec4f(
        shadow_tap(point, slope, low.x, low.y), shadow_tap(point, slope, high.x, low.y),
        shadow_tap(point, slope, low.x, high.y), shadow_tap(point, slope, high.x, high.y));
    // Most points are nowhere near an edge.
    if all(corners == vec4f(center)) {
        return center;
    }
    let sides = vec4f(
        shadow_tap(point, slope, low.x, middle.y), shadow_tap(point, slope, middle.x, low.y),
        shadow_tap(point, slope, high.x, middle.y), shadow_tap(point, slope, middle.x, high.y));
    let weights = vec4f(before, after);
    let soft = (center * 49.0 + dot(sides, weights) * 7.0 + dot(corners, weights.xzxz * weights.yyww)) / 144.0;
    // Just behind a caster the filter reaches round it, and light would leak under a wall.
    let raised = point + vec3f(0.0, 0.0, 3.0 * (rise + abs(slope.x) + abs(slope.y)));
    return soft * saturate(1.0 + center - shadow_tap(raised, slope, middle.x, middle.y));
}

fn cascade_at(cascade: u32, position: vec3f, normal: vec3f) -> f32 {
    let matrix = view.shadow_from_world[cascade];
    let texel = view.cascade_texels[cascade];
    let clip = matrix * vec4f(position + shadow_lift(normal, view.to_sun) * texel, 1.0);
    if any(abs(clip.xy) > vec2f(1.0)) {
        return 1.0;
    }
    let tile = view.shadow_tiles[cascade] * vec2f(textureDimensions(shadow_maps)).xyxy;
    let at = tile.xy + (clip.xy * vec2f(0.5, -0.5) + 0.5) * tile.zw;
    let tilt = (matrix * vec4f(normal * texel, 0.0)).xy * vec2f(-0.5, 0.5) * tile.zw;
    let rise = (matrix * vec4f(view.to_sun * texel, 0.0)).z;
    return filtered_shadow(vec3f(at, clip.z), tilt * rise / max(dot(normal, view.to_sun), 0.1), rise);
}

// How much of the sun reaches a point, from 0 to 1.
fn sunlight_at(position: vec3f, normal: vec3f) -> f32 {
    if view.shadows == 0u {
        return 1.0;
    }
    let ends = view.cascade_ends;
    let along = dot(position, view.forward);
    if along >= ends.z {
        return 1.0;
    }
    var cascade = u32(along > ends.x) + u32(along > ends.y);
    var reached = 0.0;
    var left = 1.0;
    // Each cascade fades into the next over its last eighth, and the last into no shadow. The test
    // comes last, since a software GPU runs a loop's body even when it fails.
    loop {
        let end = view.cascade_ends[cascade];
        let share = left * saturate((end - along) / (end - ends.w) * 8.0);
        reached += share * cascade_at(cascade, position, normal);
        left -= share;
        continuing {
            cascade++;
            break if cascade == 3u || left <= 0.0;
        }
    }
    return reached + left;
}
