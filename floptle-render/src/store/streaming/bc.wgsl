
// BC7, and BC5 for normals.

// BC7's modes 6, 5, 4 both ways round, and then 1 and 3 twice. Alpha always has a plane of its own.
fn bc7_mode(number: u32) -> u32 {
    return (select(0x445u, 0x31314456u, is_opaque) >> (number * 4u)) & 15u;
}

fn mode_of(number: u32) -> Mode {
    switch select(bc7_mode(number), 0u, number > 7u) {
        case 6u: { return Mode(ONE_LINE, vec2u(15u), vec2u(4u)); }
        case 5u: { return Mode(TWO_PLANES, vec2u(3u), vec2u(1u, 0u)); }
        case 4u: { return Mode(TWO_PLANES, select(vec2u(3u, 7u), vec2u(7u, 3u), number % 2u == 1u), vec2u(3u, 2u)); }
        case 1u: { return Mode(TWO_SUBSETS, vec2u(7u), vec2u(5u)); }
        case 3u: { return Mode(TWO_SUBSETS, vec2u(3u), vec2u(4u)); }
        default: { return Mode(NO_MODE, vec2u(), vec2u()); }
    }
}

// An anchor's index has no top bit.
fn anchored(line: Line, steps: u32, anchor: u32) -> Line {
    return reversed(line, steps, index_of(line.indices, anchor) > steps / 2u);
}

fn put_indices(first: vec2u, second: vec2u, mask: u32, steps: u32, anchor: u32) {
    for (var at = 0u; at < 16u; at++) {
        put(index_of(select(first, second, has(mask, at)), at), countOneBits(steps) - u32(at == 0u || at == anchor));
    }
}

fn packed(fit: Fit) -> vec4u {
    let number = bc7_mode(fit.number);
    let mode = mode_of(fit.number);
    let is_parted = mode.kind == TWO_SUBSETS;
    let has_planes = mode.kind == TWO_PLANES;
    let anchor = select(0u, fit.choice >> 26u, is_parted);
    let first = anchored(fit.first, mode.steps.x, 0u);
    let second = anchored(fit.second, mode.steps.y, anchor);
    let is_swapped = mode.steps.x > mode.steps.y;
    put(1u << number, number + 1u);
    put(fit.choice >> 16u, select(0u, 6u, is_parted));
    put(fit.choice + 1u, select(0u, 2u, has_planes));
    put(u32(is_swapped), u32(number == 4u));
    let bits = select(select(7u, 6u, number == 1u), 5u, number == 4u);
    for (var channel = 0u; channel < 3u; channel++) {
        // Alpha, which is then solid, takes the place of a colour that has its own plane.
        let solid = select(0u, 255u, has_planes && channel == fit.choice);
        put(first.low[channel] | solid, bits);
        put(first.high[channel] | solid, bits);
        put(second.low[channel] | (second.high[channel] << bits), select(0u, bits * 2u, is_parted));
    }
    if has_planes {
        put(second.low[fit.choice] | (second.high[fit.choice] << (bits + 1u)), bits * 2u + 2u);
    } else {
        // Mode 6's alpha, and the P-bits.
        put(0xffffu, select(number + 1u, 16u, number == 6u));
    }
    for (var plane = 0u; plane <= u32(has_planes); plane++) {
        let is_second = (plane == 1u) != is_swapped;
        let steps = select(mode.steps.x, mode.steps.y, is_second);
        put_indices(select(first.indices, second.indices, is_second), second.indices, select(0u, fit.choice, is_parted), steps, anchor);
    }
    return block;
}

@compute @workgroup_size(8, 8)
fn two_channels(@builtin(global_invocation_id) place: vec3u) {
    if !load(place.xy) {
        return;
    }
    for (var channel = 0u; channel < 2u; channel++) {
        let found = line_through(0xffffu, one_channel(channel), 7.0, 0u);
        let line = reversed(found, 7u, found.rise < 0.0);
        put(line.high[channel] | (line.low[channel] << 8u), 16u);
        for (var at = 0u; at < 16u; at++) {
            put(0x02345671u >> (index_of(line.indices, at) * 4u), 3u);
        }
    }
    blocks[place.y * slice.pitch + place.x] = block;
}
