struct Params { tint: vec3f }

fn effect(uv: vec2f) -> vec4f {
    return source_at(uv) * vec4f(params.tint, 1.0);
}
