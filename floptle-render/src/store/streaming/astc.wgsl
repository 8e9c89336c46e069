
// ASTC in blocks of 4×4, and ETC2's EAC for normals.

// The ranges are of 256, 192, 160, 48, 40 and 16 values. Each mode's is the largest that fits.
fn mode_of(number: u32) -> Mode {
    switch select(number + 8u, number + 1u, is_opaque) {
        case 1u: { return Mode(ONE_LINE, vec2u(7u), vec2u(0u)); }
        case 2u: { return Mode(ONE_LINE, vec2u(15u), vec2u(1u)); }
        case 3u, 5u: { return Mode(TWO_SUBSETS, vec2u(3u), vec2u(4u)); }
        case 4u, 6u: { return Mode(TWO_SUBSETS, vec2u(7u), vec2u(5u)); }
        case 7u: { return Mode(TWO_PLANES, vec2u(3u), vec2u(2u)); }
        case 8u: { return Mode(select(ONE_LINE, NO_MODE, is_opaque), vec2u(7u), vec2u(1u)); }
        case 9u: { return Mode(TWO_PLANES, vec2u(3u), vec2u(3u)); }
        default: { return Mode(NO_MODE, vec2u(), vec2u()); }
    }
}

var<private> codes: array<u32, 16>;

// As ASTC's integer sequence: each code's low bits, with the trits of five or the quints of three among them.
fn put_codes(count: u32, range: u32) {
    let bits = (0x434568u >> (range * 4u)) & 15u;
    let has_quints = range == 2u || range == 4u;
    let group = select(5u, 3u, has_quints);
    let shares = select(select(0u, 0x12122u, range == 1u || range == 3u), 0x223u, has_quints);
    var rest = 0u;
    for (var at = 0u; at < count; at++) {
        if at % group == 0u {
            var digits = 0u;
            for (var last = min(at + group, count); last > at; last--) {
                digits = digits * (8u - group) + (codes[last - 1u] >> bits);
            }
            rest = tables[select(6u, 7u, has_quints) * 256u + digits];
        }
        let share = (shares >> (at % group * 4u)) & 15u;
        put(codes[at], bits);
        put(rest, share);
        rest >>= share;
    }
}

fn packed(fit: Fit) -> vec4u {
    let mode = mode_of(fit.number);
    let steps = mode.steps.x;
    let is_parted = mode.kind == TWO_SUBSETS;
    let has_planes = mode.kind == TWO_PLANES;
    // Endpoints that fall in brightness would mean blue contraction. Two planes share theirs.
    let rises = select(vec2f(fit.first.rise, fit.second.rise), vec2f(fit.first.rise + fit.second.rise), has_planes);
    var first = reversed(fit.first, steps, rises.x < 0.0);
    let second = reversed(fit.second, steps, rises.y < 0.0);
    if has_planes {
        let is_stray = one_channel(fit.choice) > vec4f(0.0);
        first.low = select(first.low, second.low, is_stray);
        first.high = select(first.high, second.high, is_stray);
    }

    // The weights run from the top bit down.
    for (var at = 0u; at < 16u; at++) {
        put(index_of(select(first.indices, second.indices, is_parted && has(fit.choice, at)), at), countOneBits(steps));
        put(index_of(second.indices, at), select(0u, 2u, has_planes));
    }
    put(reverseBits(fit.choice) >> 30u, select(0u, 2u, has_planes));
    block = reverseBits(block.wzyx);
    written = 0u;

    let channels = select(4u, 3u, is_opaque);
    put(select(select(0x42u, 0x53u, steps == 7u), 0x242u, steps == 15u) | select(0u, 0x400u, has_planes), 11u);
    put(u32(is_parted), 2u);
    put((fit.choice >> 16u) & 0x3ffu, select(0u, 12u, is_parted));
    put(channels * 4u - 4u, 4u);
    for (var channel = 0u; channel < channels; channel++) {
        codes[channel * 2u] = first.low[channel];
        codes[channel * 2u + 1u] = first.high[channel];
        codes[(channels + channel) * 2u] = second.low[channel];
        codes[(channels + channel) * 2u + 1u] = second.high[channel];
    }
    put_codes(channels * select(2u, 4u, is_parted), mode.ranges.x);
    return block;
}

// Five of EAC's tables: its number, and the four steps upward. Each downward is one more.
var<private> eac_tables = array(0x0e852u, 0x5a862u, 0xb9641u, 0xe8753u, 0xf8642u);

fn eac(channel: u32) -> vec2u {
    var reach = vec2f(255.0, 0.0);
    for (var at = 0u; at < 16u; at++) {
        reach = vec2f(min(reach.x, texels[at][channel]), max(reach.y, texels[at][channel]));
    }
    // In eighths of its 11 bits.
    let scale = 2047.0 / 2040.0;
    var best = vec2u();
    var least = 1e30;
    for (var attempt = 0u; attempt < 10u; attempt++) {
        let table = eac_tables[attempt / 2u];
        let rises = vec4f((vec4u(table) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u));
        let multiplier = min(floor((reach.y - reach.x) * scale / (rises.w * 2.0 + 1.0)) + f32(attempt % 2u), 15.0);
        let unit = max(multiplier, 0.125);
        let base = clamp(round(((reach.x + reach.y) * scale + unit - 1.0) / 2.0), 0.0, 255.0);
        var bits = vec2u((u32(base) << 8u) | (u32(multiplier) << 4u) | (table >> 16u), 0u);
        var error = 0.0;
        for (var at = 0u; at < 16u; at++) {
            let off = (texels[at % 4u * 4u + at / 4u][channel] * scale - base - 0.5) / unit + 0.5;
            let misses = abs(rises + 0.5 - abs(off));
            let miss = min(min(misses.x, misses.y), min(misses.z, misses.w));
            let index = select(select(select(3u, 2u, miss == misses.z), 1u, miss == misses.y), 0u, miss == misses.x);
            bits = vec2u((bits.x << 3u) | index | select(0u, 4u, off > 0.0), (bits.y << 3u) | (bits.x >> 29u));
            error += miss * miss * unit * unit;
        }
        if error < least {
            least = error;
            best = bits;
        }
    }
    // Its bytes are big-endian.
    let turned = (best.yx << vec2u(16u)) | (best.yx >> vec2u(16u));
    return ((turned & vec2u(0xff00ffu)) << vec2u(8u)) | ((turned >> vec2u(8u)) & vec2u(0xff00ffu));
}

@compute @workgroup_size(8, 8)
fn two_channels(@builtin(global_invocation_id) place: vec3u) {
    if load(place.xy) {
        blocks[place.y * slice.pitch + place.x] = vec4u(eac(0u), eac(1u));
    }
}
