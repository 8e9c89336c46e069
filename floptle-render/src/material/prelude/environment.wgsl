// The light that comes from all around.

// What a mirror of this roughness shows along a direction.
fn radiance_at(position: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    let height = saturate(direction.y * 0.5 / max(roughness, 0.05) + 0.5);
    return mix(view.ambient_below.rgb, view.ambient_above.rgb, height);
}

// What a white matte surface gives back.
fn irradiance_at(position: vec3f, normal: vec3f) -> vec3f {
    return radiance_at(position, normal, 1.0);
}
