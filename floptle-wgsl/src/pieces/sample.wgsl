struct Pair { first: vec2f, rest: array<f32, 2> }

override gain = 1.0;
const SIZE = 2;
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var output: texture_storage_2d<rgba8unorm, write>;
var<workgroup> common_to_all: u32;

fn early(x: f32, sum: ptr<function, f32>, picture: texture_2d<f32>) -> f32 {
    const one = 1;
    const list = array(one, one + SIZE);
    var pair = Pair(vec2f(x), array(x, one));
    let copy = pair;
    let same = copy;
    let part = &pair.rest;
    for (var i = 0; i < list[1]; i++) {
        var fresh: f32;
        let x = x * gain;
        if x > 1 { continue; } else if x < 0 { break; }
        switch i {
            case 0, one: { fresh += part[i]; break; }
            default: { return same.first.yx.x; }
        }
        *sum += late(fresh) + textureLoad(picture, vec2(i), 0).x;
    }
    for (var x = 0; x < 1; x++) {}
    loop {
        let step = frexp(x).fract;
        continuing { *sum -= step; break if *sum < 0; }
    }
    return one;
}

fn late(x: f32) -> f32 {
    let bits = bitcast<vec2u>(vec2f(-x));
    return select(x, f32(bits.y), any(bits > vec2u()));
}

@fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = dpdx(uv.x) + f32(textureDimensions(image, 0).x);
    let sampled = textureSampleGrad(image, nearest, uv, uv, uv, vec2(1));
    if early(sum, &sum, image) > 1 { discard; }
    return sampled * textureSampleBias(image, nearest, uv, sum);
}

@compute @workgroup_size(1) fn count() {
    let last = arrayLength(&counts) - workgroupUniformLoad(&common_to_all);
    let old = atomicCompareExchangeWeak(&counts[last], last, 1u).old_value;
    workgroupBarrier();
    textureStore(output, vec2(old), vec4f());
}
