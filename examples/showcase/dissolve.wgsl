// dissolve.wgsl
struct Params { amount: f32, edge: vec3f, grain: f32 }
const DEFAULTS = Params(0.0, vec3f(4.0, 1.0, 0.1), 6.0);

fn surface(input: SurfaceInput, base: Surface) -> Surface {
    var result = base;
    let left = value_noise(input.local_position * params.grain) - mix(-0.06, 1.0, params.amount);
    result.alpha *= step(0.0, left);
    result.emissive += params.edge * step(left, 0.06);
    return result;
}
