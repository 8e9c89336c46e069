// glTF's metallic-roughness model.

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

fn ambient(surface: Surface, to_eye: vec3f) -> vec3f {
    let edge = 1.0 - saturate(dot(surface.normal, to_eye));
    let gloss = 1.0 - surface.roughness;
    let head_on = mix(vec3f(0.04), surface.color, surface.metallic);
    let mirror = mix(head_on, max(head_on, vec3f(gloss)), edge * edge * edge * edge * edge);
    let diffuse = surface.color * (1.0 - surface.metallic) * (1.0 - mirror);
    let bounce = reflect(-to_eye, surface.normal);
    return diffuse * irradiance_at(surface.position, surface.normal)
        + mirror * radiance_at(surface.position, bounce, surface.roughness);
}
