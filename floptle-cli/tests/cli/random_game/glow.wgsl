struct Params { glow: vec3f, amount: f32 }
var noise: data_texture;

fn surface(input: SurfaceInput, base: Surface) -> Surface {
    var result = base;
    result.emissive = params.glow * params.amount * textureSample(noise, repeat_sampler, input.uv).r;
    return result;
}
