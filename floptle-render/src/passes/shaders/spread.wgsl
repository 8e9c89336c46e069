// Gives each of a pixel's samples its colour.

@fragment
fn spread(pixel: Pixel) -> @location(0) vec4f {
    return textureLoad(source, vec2i(pixel.position.xy), 0);
}
