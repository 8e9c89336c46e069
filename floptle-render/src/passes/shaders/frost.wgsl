// Makes a mipmap from the one above. It reaches past its own four texels, so that what moves behind
// rough glass does not flicker.

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4f {
    let reach = 0.75 / vec2f(textureDimensions(source));
    var sum = vec4f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        sum += source_at(pixel.uv + quad_corner(corner) * reach) * 0.25;
    }
    return sum;
}
