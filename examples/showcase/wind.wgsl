// wind.wgsl
struct Params { wind: vec3f }
const DEFAULTS = Params(vec3f(0.3, 0.0, 0.1));

fn vertex(input: Vertex) -> Vertex {
    var result = input;
    let gust = value_noise(vec3f(input.origin.xz * 0.3 - params.wind.xz * input.time * 3.0, input.time * 0.5));
    let height = max(input.world_position.y - input.origin.y, 0.0);
    result.world_position += params.wind * (0.4 + gust) * height * height;
    return result;
}
