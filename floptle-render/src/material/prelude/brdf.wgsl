// The terms of glTF's metallic-roughness model.

// What a surface that is no metal reflects of the light that falls straight on it.
const DIELECTRIC = 0.04;

fn standard_lighting(surface: Surface, light: LightInput) -> vec3f {
    return light.color * (light.attenuation * light.shadow) * reflected(surface, light.to_eye, light.to_light);
}

fn schlick(head_on: vec3f, grazing: f32, cosine: f32) -> vec3f {
    let edge = 1.0 - saturate(cosine);
    return mix(head_on, vec3f(grazing), edge * edge * edge * edge * edge);
}

fn ggx_alpha(roughness: f32) -> f32 {
    return max(roughness * roughness, 0.004);
}

// GGX's distribution and visibility, times π.
fn ggx(normal: vec3f, to_eye: vec3f, to_light: vec3f, halfway: vec3f, alpha: f32) -> f32 {
    let n_l = saturate(dot(normal, to_light));
    let n_v = max(dot(normal, to_eye), 1e-3);
    let n_h = saturate(dot(normal, halfway));
    let peak = alpha / (1.0 - n_h * n_h + n_h * n_h * alpha * alpha);
    return peak * peak * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
}

// GGX counts one bounce, and so leaves rough metal dull. This gives back about what it loses.
fn rebounds(head_on: vec3f, alpha: f32) -> vec3f {
    return 1.0 + head_on * (alpha / (1.7 - alpha));
}

// What GGX reflects of an even light, as the weights of the reflectance head on and at grazing.
// It is a least-squares fit to the integral, in place of the usual table.
fn split_sum(x: f32, roughness: f32) -> vec2f {
    let y = roughness * roughness;
    let fit = vec4f(0.0548, 0.8677, 1.0000, 1.0000)
            + x * (vec4f(2.4116, -2.0717, -0.0696, -0.8092) + x * vec4f(10.4677, 1.2243, 12.0726, 15.3208))
        + y * (vec4f(9.0422, -0.2968, 7.6267, 11.5685)
            + x * (vec4f(-19.6540, 1.8768, -6.7100, -33.8333) + x * vec4f(12.8735, -1.6819, -1.2370, 14.1070)))
        + y * y * (vec4f(-8.6694, 0.4594, -8.1708, 9.4965)
            + x * (vec4f(29.8947, -2.0928, 23.5361, 146.0247) + x * vec4f(-25.0565, 1.7561, 9.4611, -54.1053)));
    return saturate(fit.xy / fit.zw);
}

// The share of the light from all around that is reflected, after any number of bounces.
fn specular_albedo(head_on: vec3f, grazing: f32, n_v: f32, roughness: f32) -> vec3f {
    let weights = split_sum(n_v, roughness);
    let lost = 1.0 - weights.x - weights.y;
    let mean = mix(head_on, vec3f(grazing), 1.0 / 21.0);
    return (head_on * weights.x + grazing * weights.y) / (1.0 - mean * lost);
}

// The light from all around that a reflection gathers.
fn mirrored_light(surface: Surface, normal: vec3f, to_eye: vec3f, roughness: f32) -> vec3f {
    // A rough lobe leans toward the normal.
    let alpha = roughness * roughness;
    let lobe = mix(reflect(-to_eye, normal), normal, alpha * alpha);
    // Lagarde's specular occlusion: a narrow lobe that is seen head on gets out of a crevice.
    let opening = max(saturate(dot(normal, to_eye)) + surface.occlusion, 1e-4);
    let visible = saturate(pow(opening, exp2(-16.0 * roughness - 1.0)) - 1.0 + surface.occlusion);
    // A normal map can send a reflection into the surface, where there is less light to find.
    let horizon = saturate(1.0 + dot(lobe, mesh_normal));
    return radiance_at(surface.position, unit_or_zero(lobe), roughness) * (visible * horizon * horizon);
}
