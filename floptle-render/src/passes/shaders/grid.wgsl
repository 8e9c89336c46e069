// An endless grid, found where each pixel's ray meets a level plane.

struct Grid {
    color: vec4f,
    // The camera's x and z within the pattern, in spacings.
    eye: vec2f,
    // The plane's height above the camera.
    height: f32,
    spacing: f32,
}

@group(1) @binding(0) var<uniform> grid: Grid;

// How much of a pixel the lines at whole numbers cover. They fade before they crowd together.
fn rules(place: vec2f, per_pixel: vec2f) -> f32 {
    let pixels_away = abs(fract(place + 0.5) - 0.5) / per_pixel;
    let cover = saturate(1.0 - pixels_away) * (1.0 - smoothstep(vec2f(0.05), vec2f(0.35), per_pixel));
    return max(cover.x, cover.y);
}

@fragment
fn rule(pixel: Pixel) -> @location(0) vec4f {
    let origin = point_at(pixel.uv, 0.0);
    let ray = point_at(pixel.uv, 1.0) - origin;
    let along = (grid.height - origin.y) / select(ray.y, 1e-9, abs(ray.y) < 1e-9);
    let point = origin + ray * along;
    let place = point.xz / grid.spacing + grid.eye;
    let per_pixel = max(fwidth(place), vec2f(1e-6));

    let fine = rules(place, per_pixel) * 0.45;
    let coarse = max(rules(place / 10.0, per_pixel / 10.0), rules(place / 100.0, per_pixel / 100.0));
    let grazing = smoothstep(0.0, 0.04, abs(normalize(ray).y));
    // The margin lets the grid show on a floor at its own height.
    let seen = along > view.near && along - abs(along) * 0.002 < distance_of(depth_at(pixel.uv));
    let alpha = max(fine, coarse) * grazing * grid.color.a * (1.0 - fog_at(point));
    return select(vec4f(0.0), vec4f(grid.color.rgb * alpha, alpha), seen);
}
