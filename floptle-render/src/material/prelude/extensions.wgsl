// glTF's material extensions, in place of plain.wgsl. For each kind of material the renderer adds
// the `HAS_` constants, the bindings, and a `_texel` function for each map.

const HAS_EXTENSIONS = true;

// A material's numbers.
struct Extensions {
    specular_color: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    // Of each colour, in a unit of length.
    absorption: vec3f,
    ior: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    thickness: f32,
    dispersion: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: vec2f,
    anisotropy_direction: vec2f,
    anisotropy: f32,
    uv_rows: array<vec4f, 26>,
}

// What they and its textures come to at a fragment.
struct Layers {
    // The reflectance of what is no metal.
    head_on: vec3f,
    grazing: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    transmission: f32,
    thickness: f32,
    iridescence: f32,
    film_thickness: f32,
    // The film's reflectance toward the eye, which `indirect` works out for every light.
    film: vec3f,
    anisotropy: f32,
    grain: vec3f,
    // The share of what is behind that is left to blending.
    clearness: f32,
}

var<private> layers: Layers;

fn extension_uv(map: u32, uvs: vec4f) -> vec2f {
    return transformed_uv(extensions.uv_rows[map * 2u], extensions.uv_rows[map * 2u + 1u], uvs);
}

fn extension_texel(picture: texture_2d<f32>, filtering: sampler, map: u32, uvs: vec4f) -> vec4f {
    return filtered(picture, filtering, extension_uv(map, uvs), extensions.uv_rows[map * 2u + 1u].w);
}

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// The reflectance head on of the boundary between two indices of refraction.
fn boundary(inner: vec3f, outer: f32) -> vec3f {
    let ratio = (inner - outer) / (inner + outer);
    return ratio * ratio;
}

// Reads the textures. `normal` is the front face's, before any map. It takes derivatives.
fn apply_extensions(surface: Surface, normal: vec3f, tangent: vec4f, uvs: vec4f, side: f32, scale: f32) -> Surface {
    var result = surface;
    if HAS_SPECULAR_GLOSSINESS {
        let texel = specular_glossiness_texel(uvs);
        layers.head_on = saturate(extensions.specular_color * texel.rgb);
        layers.grazing = 1.0;
        result.roughness = 1.0 - (1.0 - surface.roughness) * texel.a;
    } else {
        let tint = extensions.specular_color * specular_color_texel(uvs).rgb;
        layers.grazing = extensions.specular * specular_texel(uvs).a;
        layers.head_on = saturate(boundary(vec3f(extensions.ior), 1.0) * tint) * layers.grazing;
    }
    layers.clearcoat = extensions.clearcoat * clearcoat_texel(uvs).r;
    layers.clearcoat_roughness = antialiased(extensions.clearcoat_roughness * clearcoat_roughness_texel(uvs).g, normal);
    layers.clearcoat_normal = normal * side;
    if HAS_CLEARCOAT_NORMAL {
        let texel = clearcoat_normal_texel(uvs).xyz;
        let uv = clearcoat_normal_uv(uvs);
        layers.clearcoat_normal =
            mapped_normal(surface.position, normal, tangent, uv, texel, extensions.clearcoat_normal_scale) * side;
    }
    layers.sheen_color = extensions.sheen_color * sheen_color_texel(uvs).rgb;
    layers.sheen_roughness = max(extensions.sheen_roughness * sheen_roughness_texel(uvs).a, 0.07);
    layers.transmission = extensions.transmission * transmission_texel(uvs).r;
    layers.thickness = extensions.thickness * thickness_texel(uvs).g * scale;
    let range = extensions.iridescence_thickness;
    layers.film_thickness = mix(range.x, range.y, iridescence_thickness_texel(uvs).g);
    layers.iridescence = extensions.iridescence * iridescence_texel(uvs).r * f32(layers.film_thickness > 0.0);
    if HAS_ANISOTROPY {
        let texel = anisotropy_texel(uvs).rgb;
        let own = select(vec2f(1.0, 0.0), texel.rg * 2.0 - 1.0, HAS_ANISOTROPY_MAP);
        let turn = extensions.anisotropy_direction;
        let way = turn * own.x + vec2f(-turn.y, turn.x) * own.y;
        let flat = vec3f(way * 0.5 + 0.5, 0.5);
        layers.grain = mapped_normal(surface.position, normal, tangent, anisotropy_uv(uvs), flat, 1.0);
        layers.anisotropy = extensions.anisotropy * texel.b;
    }
    return result;
}

