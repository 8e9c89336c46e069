// A ring of light that runs out from the middle of the world over whatever is there.

struct Ping {
    // From the camera, like every position that a shader sees.
    center: vec3f,
    radius: f32,
}

@group(1) @binding(0) var<uniform> ping: Ping;

@fragment
fn sonar(pixel: Pixel) -> @location(0) vec4f {
    let point = point_at(pixel.uv, distance_of(depth_at(pixel.uv)));
    let ring = saturate(1.0 - abs(distance(point, ping.center) - ping.radius) * 3.0);
    // With no alpha, the light is added to what is there.
    return vec4f(0.1, 1.5, 3.0, 0.0) * ring * ring;
}
