// Makes a mipmap from the one above.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

fn corner(index: u32) -> Pixel {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@vertex
fn whole_screen(@builtin(vertex_index) index: u32) -> Pixel {
    return corner(index);
}

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4f {
    return textureSampleLevel(larger, smooth_sampler, pixel.uv, 0.0);
}

struct ScaledPixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) scale: f32,
}

// The instance's number is what alpha is scaled by, in 1,024ths.
@vertex
fn scaled_screen(@builtin(vertex_index) index: u32, @builtin(instance_index) scale: u32) -> ScaledPixel {
    let pixel = corner(index);
    return ScaledPixel(pixel.position, pixel.uv, f32(scale) / 1024.0);
}

// Noise gives an even pattern, such as a fence, some texels that pass and some that do not.
@fragment
fn halve_cutout(pixel: ScaledPixel) -> @location(0) vec4f {
    let mean = textureSampleLevel(larger, smooth_sampler, pixel.uv, 0.0);
    let parts = vec2u(pixel.position.xy) * vec2u(0x8da6b343u, 0xd8163841u);
    let bits = parts.x ^ parts.y;
    let noise = f32(((bits ^ (bits >> 15u)) * 0x2c1b3c6du) >> 24u) / 255.0;
    return vec4f(mean.rgb, (mean.a + mean.a * (1.0 - mean.a) * (noise - 0.5)) * pixel.scale);
}
