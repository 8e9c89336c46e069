// A material with no extensions. For one that has some, extensions.wgsl takes this file's place.

const HAS_EXTENSIONS = false;

fn apply_extensions(surface: Surface, normal: vec3f, tangent: vec4f, uvs: vec4f, side: f32, scale: f32) -> Surface {
    return surface;
}

// What a surface sends to the eye of a light of brightness 1: Lambert's diffuse term and a GGX
// highlight, both times π, so that a white surface facing the light gives 1.
fn reflected(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = unit_or_zero(to_eye + to_light);
    let alpha = ggx_alpha(surface.roughness);
    let head_on = mix(vec3f(DIELECTRIC), surface.color, surface.metallic);
    let fresnel = schlick(head_on, 1.0, dot(to_eye, halfway));
    let highlight = rebounds(head_on, alpha) * ggx(surface.normal, to_eye, to_light, halfway, alpha);
    return mix(surface.color * (1.0 - surface.metallic), highlight, fresnel) * saturate(dot(surface.normal, to_light));
}

// What it gives off, and what it sends to the eye of the light from all around.
fn indirect(surface: Surface, to_eye: vec3f) -> vec3f {
    let head_on = mix(vec3f(DIELECTRIC), surface.color, surface.metallic);
    let mirror = specular_albedo(head_on, 1.0, saturate(dot(surface.normal, to_eye)), surface.roughness);
    let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - mirror) * surface.occlusion;
    return diffuse * irradiance_at(surface.position, surface.normal)
        + mirror * mirrored_light(surface, surface.normal, to_eye, surface.roughness)
        + surface.emissive;
}

// A fogged colour, as it is to be blended.
fn with_coverage(color: vec3f, position: vec3f) -> vec4f {
    return vec4f(color, 1.0);
}
