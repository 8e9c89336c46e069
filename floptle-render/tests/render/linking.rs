//! How a shader's text is read, and joined to the prelude.

use floptle_render::graph::{MeshProgram, Program};
use floptle_render::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::studio::*;

const SURFACE: &str = "fn surface(input: SurfaceInput, base: Surface) -> Surface { return base; }";

/// Every name that a module declares.
fn globals(wgsl: &str) -> Vec<String> {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let functions = module
        .functions
        .iter()
        .map(|it| &it.1.name)
        .chain(module.entry_points.iter().map(|it| &it.function.name));
    let variables = module.global_variables.iter().map(|it| &it.1.name);
    let constants = module
        .constants
        .iter()
        .map(|it| &it.1.name)
        .chain(module.overrides.iter().map(|it| &it.1.name));
    let types = module.types.iter().map(|it| &it.1.name);
    functions.chain(variables).chain(constants).chain(types).flatten().cloned().collect()
}

#[test]
fn no_name_of_the_preludes_or_of_wgsls_can_break_a_shader() {
    let mut names = [globals(&MeshProgram::module("")), globals(&Program::module(""))].concat();
    let others = "shade cut_out params param_values ParamValues saturate mix select vec4u position color builtin storage flat";
    names.extend(others.split(' ').map(String::from));
    names.retain(|name| !["Surface", "SurfaceInput"].contains(&&name[..]) && !name.contains('<'));
    names.sort();
    names.dedup();
    assert!(names.len() > 80);
    let declared: String = names.iter().map(|name| format!("const {name} = 1.0;\n")).collect();
    let all_ours = format!("result.color.g = f32({} == {}.0);", names.join(" + "), names.len());
    let shading = surface(&format!("struct Params {{ unused: f32 }} {declared}"), &all_ours);

    let mut studio = Studio::plain();
    studio.put(square(), &shaded(unlit(RED), shading.clone()), [-0.5, 0.0, 0.0], 0.5);
    let (position, shading) = (glam::DVec3::X * 0.6, Some(shading.into()));
    studio.scene.layer_2d.sprites.push(Sprite {
        position,
        color: BLUE,
        shading,
        ..Sprite::default()
    });
    let picture = studio.shoot();
    assert_eq!([at(&picture, -0.5, 0.0), at(&picture, 0.6, 0.0)], [[255, 255, 0], [0, 255, 255]]);
}

#[test]
fn a_picture_may_have_the_name_of_one_of_the_renderers() {
    let shading = surface(
        "var normal_map: data_texture; var source: data_texture;",
        "result.color = textureLoad(normal_map, vec2i(), 0).rgb * textureLoad(source, vec2i(), 0).r;",
    );
    let green = TextureHandle::from_picture(Picture::new(1, 1, vec![0, 255, 0, 255]).unwrap());
    let mut studio = Studio::plain();
    studio.put(
        square(),
        &shaded(unlit(RED), shading.with("normal_map", green).unwrap()),
        [0.0; 3],
        1.0,
    );
    assert_eq!(middle(&studio.shoot()), [0, 255, 0]);
}

#[test]
fn a_surface_is_made_from_the_same_six_values_whatever_fields_it_has() {
    shading("fn effect(uv: vec2f) -> vec4f {
        let blank = Surface();
        return vec4f(lit(Surface(point_at(uv, 1.0), -view.forward, blank.color, 0.0, 0.5, 1.0)), 1.0);
    }");
}

