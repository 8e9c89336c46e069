// Calls a game's own `effect`.

@group(1) @binding(0) var<uniform> params: array<vec4f, 4>;

@fragment
fn run_effect(pixel: Pixel) -> @location(0) vec4f {
    return effect(pixel.uv);
}