// The grain, and the direction across it, both in the surface.
fn grain_axes(normal: vec3f) -> mat2x3f {
    let across = unit_or_zero(cross(normal, layers.grain));
    return mat2x3f(cross(across, normal), across);
}

// As `ggx`, but rougher along the grain.
fn anisotropic_ggx(normal: vec3f, to_eye: vec3f, to_light: vec3f, halfway: vec3f, alpha: f32) -> f32 {
    let axes = grain_axes(normal);
    let alphas = vec2f(mix(alpha, 1.0, layers.anisotropy * layers.anisotropy), alpha);
    let n_l = saturate(dot(normal, to_light));
    let n_v = max(dot(normal, to_eye), 1e-3);
    let facet = vec3f((halfway * axes) / alphas, dot(normal, halfway));
    let spread = max(dot(facet, facet), 1.0);
    let masking = n_l * length(vec3f((to_eye * axes) * alphas, n_v))
        + n_v * length(vec3f((to_light * axes) * alphas, n_l));
    return 0.5 / (alphas.x * alphas.y * spread * spread * max(masking, 1e-5));
}

// Estevez and Kulla's distribution for cloth with Ashikhmin's visibility, times π.
fn sheen_lobe(n_l: f32, n_v: f32, n_h: f32) -> f32 {
    let power = 1.0 / (layers.sheen_roughness * layers.sheen_roughness);
    let distribution = (1.0 + 0.5 * power) * pow(max(1.0 - n_h * n_h, 1e-4), 0.5 * power);
    return distribution / max(4.0 * (n_l + n_v - n_l * n_v), 1.0);
}

// What that reflects of an even light. It is a least-squares fit to the integral.
fn sheen_albedo(x: f32) -> f32 {
    let y = layers.sheen_roughness;
    let fit = vec2f(0.9986, 1.0000) + x * (vec2f(-6.1393, -6.4500) + x * vec2f(7.7374, 70.2855))
        + y * (vec2f(0.2551, 0.2775) + x * (vec2f(27.5208, -23.7527) + x * vec2f(-62.0950, -66.6758)))
        + y * y * (vec2f(0.8327, 2.4920) + x * (vec2f(71.6265, 211.3574) + x * vec2f(-1.2540, 106.9950)));
    return saturate(fit.x / fit.y);
}

