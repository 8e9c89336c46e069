// A surface, and all the light that it sends to the eye.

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

// The light that a surface sends to the eye, before fog.
fn lit(surface: Surface) -> vec3f {
    let to_eye = toward_eye(surface.position);
    let total = indirect(surface, to_eye) + direct(surface, to_eye);
    // Half floats end a little above this.
    return min(total, vec3f(60000.0));
}
