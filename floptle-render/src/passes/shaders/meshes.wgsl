// The ways in which the built-in passes draw a mesh.

@fragment
fn shade(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return shaded(in, front);
}

@fragment
fn cut_out(in: Fragment, @builtin(front_facing) front: bool) {
    if is_cut_out(surface_of(in, front)) {
        discard;
    }
}

// In the list of outlines, the tint is the outline's colour.
@fragment
fn mark(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if is_cut_out(surface_of(in, front)) {
        discard;
    }
    return vec4f(in.tint.rgb, 1.0) * in.tint.a;
}

struct Samples {
    @location(0) color: vec4f,
    @builtin(sample_mask) mask: u32,
}

// Alpha to coverage: a cutout's edge takes as many of the four samples as it covers of the pixel.
@fragment
fn shade_samples(in: Fragment, @builtin(front_facing) front: bool) -> Samples {
    let surface = surface_of(in, front);
    let inside = surface.alpha - surface.cutoff;
    let slope = fwidth(surface.alpha);
    let cover = select(f32(inside >= 0.0), saturate(inside / slope + 0.5), slope > 1e-4);
    let samples = Samples(vec4f(light_of(in, surface), 1.0), (1u << u32(cover * 4.0 + 0.5)) - 1u);
    // Some drivers let an empty mask through where triangles meet.
    if samples.mask == 0u {
        discard;
    }
    return samples;
}