// The eye's response in linear RGB to two waves, one `lag` nanometres and `phase` behind the other.
// The constants are Belcour and Barla's Gaussian fit to the CIE's curves, as the extension gives them.
fn interference(lag: f32, phase: vec3f) -> vec3f {
    let angle = 6.2831853 * lag;
    let means = vec4f(1.681e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    let variances = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    let areas = vec4f(0.8466, 1.0002, 1.0011, 0.1538);
    let lobes = areas * cos(means * angle + phase.xyzx) * exp(-variances * angle * angle);
    let rgb_from_xyz = mat3x3f(3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0572);
    return rgb_from_xyz * vec3f(lobes.x + lobes.w, lobes.yz);
}

// The reflectance of the thin film, over a base that reflects `head_on`.
fn thin_film(head_on: vec3f, cosine: f32) -> vec3f {
    let ior = extensions.iridescence_ior;
    let inside = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (ior * ior)));
    let root = sqrt(clamp(head_on, vec3f(0.0), vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let top = schlick(boundary(vec3f(ior), 1.0), 1.0, cosine).x;
    let bottom = schlick(boundary(base_ior, ior), 1.0, inside);
    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    let lag = 2.0 * ior * layers.film_thickness * inside;
    let phase = select(vec3f(3.1415927), vec3f(0.0), base_ior < vec3f(ior));
    let first = (returned - (1.0 - top)) * sqrt(round_trip);
    let waves = first * (interference(lag, phase) + sqrt(round_trip) * interference(2.0 * lag, 2.0 * phase));
    return saturate(top + returned + 2.0 * waves);
}

// The share of the light that the varnish keeps from what is under it.
fn clearcoat_cover(to_eye: vec3f) -> f32 {
    let n_v = saturate(dot(layers.clearcoat_normal, to_eye));
    return layers.clearcoat * specular_albedo(vec3f(DIELECTRIC), 1.0, n_v, layers.clearcoat_roughness).x;
}

// The colour that is scattered or let through, after a reflection has taken its share.
fn body_color(surface: Surface, mirror: vec3f) -> vec3f {
    return surface.color * (1.0 - surface.metallic) * (1.0 - largest(mirror));
}

fn reflected(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let normal = surface.normal;
    let halfway = unit_or_zero(to_eye + to_light);
    let v_h = dot(to_eye, halfway);
    let n_l = saturate(dot(normal, to_light));
    let alpha = ggx_alpha(surface.roughness);
    let head_on = mix(layers.head_on, surface.color, surface.metallic);
    var fresnel = schlick(head_on, mix(layers.grazing, 1.0, surface.metallic), v_h);
    if HAS_IRIDESCENCE {
        fresnel = mix(fresnel, layers.film, layers.iridescence);
    }
    var highlight = ggx(normal, to_eye, to_light, halfway, alpha);
    if HAS_ANISOTROPY {
        highlight = anisotropic_ggx(normal, to_eye, to_light, halfway, alpha);
    }
    var total = body_color(surface, fresnel) * (1.0 - layers.transmission)
        + fresnel * rebounds(head_on, alpha) * highlight;
    if HAS_SHEEN {
        let n_v = saturate(dot(normal, to_eye));
        total = total * (1.0 - largest(layers.sheen_color) * max(sheen_albedo(n_v), sheen_albedo(n_l)))
            + layers.sheen_color * sheen_lobe(n_l, n_v, dot(normal, halfway));
    }
    total *= n_l;
    if HAS_CLEARCOAT {
        let coat = layers.clearcoat_normal;
        let glint = ggx(coat, to_eye, to_light, halfway, ggx_alpha(layers.clearcoat_roughness));
        total = total * (1.0 - clearcoat_cover(to_eye))
            + schlick(vec3f(DIELECTRIC), 1.0, v_h) * (layers.clearcoat * glint * saturate(dot(coat, to_light)));
    }
    return total;
}

fn screen_uv_of(position: vec3f) -> vec2f {
    let clip = view.clip_from_world * vec4f(position, 1.0);
    return clip.xy / max(clip.w, 1e-6) * vec2f(0.5, -0.5) + 0.5;
}

// How rough glass is to the light that goes through it. With air's index it scatters none.
fn frost(surface: Surface) -> f32 {
    return surface.roughness * sqrt(saturate(2.0 * extensions.ior - 2.0));
}

// The width in pixels of the blur that rough glass gives to what is far behind it.
fn frost_pixels(surface: Surface) -> f32 {
    let slope = select(length(view.up), 0.4, view.orthographic != 0u);
    return frost(surface) * frost(surface) * 0.15 * view.size.y / slope;
}

// The light that comes through from behind, along the ray that one index of refraction gives.
fn refracted(surface: Surface, to_eye: vec3f, ior: f32) -> vec3f {
    let ray = refract(-to_eye, surface.normal, 1.0 / max(ior, 1.0));
    var uv = screen_uv_of(surface.position + ray * layers.thickness);
    // What stands in front of the glass cannot be seen through it.
    if depth_behind(uv) < dot(surface.position, view.forward) {
        uv = screen_uv_of(surface.position);
    }
    // What is close behind is blurred less. Four taps soften the step at its outline.
    let widest = frost_pixels(surface);
    var gap = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let beyond = depth_behind(uv + quad_corner(corner) * (0.125 * widest) / view.size);
        gap += saturate(1.0 - dot(surface.position, view.forward) / max(beyond, 1e-6)) * 0.25;
    }
    let width = widest * mix(0.15, 1.0, gap);
    let level = log2(max(width, 1.0));
    var light = vec3f(0.0);
    // Four taps hide the corners of a small mipmap's texels.
    for (var corner = 0u; corner < 4u; corner++) {
        let tap = uv + quad_corner(corner) * (0.5 * width) / view.size;
        light += made_finite(textureSampleLevel(behind, smooth_sampler, tap, level)).rgb * 0.25;
    }
    let outside = saturate((max(abs(uv.x - 0.5), abs(uv.y - 0.5)) - 0.5) * 10.0);
    return mix(light, radiance_at(surface.position, ray, frost(surface)), outside);
}

