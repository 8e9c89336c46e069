// Particles, as squares that face the camera.

struct Particle {
    position: vec3f,
    size: f32,
    color: vec4f,
    angle: f32,
}

struct Emitter {
    additive: u32,
    has_picture: u32,
}

@group(1) @binding(0) var<uniform> emitter: Emitter;
@group(1) @binding(1) var<storage> particles: array<Particle>;

struct Puff {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    // Its distance, its size, and how much fog hides it.
    @location(2) @interpolate(flat) setting: vec3f,
}

@vertex
fn face_camera(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> Puff {
    let own = particles[item];
    let corner = quad_corner(index);
    // Beyond half a turn each way, `sin` and `cos` promise no accuracy.
    let angle = own.angle - round(own.angle / radians(360.0)) * radians(360.0);
    let turned = (corner * cos(angle) + vec2f(-corner.y, corner.x) * sin(angle)) * own.size * 0.5;
    let point = own.position + normalize(view.right) * turned.x + normalize(view.up) * turned.y;
    let setting = vec3f(dot(own.position, view.forward), own.size, fog_at(own.position));
    return Puff(view.clip_from_world * vec4f(point, 1.0), corner, own.color, setting);
}

@fragment
fn puff(in: Puff) -> @location(0) vec4f {
    let picture = textureSample(source, smooth_sampler, in.corner * vec2f(0.5, -0.5) + 0.5);
    let core = saturate(1.0 - dot(in.corner, in.corner));
    let premultiplied = select(vec4f(core * core), picture, emitter.has_picture != 0u);

    // Fading just in front of a surface hides the line where the square would cut into it.
    let clearance = distance_of(depth_at(in.position.xy / view.size)) - in.setting.x;
    let opacity = saturate(in.color.a) * saturate(clearance / max(in.setting.y * 0.25, 1e-6));
    let color = vec4f(in.color.rgb, 1.0) * opacity * premultiplied;
    if emitter.additive != 0u {
        return vec4f(color.rgb * (1.0 - in.setting.z), 0.0);
    }
    return vec4f(mix(color.rgb, view.fog_color * color.a, in.setting.z), color.a);
}
