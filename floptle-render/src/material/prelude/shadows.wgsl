// Reads the shadow maps.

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