fn transmitted(surface: Surface, to_eye: vec3f) -> vec3f {
    var light = refracted(surface, to_eye, extensions.ior);
    if HAS_DISPERSION {
        let spread = (extensions.ior - 1.0) * 0.025 * extensions.dispersion;
        light.r = refracted(surface, to_eye, extensions.ior - spread).r;
        light.b = refracted(surface, to_eye, extensions.ior + spread).b;
    }
    return light * exp(-extensions.absorption * layers.thickness);
}

// The normal whose one reflection stands for those that the grain smears, as the extension has it.
fn bent_normal(surface: Surface, to_eye: vec3f) -> vec3f {
    let across = grain_axes(surface.normal)[1];
    let brushed = unit_or_zero(cross(cross(across, to_eye), across));
    let kept = 1.0 - layers.anisotropy * (1.0 - surface.roughness);
    return unit_or_zero(mix(brushed, surface.normal, kept * kept * kept * kept));
}

fn indirect(surface: Surface, to_eye: vec3f) -> vec3f {
    let n_v = saturate(dot(surface.normal, to_eye));
    let head_on = mix(layers.head_on, surface.color, surface.metallic);
    var mirror = specular_albedo(head_on, mix(layers.grazing, 1.0, surface.metallic), n_v, surface.roughness);
    if HAS_IRIDESCENCE {
        layers.film = mix(thin_film(layers.head_on, n_v), thin_film(surface.color, n_v), surface.metallic);
        // A rough surface's facets do not meet the eye at a grazing angle, even at its edge.
        let dulling = mirror / max(schlick(head_on, 1.0, n_v), vec3f(1e-3));
        mirror = mix(mirror, layers.film * min(dulling, vec3f(1.0)), layers.iridescence);
    }
    let irradiance = irradiance_at(surface.position, surface.normal) * surface.occlusion;
    let body = body_color(surface, mirror);
    var total = body * irradiance * (1.0 - layers.transmission);
    var facing = surface.normal;
    if HAS_ANISOTROPY {
        facing = bent_normal(surface, to_eye);
    }
    total += mirror * mirrored_light(surface, facing, to_eye, surface.roughness);
    var uncovered = 1.0;
    if HAS_TRANSMISSION {
        total += body * layers.transmission * transmitted(surface, to_eye);
    }
    if HAS_SHEEN {
        let albedo = sheen_albedo(n_v);
        uncovered = 1.0 - largest(layers.sheen_color) * albedo;
        total = total * uncovered + layers.sheen_color * albedo * irradiance;
    }
    total += surface.emissive;
    if HAS_CLEARCOAT {
        let cover = clearcoat_cover(to_eye);
        uncovered *= 1.0 - cover;
        total = mix(total, mirrored_light(surface, layers.clearcoat_normal, to_eye, layers.clearcoat_roughness), cover);
    }
    if HAS_TRANSMISSION && extensions.thickness == 0.0 {
        let sharpness = saturate(1.0 - frost_pixels(surface) * 0.25);
        layers.clearness = saturate(-largest(-body) * layers.transmission * uncovered * sharpness);
    }
    return total;
}

// `behind` holds only solid surfaces. A clear pane therefore hands its colourless share of them
// back to blending, which also shows the particles and other panes that were drawn since.
fn with_coverage(color: vec3f, position: vec3f) -> vec4f {
    if HAS_TRANSMISSION && BLENDED {
        let share = layers.clearness * (1.0 - fog_at(position));
        return vec4f(max(color - color_behind(screen_uv_of(position)) * share, vec3f(0.0)), 1.0 - share);
    }
    return vec4f(color, 1.0);
}
