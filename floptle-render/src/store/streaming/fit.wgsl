// Finds how best to store a block of 4×4 texels as one or two lines through colour space.
// bc.wgsl or astc.wgsl follows it, and gives `mode_of` and `packed`.

struct Slice {
    size: vec2u,
    source_level: u32,
    first_row: u32,
    pitch: u32,
    is_srgb: u32,
    level: u32,
    rows: u32,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<uniform> slice: Slice;
// Eight ranges of 256 entries, each a code and its value. Then a count of partitions, each a mask and a number.
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage, read_write> blocks: array<vec4u>;

const PARTITIONS = 2048u;
// A block's squared error below which no other mode is tried: 48 dB.
const GOOD_ENOUGH = 48.0;

const ONE_LINE = 0u;
const TWO_PLANES = 1u;
const TWO_SUBSETS = 2u;
const NO_MODE = 3u;

// For each line, its largest index and the range of its endpoints.
struct Mode {
    kind: u32,
    steps: vec2u,
    ranges: vec2u,
}

struct Line {
    low: vec4u,
    high: vec4u,
    // Four bits for each texel.
    indices: vec2u,
    // How much brighter the high end is.
    rise: f32,
    error: f32,
}

// `choice` is the channel that has its own plane, or the partition.
struct Fit {
    number: u32,
    choice: u32,
    first: Line,
    second: Line,
}

var<private> texels: array<vec4f, 16>;
var<private> is_opaque: bool;
var<private> block: vec4u;
var<private> written: u32;

// Appends the low bits of a value to the block.
fn put(value: u32, bits: u32) {
    let own = value & ((1u << bits) - 1u);
    let shift = written % 32u;
    let words = vec4u(0u, 1u, 2u, 3u) - written / 32u;
    block |= select(vec4u(), vec4u(own << shift), words == vec4u(0u));
    block |= select(vec4u(), vec4u((own >> 1u) >> (31u - shift)), words == vec4u(1u));
    written += bits;
}

fn index_of(indices: vec2u, texel: u32) -> u32 {
    return (select(indices.x, indices.y, texel > 7u) >> (texel % 8u * 4u)) & 15u;
}

fn has(mask: u32, texel: u32) -> bool {
    return ((mask >> texel) & 1u) == 1u;
}

fn reversed(line: Line, steps: u32, is_wanted: bool) -> Line {
    let indices = line.indices ^ vec2u(select(0u, steps * 0x11111111u, is_wanted));
    return Line(select(line.low, line.high, is_wanted), select(line.high, line.low, is_wanted), indices, 0.0, 0.0);
}

// A texture whose size was rounded up to whole blocks repeats a few rows and columns.
fn load(place: vec2u) -> bool {
    if place.x * 4u >= slice.size.x || place.y >= slice.rows {
        return false;
    }
    let own_size = textureDimensions(source, slice.source_level);
    is_opaque = true;
    for (var at = 0u; at < 16u; at++) {
        let texel = min(vec2u(place.x, place.y + slice.first_row) * 4u + vec2u(at % 4u, at / 4u), slice.size - 1u);
        var color = textureLoad(source, (texel * 2u + 1u) * own_size / (slice.size * 2u), slice.source_level);
        if slice.is_srgb == 1u {
            let curved = 1.055 * pow(max(color.rgb, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
            color = vec4f(select(curved, color.rgb * 12.92, color.rgb < vec3f(0.0031308)), color.a);
        }
        texels[at] = round(color * 255.0);
        is_opaque = is_opaque && color.a > 0.998;
    }
    return true;
}

struct Spread {
    mean: vec4f,
    covariance: mat4x4f,
}

fn spread_of(members: u32, channels: vec4f) -> Spread {
    var mean = vec4f();
    for (var at = 0u; at < 16u; at++) {
        mean += texels[at] * f32(has(members, at));
    }
    mean *= channels / f32(countOneBits(members));
    var covariance = mat4x4f();
    for (var at = 0u; at < 16u; at++) {
        let off = (texels[at] * channels - mean) * f32(has(members, at));
        covariance += mat4x4f(off * off.x, off * off.y, off * off.z, off * off.w);
    }
    return Spread(mean, covariance);
}

// The direction of most variance, and zero if there is none.
fn main_axis(c: mat4x4f) -> vec4f {
    let of_two = select(c[0], c[1], c[1].y > c[0].x);
    var axis = select(of_two, select(c[2], c[3], c[3].w > c[2].z), max(c[2].z, c[3].w) > max(c[0].x, c[1].y));
    axis = c * (c * (axis * inverseSqrt(dot(axis, axis) + 1e-6)));
    return axis * inverseSqrt(dot(axis, axis) + 1e-12);
}

fn quantized(color: vec4f, range: u32) -> vec4u {
    let at = vec4u(clamp(color + 0.5, vec4f(0.0), vec4f(255.0))) + range * 256u;
    return vec4u(tables[at.x], tables[at.y], tables[at.z], tables[at.w]);
}

// The best line through some channels of some texels: along their main axis, and then by least squares.
fn line_through(members: u32, channels: vec4f, steps: f32, range: u32) -> Line {
    let spread = spread_of(members, channels);
    let axis = main_axis(spread.covariance);
    var reach = vec2f();
    for (var at = 0u; at < 16u; at++) {
        let along = dot(texels[at] - spread.mean, axis) * f32(has(members, at));
        reach = vec2f(min(reach.x, along), max(reach.y, along));
    }
    var low = spread.mean + axis * reach.x;
    var high = spread.mean + axis * reach.y;
    var best = Line(vec4u(), vec4u(), vec2u(), 0.0, 1e30);
    for (var attempt = 0u; attempt < 2u; attempt++) {
        let low_code = quantized(low, range);
        let high_code = quantized(high, range);
        let start = vec4f(low_code >> vec4u(8u)) * channels;
        let span = vec4f(high_code >> vec4u(8u)) * channels - start;
        let toward = span * (steps / max(dot(span, span), 1.0));
        var line = Line(low_code & vec4u(255u), high_code & vec4u(255u), vec2u(), span.r + span.g + span.b, 0.0);
        var sums = vec3f();
        var moment = vec4f();
        for (var at = 0u; at < 16u; at++) {
            let share = f32(has(members, at));
            let texel = texels[at] * channels;
            let index = clamp(round(dot(texel - start, toward)), 0.0, steps) * share;
            let weight = round(index * 64.0 / steps) / 64.0;
            let miss = round(start + span * weight) - texel;
            line.error += dot(miss, miss) * share;
            line.indices |= select(vec2u(1u, 0u), vec2u(0u, 1u), at > 7u) * (u32(index) << (at % 8u * 4u));
            sums += vec3f(share, weight, weight * weight);
            moment += (texel - spread.mean) * weight;
        }
        if line.error < best.error {
            best = line;
        }
        let slope = moment / max(sums.z - sums.y * sums.y / sums.x, 1e-3);
        low = spread.mean - slope * (sums.y / sums.x);
        high = low + slope;
    }
    return best;
}

// The partition nearest to parting the texels across `axis`.
fn partition_across(axis: vec4f, mean: vec4f) -> u32 {
    var wanted = 0u;
    for (var at = 0u; at < 16u; at++) {
        wanted |= u32(dot(texels[at] - mean, axis) > 0.0) << at;
    }
    var best = 0xffffffffu;
    for (var at = 1u; at <= tables[PARTITIONS]; at++) {
        let apart = countOneBits((tables[PARTITIONS + at] ^ wanted) & 0xffffu);
        best = min(best, (min(apart, 16u - apart) << 16u) | at);
    }
    return tables[PARTITIONS + (best & 0xffffu)];
}

fn one_channel(channel: u32) -> vec4f {
    return vec4f(vec4u(0u, 1u, 2u, 3u) == vec4u(channel));
}

fn without(c: mat4x4f, part: vec4f, length: f32) -> mat4x4f {
    return c - mat4x4f(part * part.x, part * part.y, part * part.z, part * part.w) * length;
}

// The channel without which the rest lie closest to a line.
fn stray_channel(c: mat4x4f) -> u32 {
    var best = 3u;
    var least = 1e30;
    for (var channel = 0u; channel < 3u && is_opaque; channel++) {
        let kept = 1.0 - one_channel(channel);
        let rest = mat4x4f(c[0] * kept * kept.x, c[1] * kept * kept.y, c[2] * kept * kept.z, vec4f());
        let axis = main_axis(rest);
        let error = rest[0].x + rest[1].y + rest[2].z - dot(axis, rest * axis);
        if error < least {
            least = error;
            best = channel;
        }
    }
    return best;
}

@compute @workgroup_size(8, 8)
fn four_channels(@builtin(global_invocation_id) place: vec3u) {
    if !load(place.xy) {
        return;
    }
    let channels = vec4f(1.0, 1.0, 1.0, f32(!is_opaque));
    let spread = spread_of(0xffffu, channels);
    let stray = stray_channel(spread.covariance);
    var axis = main_axis(spread.covariance);
    // Black must stay so, since an emissive map may be multiplied by a thousand.
    let is_dark = min(spread.mean.r, min(spread.mean.g, spread.mean.b)) < 1.0;
    let enough = select(GOOD_ENOUGH, 1.0, is_dark);
    var best: Fit;
    var least = 1e30;
    var choice = 0u;
    for (var number = 0u; least >= enough; number++) {
        let mode = mode_of(number);
        if mode.kind == NO_MODE {
            break;
        }
        // Two modes in a row share a partition: first across the main axis, and then across the next.
        if mode.kind != TWO_SUBSETS {
            choice = stray;
        } else if number % 2u == 0u {
            choice = partition_across(axis, spread.mean);
            axis = main_axis(without(spread.covariance, axis, dot(axis, spread.covariance * axis)));
        }
        var fit = Fit(number, choice, Line(), Line());
        for (var line = 0u; line <= min(mode.kind, 1u); line++) {
            let is_second = line == 1u;
            let members = select(0xffffu, select(~choice, choice, is_second) & 0xffffu, mode.kind == TWO_SUBSETS);
            let plane = select(channels - one_channel(stray), one_channel(stray), is_second);
            let found = line_through(
                members,
                select(channels, plane, mode.kind == TWO_PLANES),
                f32(select(mode.steps.x, mode.steps.y, is_second)),
                select(mode.ranges.x, mode.ranges.y, is_second),
            );
            if is_second {
                fit.second = found;
            } else {
                fit.first = found;
            }
        }
        if fit.first.error + fit.second.error < least {
            least = fit.first.error + fit.second.error;
            best = fit;
        }
    }
    blocks[place.y * slice.pitch + place.x] = packed(best);
}
