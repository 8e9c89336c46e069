// Reads part of `source` without letting its neighbours on a sprite sheet bleed in.

fn region_at(uv: vec2f, region: vec4f, crisp: bool) -> vec4f {
    let size = vec2f(textureDimensions(source));
    let low = min(region.xy, region.zw) + 0.5 / size;
    let inside = clamp(uv, low, max(low, max(region.xy, region.zw) - 0.5 / size));
    let smoothed = textureSampleGrad(source, smooth_sampler, inside, dpdx(uv), dpdy(uv));
    let nearest = textureLoad(source, vec2i(clamp(inside * size, vec2f(0.0), size - 1.0)), 0);
    return select(smoothed, nearest, crisp);
}
