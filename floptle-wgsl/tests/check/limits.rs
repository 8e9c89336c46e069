//! WebGPU's default limits, and pairs of stages.

use floptle_wgsl::{ErrorKind, Shader, check_render_pipeline, check_wgsl};

use crate::{Scalable, refusal};

fn each(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

fn resources(count: usize, declaration: &str) -> String {
    let declarations = each(count, &format!("@group(0) @binding(#) {declaration};"));
    format!(
        "{declarations} fn inner() {{ {} }} @fragment fn main() {{ inner(); }}",
        each(count, "_ = r#;")
    )
}

fn compute(size: &str, declaration: &str) -> String {
    format!("{declaration}; @compute @workgroup_size({size}) fn main() {{ _ = &r; }}")
}

const OWN: &str = "var<private> r: f32";

/// Each limit, its default, and a shader that needs a given amount of it.
const LIMITS: [(&str, usize, Scalable); 18] = [
    ("maxBindGroups", 4, |n| {
        compute("1", &format!("@group({n} - 1) @binding(0) var<uniform> r: f32"))
    }),
    ("maxBindingsPerBindGroup", 1000, |n| {
        compute("1", &format!("@group(0) @binding({n} - 1) var<uniform> r: f32"))
    }),
    ("maxSampledTexturesPerShaderStage", 16, |n| resources(n, "var r#: texture_2d<f32>")),
    ("maxSampledTexturesPerShaderStage", 4, |n| resources(n, "var r#: texture_external")),
    ("maxSamplersPerShaderStage", 16, |n| resources(n, "var r#: sampler")),
    ("maxStorageBuffersPerShaderStage", 8, |n| resources(n, "var<storage> r#: f32")),
    ("maxStorageTexturesPerShaderStage", 4, |n| {
        resources(n, "var r#: texture_storage_2d<r32float, read>")
    }),
    ("maxUniformBuffersPerShaderStage", 12, |n| resources(n, "var<uniform> r#: f32")),
    ("maxUniformBufferBindingSize", 4096, |n| {
        resources(1, &format!("var<uniform> r#: array<vec4f, {n}>"))
    }),
    ("maxComputeWorkgroupStorageSize", 4096, |n| {
        compute("1", &format!("var<workgroup> r: array<f32, {n}>"))
    }),
    ("maxComputeWorkgroupSizeX", 256, |n| compute(&format!("{n}"), OWN)),
    ("maxComputeWorkgroupSizeZ", 64, |n| compute(&format!("1, 1, {n}"), OWN)),
    ("maxComputeInvocationsPerWorkgroup", 16, |n| compute(&format!("16, {n}"), OWN)),
    ("maxVertexAttributes", 16, |n| {
        format!(
            "@vertex fn main(@location({n} - 1) a: vec4f) -> @builtin(position) vec4f {{ return a; }}"
        )
    }),
    ("maxInterStageShaderVariables", 16, |n| {
        let members = each(n, "@location(#) v#: f32,");
        format!(
            "struct O {{ {members} @builtin(position) p: vec4f }} @vertex fn main() -> O {{ return O(); }}"
        )
    }),
    ("maxInterStageShaderVariables", 16, |n| {
        format!("@fragment fn main(@location({n} - 1) a: f32) {{}}")
    }),
    ("maxInterStageShaderVariables", 15, |n| {
        let inputs = each(n, "@location(#) v#: f32,");
        format!(
            "@fragment fn main({inputs} @builtin(front_facing) f: bool, @builtin(position) p: vec4f) {{}}"
        )
    }),
    ("maxColorAttachments", 8, |n| {
        format!("@fragment fn main() -> @location({n} - 1) f32 {{ return 1; }}")
    }),
];

#[test]
fn each_limit_may_be_reached_but_not_passed() {
    for (name, most, shader) in LIMITS {
        check_wgsl(&shader(most)).expect(name);
        let error = refusal(&shader(most + 1));
        assert_eq!(error.kind, ErrorKind::Pipeline, "{error}");
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn only_what_an_entry_point_uses_counts() {
    check_wgsl(&resources(20, "var r#: sampler").replace("inner();", "")).expect("unused");
}

#[test]
fn a_storage_format_that_needs_a_feature_is_refused() {
    for format in ["r8unorm, write", "bgra8unorm, write", "rgba8unorm, read_write"] {
        let source = resources(1, &format!("var r#: texture_storage_2d<{format}>"));
        assert_eq!(refusal(&source).kind, ErrorKind::Pipeline);
    }
}

const VERTEX: &str = "
    @group(0) @binding(0) var<uniform> r: vec4f;
    struct Out { @builtin(position) p: vec4f, @location(0) uv: vec2f, @location(1) @interpolate(flat) id: u32 }
    @vertex fn main() -> Out { return Out(r, vec2f(), 0); }";

#[test]
fn stages_must_agree() {
    let check = |fragment: &str| {
        let report =
            check_render_pipeline(Shader::new(VERTEX), Shader::new(fragment).named("f.wgsl"));
        report.map_err(|report| report.to_string())
    };
    let taking = |input: &str| check(&format!("@fragment fn main({input}) {{}}"));
    taking("@location(0) @interpolate(perspective, center) uv: vec2f").expect("the default");
    taking("@location(1) @interpolate(flat, first) id: u32").expect("the default");
    for (outcome, expected) in [
        (taking("@location(2) a: f32"), "is not an output"),
        (taking("@location(0) a: vec3f"), "another type"),
        (taking("@location(0) @interpolate(linear) a: vec2f"), "another `@interpolate`"),
        (taking("@location(1) @interpolate(flat, either) a: u32"), "another `@interpolate`"),
        (check(&resources(1, "var r#: sampler")), "another kind of resource"),
        (check(&resources(13, "var<uniform> r#: f32")), "maxUniformBuffersPerShaderStage"),
        (check("fn main() {}"), "no `@fragment` function"),
    ] {
        let text = outcome.expect_err(expected);
        assert!(text.starts_with("f.wgsl:1:") && text.contains(expected), "{text}");
    }
}

#[test]
fn one_of_several_entry_points_is_picked_by_name() {
    let source =
        format!("{VERTEX} @fragment fn fits() {{}} @fragment fn misfits(@location(5) a: f32) {{}}");
    let shader = Shader::new(&source);
    check_render_pipeline(shader, shader.entry_point("fits")).expect("fits");
    for fragment in [shader, shader.entry_point("misfits"), shader.entry_point("main")] {
        let report = check_render_pipeline(shader, fragment).expect_err("does not fit");
        assert_eq!(report.first().kind, ErrorKind::Pipeline);
    }
}
