// The sun and the other lights.

// What they add to a surface.
fn direct(surface: Surface, to_eye: vec3f) -> vec3f {
    var total = vec3f(0.0);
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
    return total;
}
