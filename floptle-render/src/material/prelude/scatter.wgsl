// A scatter's items. `scene/scatter` writes their batches into the palettes.

// An item is gone this many times as far as it starts to shrink.
const SCATTER_FADE = 1.25;

// Takes the scattered object's own axes.
fn scattered_item(batch: u32, item: u32, axes: mat3x3f) -> Item {
    let low = palettes[batch * 2u];
    let offset = palettes[batch * 2u + 1u];
    let thinning = palettes[batch * 2u + 2u];
    let place = palettes[batch * 2u + 3u + item * 2u];
    let turn = palettes[batch * 2u + 4u + item * 2u];

    let cell = (vec3i(vec3f(low.w, offset.w, thinning.x)) << vec3u(16u)) | vec3i(low.xyz);
    let origin = vec3f(cell - view.cell) * CELL - view.offset + offset.xyz + axes * place.xyz;
    let distance = select(length(origin), 2.0 * length(view.up), view.orthographic != 0u);
    let range = min(thinning.y, inverseSqrt(thinning.z + thinning.w * (f32(item) + 0.5)));
    let scale = place.w * saturate((range - distance) * SCATTER_FADE / (range * (SCATTER_FADE - 1.0)));

    let w = sqrt(saturate(1.0 - dot(turn.xyz, turn.xyz)));
    let spin = mat3x3f(0.0, turn.z, -turn.y, -turn.z, 0.0, turn.x, turn.y, -turn.x, 0.0);
    let rotation = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0) + (spin * w + spin * spin) * 2.0;
    let tint = unpack4x8unorm(u32(turn.w)).rgb;
    return Item(origin, rotation * scale, tint * tint, scale > 0.0);
}
