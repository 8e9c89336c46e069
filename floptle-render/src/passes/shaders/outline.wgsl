// Colours the pixels near a marked object, but not the object itself.

@group(1) @binding(0) var<uniform> width: f32;

@fragment
fn surround(pixel: Pixel) -> @location(0) vec4f {
    let here = vec2i(pixel.position.xy);
    if textureLoad(source, here, 0).a > 0.0 {
        return vec4f(0.0);
    }
    let reach = i32(ceil(width));
    let last = vec2i(view.size) - 1;
    var ink = vec4f(0.0);
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let mark = textureLoad(source, clamp(here + vec2i(x, y), vec2i(0), last), 0);
            let faded = mark * saturate(width + 1.0 - length(vec2f(vec2i(x, y))));
            ink = select(ink, faded, faded.a > ink.a);
        }
    }
    return ink;
}