#[test]
fn what_the_renderer_cannot_call_or_set_is_refused_at_its_own_line() {
    for (line, words) in [
        (
            "fn vertex(position: vec3f) -> vec3f { return position; }",
            "fn vertex(input: Vertex) -> Vertex",
        ),
        (
            "fn lighting(surface: Surface, light: LightInput) -> vec4f { return vec4f(); }",
            "-> vec3f",
        ),
        ("struct Params { turn: mat3x3f }", "cannot be a `mat3x3f`"),
        ("struct Params { many: array<f32, 129> }", "128"),
        ("@group(2) @binding(0) var own: texture_2d<f32>;", "leave out"),
        ("var own: sampler;", "repeat_sampler"),
        ("var own: texture_depth_2d;", "texture_cube"),
        ("var count: f32;", "var<private>"),
        (
            "fn vertex(input: Vertex) -> Vertex { return input; } const REACH = 1.0 + 1.0;",
            "plain number",
        ),
        ("const $ = 1;", "not WGSL"),
    ] {
        let error =
            Shader::new("own.wgsl", &format!("/* a /* nested */\r\n comment */ {SURFACE}\n{line}"))
                .unwrap_err();
        assert!(error.report.starts_with("own.wgsl:3:") && error.report.contains(words), "{error}");
    }
    assert!(
        Shader::new("own.wgsl", "// fn surface")
            .unwrap_err()
            .report
            .contains("defines no `surface`")
    );
}

#[test]
fn a_fault_that_surfaces_in_the_prelude_is_blamed_on_the_line_that_caused_it() {
    let wgsl = "fn surface(input: SurfaceInput, base: Surface) -> Surface {
        var result = base;
        if input.uv.x > 0.5 { result.normal = apply_normal_map(input, input.uv, vec3f(1.0), 1.0); }
        return result;
    }";
    let report = Shader::new("own.wgsl", wgsl).unwrap().check().unwrap_err();
    assert!(
        report.first().line == 3 && report.first().notes.iter().all(|note| note.line <= 5),
        "{report}"
    );
}

#[test]
fn a_browser_would_accept_every_built_in_shader() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/passes/shaders");
    let files =
        Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(files.len() > 15);
    for file in files {
        let wgsl = std::fs::read_to_string(&file).unwrap();
        let module = if file.ends_with("meshes.wgsl") {
            MeshProgram::module(&wgsl)
        } else {
            Program::module(&wgsl)
        };
        check::Shader::new(&module).named(&file.to_string_lossy()).check().unwrap();
    }
}

#[test]
fn the_built_in_passes_work_from_outside_the_crate() {
    struct Boxed(Box<dyn graph::Pass>);

    impl graph::Pass for Boxed {
        fn name(&self) -> &str {
            self.0.name()
        }

        fn stage(&self) -> graph::Stage {
            self.0.stage()
        }

        fn declare(&self, plan: &mut graph::Plan) {
            self.0.declare(plan);
        }

        fn record(&mut self, frame: &mut graph::Frame) -> Result<(), DrawError> {
            self.0.record(frame)
        }
    }

    let mut studio = Studio::over_a_floor();
    studio.add(Model::shape(Shape::Box, Material::default()), [0.0, 1.0, 0.0], 0.4);
    let (theirs, ours) = (studio.shoot(), crate::passes::built_in());
    assert!(ours.iter().all(|pass| studio.renderer.remove_pass(pass.name())));
    assert_eq!(studio.frame().unwrap().passes, 0);
    ours.into_iter().for_each(|pass| studio.renderer.add_pass(Boxed(pass)));
    assert_eq!(studio.shoot(), theirs);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_text_makes_the_reader_or_the_linker_panic(
        words in prop::collection::vec(prop::sample::select(vec![
            SURFACE, "fn", "struct", "Params", "var", "const", "alias", "REACH", "vertex", "effect", "a", "é", "\u{2028}", ":", ";", ",",
            "{", "}", "(", ")", "<", ">", "=", "@", "/*", "*/", "//", "\r", " ", " ", " ", "f32", "array", "4294967295", "data_texture", "->",
        ]), 0..40),
    ) {
        let wgsl = words.concat();
        match Shader::new("any.wgsl", &wgsl) {
            Ok(shader) => prop_assert!(shader.params().all(|name| wgsl.contains(name))),
            Err(error) => prop_assert!(error.line as usize <= wgsl.chars().count() + 1),
        }
        prop_assert!(Program::module(&wgsl).len() > wgsl.len());
    }
}
