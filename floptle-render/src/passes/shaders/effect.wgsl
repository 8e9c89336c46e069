// Calls a game's own `effect`.

@fragment
fn run_effect(pixel: Pixel) -> @location(0) vec4f {
    load_params();
    return apply_effect(pixel.uv);
}
