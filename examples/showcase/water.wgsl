// water.wgsl
struct Params { deep: vec3f, clarity: f32, swell: f32 }
const DEFAULTS = Params(vec3f(0.01, 0.12, 0.2), 1.2, 0.05);
const REACH = 0.5;

fn height(at: vec2f, time: f32) -> f32 {
    return value_noise(vec3f(at * 1.3, time * 0.6)) + value_noise(vec3f(at * 3.7, time)) * 0.4 - 0.7;
}

fn vertex(input: Vertex) -> Vertex {
    var result = input;
    result.world_position.y += height(input.world_position.xz, input.time) * params.swell;
    return result;
}

fn surface(input: SurfaceInput, base: Surface) -> Surface {
    let at = input.world_position.xz;
    let here = height(at, input.time);
    let beside = vec2f(height(at + vec2f(0.02, 0.0), input.time), height(at + vec2f(0.0, 0.02), input.time));
    // Ripples that are smaller than a pixel would only sparkle.
    let slope = (beside - here) * saturate(1.0 - length(fwidth(at)) * 2.0);

    // Bend the view of the bed, unless that would pick up something in front of the water.
    let bent = input.screen_uv + slope * 0.4;
    let uv = select(input.screen_uv, bent, depth_behind(bent) > input.depth);
    let thickness = depth_behind(uv) - input.depth;
    let clear = exp(-thickness / params.clarity);
    let foam = 1.0 - smoothstep(0.05, 0.15, thickness + here * 0.1);

    var result = base;
    result.normal = vec3f(-slope.x * 4.0, 1.0, -slope.y * 4.0);
    result.color = mix(params.deep * (1.0 - clear), vec3f(1.0), foam);
    result.emissive = color_behind(uv) * clear * (1.0 - foam);
    result.roughness = mix(0.1, 0.9, foam);
    return result;
}
