// glTF's metallic-roughness shading under the view's lights.

// What light falls on.
struct Surface {
    position: vec3f,
    normal: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    // How much ambient light reaches it, from 0 to 1.
    occlusion: f32,
    emissive: vec3f,
    alpha: f32,
    // It has a hole where `alpha` is below this.
    cutoff: f32,
}

// A light, as it reaches a surface.
struct LightInput {
    to_light: vec3f,
    to_eye: vec3f,
    // Its colour times its intensity.
    color: vec3f,
    // What is left of it after distance and a spot's cone.
    attenuation: f32,
    // 0 in its shadow, and 1 out of it.
    shadow: f32,
}

fn new_surface(position: vec3f, normal: vec3f, color: vec3f, metallic: f32, roughness: f32, occlusion: f32) -> Surface {
    var surface: Surface;
    surface.position = position;
    surface.normal = normal;
    surface.color = color;
    surface.metallic = metallic;
    surface.roughness = roughness;
    surface.occlusion = occlusion;
    surface.alpha = 1.0;
    return surface;
}

// How much of the sun reaches a point, from 0 to 1.
fn sunlight_at(position: vec3f, normal: vec3f) -> f32 {
    let along = dot(position, view.forward);
    let ends = view.cascade_ends;
    if view.shadows == 0u || along >= ends.z {
        return 1.0;
    }
    let cascade = u32(along > ends.x) + u32(along > ends.y);

    // Stepping off the surface keeps it from shading itself. A depth bias would do that too, but
    // each GPU scales one differently.
    let facing = dot(normal, view.to_sun);
    let slant = sqrt(saturate(1.0 - facing * facing));
    let lift = (normal * (0.3 + 1.9 * slant) + view.to_sun * 0.7) * view.cascade_texels[cascade];
    let clip = view.shadow_from_world[cascade] * vec4f(position + lift, 1.0);
    let tile = view.shadow_tiles[cascade];
    let uv = tile.xy + (clip.xy * vec2f(0.5, -0.5) + 0.5) * tile.zw;

    let half_texel = 0.5 / vec2f(textureDimensions(shadow_maps));
    let across = vec2f(half_texel.x, -half_texel.y);
    let reached = textureSampleCompareLevel(shadow_maps, shadow_comparer, uv + half_texel, clip.z)
        + textureSampleCompareLevel(shadow_maps, shadow_comparer, uv - half_texel, clip.z)
        + textureSampleCompareLevel(shadow_maps, shadow_comparer, uv + across, clip.z)
        + textureSampleCompareLevel(shadow_maps, shadow_comparer, uv - across, clip.z);
    return mix(1.0, reached * 0.25, saturate((1.0 - along / ends.z) * 8.0));
}

// What a surface sends to the eye of a light of brightness 1: Lambert's diffuse term and a GGX
// highlight, both times π, so that a white surface facing the light gives 1.
fn reflected(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = (to_eye + to_light) / max(length(to_eye + to_light), 1e-4);
    let n_l = saturate(dot(surface.normal, to_light));
    let n_v = max(dot(surface.normal, to_eye), 1e-3);
    let n_h = saturate(dot(surface.normal, halfway));

    let alpha = max(surface.roughness * surface.roughness, 0.004);
    let peak = alpha / (1.0 - n_h * n_h + n_h * n_h * alpha * alpha);
    let visibility = 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
    let edge = 1.0 - saturate(dot(to_eye, halfway));
    let head_on = mix(vec3f(0.04), surface.color, surface.metallic);
    let fresnel = mix(head_on, vec3f(1.0), edge * edge * edge * edge * edge);

    // GGX counts one bounce, and so leaves rough metal dull. This gives back about what it loses.
    let rebounds = 1.0 + head_on * (alpha / (1.7 - alpha));

    let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - fresnel);
    return (diffuse + fresnel * rebounds * (peak * peak * visibility)) * n_l;
}

fn standard_lighting(surface: Surface, light: LightInput) -> vec3f {
    return light.color * (light.attenuation * light.shadow) * reflected(surface, light.to_eye, light.to_light);
}

// The ambient light from a direction. The smoother the surface, the sharper the horizon in it.
fn ambient_from(direction: vec3f, roughness: f32) -> vec3f {
    let height = saturate(direction.y * 0.5 / max(roughness, 0.05) + 0.5);
    return mix(view.ambient_below.rgb, view.ambient_above.rgb, height);
}

fn ambient(surface: Surface, to_eye: vec3f) -> vec3f {
    let edge = 1.0 - saturate(dot(surface.normal, to_eye));
    let gloss = 1.0 - surface.roughness;
    let head_on = mix(vec3f(0.04), surface.color, surface.metallic);
    let mirror = mix(head_on, max(head_on, vec3f(gloss)), edge * edge * edge * edge * edge);
    let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - mirror);
    let bounce = reflect(-to_eye, surface.normal);
    return diffuse * ambient_from(surface.normal, 1.0)
        + mirror * ambient_from(bounce, surface.roughness);
}

// The light that a surface sends to the eye, before fog.
fn lit(surface: Surface) -> vec3f {
    let to_eye = toward_eye(surface.position);
    var total = ambient(surface, to_eye) * surface.occlusion + surface.emissive;
    // A shader's own lighting may reach round to the far side.
    if view.sun_color.a > 0.0 && (HAS_SHADER || dot(surface.normal, view.to_sun) > 0.0) {
        let shadow = sunlight_at(surface.position, surface.normal);
        total += apply_lighting(surface, LightInput(view.to_sun, to_eye, view.sun_color.rgb, 1.0, shadow));
    }
    for (var index = 0u; index < view.light_count; index++) {
        let light = view.lights[index];
        var to_light = -light.direction;
        var strength = 1.0;
        if light.falloff >= 0.0 {
            let offset = light.position - surface.position;
            let squared = max(dot(offset, offset), 1e-4);
            let reach = squared * light.falloff;
            let window = saturate(1.0 - reach * reach);
            to_light = offset * inverseSqrt(squared);
            let cone = saturate(light.cone_offset - dot(light.direction, to_light) * light.cone_scale);
            strength = window * window * cone * cone / squared;
        }
        if strength > 0.0 {
            total += apply_lighting(surface, LightInput(to_light, to_eye, light.color, strength, 1.0));
        }
    }
    // Half floats end a little above this.
    return min(total, vec3f(60000.0));
}
