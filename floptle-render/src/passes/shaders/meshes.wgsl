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
