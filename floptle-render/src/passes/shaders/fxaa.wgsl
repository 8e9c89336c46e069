// Finds each edge by its contrast, and blurs along it but not across it.

fn brightness(color: vec4f) -> f32 {
    return sqrt(dot(color.rgb, vec3f(0.3, 0.59, 0.11)));
}

fn either_side(uv: vec2f, offset: vec2f) -> vec4f {
    return (source_at(uv + offset) + source_at(uv - offset)) * 0.5;
}

@fragment
fn soften(pixel: Pixel) -> @location(0) vec4f {
    let texel = 1.0 / view.size;
    let own = source_at(pixel.uv);
    // The means of the four squares of pixels that share this one.
    let around = vec4f(
        brightness(source_at(pixel.uv + vec2f(-0.5, -0.5) * texel)),
        brightness(source_at(pixel.uv + vec2f(0.5, -0.5) * texel)),
        brightness(source_at(pixel.uv + vec2f(-0.5, 0.5) * texel)),
        brightness(source_at(pixel.uv + vec2f(0.5, 0.5) * texel)));
    let darkest = min(brightness(own), min(min(around.x, around.y), min(around.z, around.w)));
    let lightest = max(brightness(own), max(max(around.x, around.y), max(around.z, around.w)));
    let edge = vec2f(dot(around, vec4f(1.0, 1.0, -1.0, -1.0)), dot(around, vec4f(-1.0, 1.0, -1.0, 1.0)));
    if lightest - darkest < max(0.04, lightest * 0.12) || length(edge) < 1e-3 {
        return own;
    }

    // The nearer an edge is to level or upright, the longer its steps, and the further to look.
    let way = normalize(edge);
    let far = clamp(way / max(min(abs(way.x), abs(way.y)) * 4.0, 1e-3), vec2f(-2.5), vec2f(2.5));
    let short = either_side(pixel.uv, way * texel * 0.5);
    let long = (short + either_side(pixel.uv, far * texel * 1.5)) * 0.5;
    let strayed = brightness(long) < darkest || brightness(long) > lightest;
    return select(long, short, strayed);
}
