// toon.wgsl
struct Params { bands: f32, rim: vec3f }
const DEFAULTS = Params(2.0, vec3f(0.0));

fn surface(input: SurfaceInput, base: Surface) -> Surface {
    var result = base;
    // Ambient light with no direction, so that the shade is flat too.
    result.occlusion = 0.0;
    result.emissive += base.color * irradiance_at(base.position, vec3f(0.0, 1.0, 0.0));
    result.emissive += params.rim * step(0.7, 1.0 - dot(input.normal, input.to_eye));
    return result;
}

fn lighting(surface: Surface, light: LightInput) -> vec3f {
    let facing = saturate(dot(surface.normal, light.to_light)) * step(0.5, light.shadow);
    return surface.color * light.color * ceil(facing * light.attenuation * params.bands - 0.05) / params.bands;
}
