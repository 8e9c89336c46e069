fn sky(input: SkyInput, base: vec3f) -> vec3f {
    let overhead = input.direction.xz / max(input.direction.y, 0.02) + input.time * 0.05;
    let cloud = value_noise(vec3f(overhead, 0.0)) * 0.65 + value_noise(vec3f(overhead * 2.7, 5.0)) * 0.35;
    return mix(base, vec3f(0.9), smoothstep(0.5, 0.8, cloud) * smoothstep(0.03, 0.25, input.direction.y));
}
