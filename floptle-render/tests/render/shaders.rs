//! A game's own shaders, on meshes, sprites, particles, the sky and the finished picture.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Vec2, Vec3, Vec4};
use floptle_render::*;

use crate::files::{File, U8};
use crate::studio::*;

fn glow() -> Shading {
    surface("struct Params { glow: vec3f }", "result.emissive = params.glow;")
}

#[test]
fn each_object_has_its_own_parameter_within_one_draw() {
    let mut studio = Studio::plain();
    let overhead = studio.frame().unwrap().draw_calls;
    let (mesh, material) =
        (MeshHandle::new(square()).unwrap(), shaded(unlit(Color::BLACK), glow()));
    material.set_param("glow", RED).unwrap();
    let ids = [-1.0, 0.0, 1.0].map(|x| {
        let id = studio.scene.add_mesh(&mesh, &material);
        studio.scene.set_position(id, DVec3::X * x);
        id
    });
    let colors = |studio: &mut Studio| {
        assert_eq!(studio.frame().unwrap().draw_calls, overhead + 1);
        let picture = studio.read();
        [-0.8, 0.0, 0.8].map(|x| at(&picture, x, 0.0))
    };
    studio.scene.set_param(ids[1], "glow", GREEN).unwrap();
    assert_eq!(colors(&mut studio), [[255, 0, 0], [0, 255, 0], [255, 0, 0]]);
    material.set_param("glow", Vec3::Z).unwrap();
    studio.scene.set_param(ids[2], "glow", RED).unwrap();
    studio.scene.set_param(ids[2], "glow", Vec3::ONE).unwrap();
    assert_eq!(colors(&mut studio), [[0, 0, 255], [0, 255, 0], [255; 3]]);

    studio.scene.clear_params(ids[1]);
    studio.scene.remove(ids[2]);
    let newcomer = studio.scene.add_mesh(&mesh, &material);
    studio.scene.set_position(newcomer, DVec3::X);
    assert_eq!(colors(&mut studio), [[0, 0, 255]; 3]);
}

#[test]
fn every_type_of_parameter_arrives_and_the_rest_keep_their_defaults() {
    let shading = surface(
        "alias Pair = vec2<f32>;
        struct Params { a: f32, @size(16) b: i32, c: u32, d: bool, e: Pair, f: vec4<f32>, g: array<vec3f, 3>, h: f32, }
        const DEFAULTS = Params(0, 0, 0, false, vec2f(), vec4f(), array(vec3f(), vec3f(), vec3f(9)), 7);",
        "result.color = vec3f(f32(params.a == 1.5 && params.b == -2 && params.c == 3u && params.d),
            f32(all(params.e == vec2f(4, 5)) && all(params.f == vec4f(1, 2, 3, 4))),
            f32(params.g[1].y == 1.0 && params.g[2].x == 9.0 && params.h == 7.0));",
    );
    let values: [(_, ParamValue); 7] = [
        ("a", 1.5.into()),
        ("b", (-2.0).into()),
        ("c", 3.0.into()),
        ("d", true.into()),
        ("e", Vec2::new(4.0, 5.0).into()),
        ("f", [1.0, 2.0, 3.0, 4.0].into()),
        ("g", [Vec3::X, Vec3::Y].into()),
    ];
    let shading =
        values.into_iter().fold(shading, |it, (name, value)| it.with(name, value).unwrap());
    let mut studio = Studio::plain();
    studio.put(square(), &shaded(unlit(RED), shading), [0.0; 3], 1.0);
    assert_eq!(middle(&studio.shoot()), [255; 3]);
}

#[test]
fn a_picture_is_read_as_colour_or_as_data_by_its_type() {
    let grey = TextureHandle::from_picture(Picture::new(1, 1, vec![128, 128, 128, 255]).unwrap());
    let shading = surface(
        "var paint: texture_2d<f32>; var noise: data_texture; var unset: texture_2d<f32>;",
        "let at = vec2i(); result.color = vec3f(textureLoad(paint, at, 0).r, textureLoad(noise, at, 0).r, textureLoad(unset, at, 0).r);",
    );
    let mut studio = Studio::plain();
    studio.put(
        square(),
        &shaded(unlit(RED), shading.with("paint", &grey).unwrap().with("noise", &grey).unwrap()),
        [0.0; 3],
        1.0,
    );
    assert_near(middle(&studio.shoot()), [128, 188, 255]);
}

#[test]
fn a_wrong_parameter_is_an_error_by_name() {
    let mut shading =
        surface("struct Params { glow: vec3f, steps: array<f32, 2> } var noise: data_texture;", "");
    let cases: [(_, ParamValue, _); 5] = [
        ("glwo", 1.0.into(), "own.wgsl has no parameter `glwo`; it has glow, steps, noise"),
        ("glow", 1.0.into(), "`glow` of own.wgsl is of type vec3f; give it a vector or a colour"),
        ("steps", [1.0, 2.0, 3.0].into(), "a list of up to 2, each a number"),
        ("steps", Vec4::ONE.into(), "each a number"),
        ("noise", 1.0.into(), "give it a picture"),
    ];
    for (name, value, words) in cases {
        let error = shading.set(name, value).unwrap_err();
        assert!(error.name == name && error.message.contains(words), "{error}");
    }
    let mut studio = Studio::plain();
    let [own, plain] = [shaded(unlit(RED), shading), MaterialHandle::default()]
        .map(|it| studio.put(square(), &it, [0.0; 3], 1.0));
    for (id, name, words) in [
        (own, "glwo", "no parameter"),
        (own, "glow", "a vector"),
        (own, "steps", "for a material"),
        (plain, "glow", "no shader"),
    ] {
        let error = studio.scene.set_param(id, name, 1.0).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn a_faulty_shader_is_named_at_its_own_line_and_the_rest_still_draws() {
    let wgsl = "\u{feff}var noise:\r\n data_texture;\r\nfn surface(input: SurfaceInput, base: Surface) -> Surface {\r
        if input.uv.x > 0.5 {\r
            let only_some = textureSample(noise, smooth_sampler, input.uv);\r
        }\r
        return base;\r
    }";
    let faulty = Shading::new(&Shader::new("half.wgsl", wgsl).unwrap());
    let mut studio = Studio::plain();
    studio.put(square(), &shaded(unlit(RED), faulty.clone()), [-0.5, 0.0, 0.0], 0.5);
    studio.put(
        square(),
        &shaded(unlit(Color::BLACK), glow().with("glow", GREEN).unwrap()),
        [0.5, 0.0, 0.0],
        0.5,
    );
    let sprite = Sprite {
        color: BLUE,
        size: Vec2::splat(0.3),
        shading: Some(faulty.clone().into()),
        ..Sprite::default()
    };
    studio.scene.layer_2d.sprites.push(sprite);
    (studio.scene.environment.sky_shading, studio.effects.chain) = (Some(glow()), vec![faulty]);
    for _ in 0..2 {
        let error = studio.frame().unwrap_err();
        assert!(
            matches!(&error, DrawError::Shader(it) if (it.line, it.column) == (5, 29)),
            "{error}"
        );
        let picture = studio.read();
        assert_eq!(
            [-0.5, 0.0, 0.5].map(|x| at(&picture, x, 0.0)),
            [[255, 0, 0], [0, 0, 255], [0, 255, 0]]
        );
    }
    let all = Vec::from_iter(studio.renderer.problems().iter().map(DrawError::to_string));
    assert!(
        all.len() == 3 && all[1].contains("where `sky` is needed") && all[2].contains("`effect`"),
        "{all:?}"
    );
}

#[test]
fn a_shader_on_a_skinned_model_follows_its_pose_and_is_lit_and_fogged_like_any_other() {
    let model = Arc::new(File::skinned(U8).load().unwrap());
    let mut studio = Studio::daylight(SIDE, SIDE);
    studio.scene.environment.fog = Some(Fog { color: BLUE, start: 0.0, end: 12.0 });
    let id = studio.add(model.clone(), [0.0; 3], 1.0);
    let at_rest = studio.shoot();
    let mut pose = model.rest_pose().clone();
    pose.transforms_mut()[2].translation = [1.0, 0.5, 0.0];
    studio.scene.set_pose(id, &pose);
    let plain = studio.shoot();
    let own = model.data().meshes[0].primitives[0].material.clone();
    studio.scene.set_material(id, 0, Some(&shaded(own, glow())));
    assert!(changed(&plain, &at_rest, 8) > 0.01);
    assert_eq!(changed(&plain, &studio.shoot(), 1), 0.0);
}

#[test]
fn holes_and_moved_vertices_show_in_the_shadow() {
    let is_dark = |picture: &Picture, x, y| at(picture, x, y)[0] < 40;
    let vertex = "fn vertex(input: Vertex) -> Vertex { var result = input; result.world_position.z -= 0.6; return result; }";
    let cases = [
        (surface("", ""), [true, true, false]),
        (surface("", "result.alpha = f32(input.local_position.x < 0.0);"), [true, false, false]),
        (surface("", "if input.world_position.x < 0.0 { discard; }"), [false, true, false]),
        (shading(vertex), [false, false, true]),
    ];
    for (shading, wanted) in cases {
        let mut studio = Studio::over_a_floor();
        studio.put(
            Shape::Plane.mesh(),
            &shaded(Material::default(), shading),
            [0.0, 1.0, 0.0],
            0.4,
        );
        let picture = studio.shoot();
        assert_eq!(
            [[0.4, 0.0], [0.6, 0.0], [0.5, 0.6]].map(|[x, y]| is_dark(&picture, x, y)),
            wanted
        );
    }
}

#[test]
fn vertices_that_a_shader_moves_into_sight_are_drawn() {
    for (reach, x) in [("", 2.5), ("const REACH = 20.0;", 20.0)] {
        let wgsl = format!(
            "{reach} fn vertex(input: Vertex) -> Vertex {{
                var result = input;
                result.world_position -= input.origin;
                result.custom.x = input.time;
                return result;
            }}"
        );
        let mut studio = Studio::plain();
        studio.scene.time = 1.0;
        studio.put(
            square(),
            &shaded(unlit(RED), surface(&wgsl, "result.color.g = input.custom.x;")),
            [x, 0.0, 0.0],
            1.0,
        );
        assert_eq!(middle(&studio.shoot()), [255, 255, 0]);
    }
}

#[test]
fn a_shader_reads_the_colour_and_the_depth_behind_it() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0, 0.0, -0.5], 1.0);
    studio.add(card(unlit(BLUE)), [0.0, 0.6, 0.5], 0.3);
    let glass = surface(
        "",
        "result.color = vec3f(0.0, color_behind(input.screen_uv).r, depth_behind(input.screen_uv) - input.depth);",
    );
    studio.put(square(), &shaded(unlit(RED), glass), [0.0; 3], 1.6);
    // It writes depth, so this is hidden.
    studio.add(card(Material { alpha: AlphaMode::Blend, ..unlit(RED) }), [0.0, 0.0, -0.2], 0.3);
    let picture = studio.shoot();
    assert_near(middle(&picture), [0, 255, 188]);
    assert_eq!([at(&picture, 0.7, 0.0), at(&picture, 0.0, 0.6)], [[0, 0, 255]; 2]);
}

#[test]
fn sprites_particles_and_the_sky_take_shaders() {
    let mut studio = Studio::plain();
    let turned = Arc::new(
        surface(
            "struct Params { extra: f32 }",
            "result.color = base.color.brg + vec3f(0.0, 0.0, params.extra * input.age);",
        )
        .with("extra", 2.0)
        .unwrap(),
    );
    let sprite = |x, shading| Sprite {
        position: DVec3::new(x, 0.6, 0.0),
        size: Vec2::splat(0.4),
        color: RED,
        shading,
        ..Sprite::default()
    };
    studio.scene.layer_2d.sprites = vec![
        sprite(-0.6, Some(turned.clone())),
        sprite(0.0, None),
        sprite(0.6, Some(turned.clone())),
    ];
    let mut emitter = Emitter {
        rate: 0.0,
        speed: [0.0; 2],
        lifetime: [1.0; 2],
        colors: vec![RED],
        sizes: vec![0.5],
        picture: Some(Picture::new(1, 1, vec![255; 4]).unwrap().into()),
        shading: Some(turned),
        ..Emitter::default()
    };
    emitter.burst(1);
    emitter.advance(0.5);
    studio.scene.emitters.push(emitter);
    studio.scene.environment.sky = Sky::Color(RED);
    studio.scene.environment.sky_shading = Some(shading(
        "fn sky(input: SkyInput, base: vec3f) -> vec3f { return base + vec3f(0.0, 0.0, f32(input.direction.y < 0.0)); }",
    ));
    let picture = studio.shoot();
    assert_eq!(
        [-0.6, 0.0, 0.6].map(|x| at(&picture, x, 0.6)),
        [[0, 255, 0], [255, 0, 0], [0, 255, 0]]
    );
    assert_near(middle(&picture), [0, 255, 255]);
    assert_eq!([at(&picture, 0.9, 0.2), at(&picture, 0.9, -0.2)], [[255, 0, 0], [255, 0, 255]]);
}

#[test]
fn effects_run_in_a_chain_of_any_length() {
    let turn = shading("fn effect(uv: vec2f) -> vec4f { return source_at(uv).brga; }");
    let add = shading(
        "struct Params { more: vec4f } fn effect(uv: vec2f) -> vec4f { return source_at(uv) + params.more; }",
    );
    let add = add.with("more", Vec4::X).unwrap();
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    let chains = [
        (vec![&turn], [0, 255, 0]),
        (vec![&turn, &add], [255, 255, 0]),
        (vec![&add, &turn], [0, 255, 0]),
        (vec![&turn, &add, &turn], [0, 255, 255]),
    ];
    for (chain, wanted) in chains {
        studio.effects.chain = chain.into_iter().cloned().collect();
        assert_eq!(middle(&studio.shoot()), wanted);
    }
}

#[test]
fn meshes_sprites_and_particles_blend_in_one_order() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let [mesh, sprite, particle] = order.map(|rank| DVec3::Z * f64::from(rank));
        let mut studio = Studio::plain();
        studio.add(
            card(Material { alpha: AlphaMode::Blend, ..unlit(RED.with_alpha(0.5)) }),
            mesh.into(),
            1.0,
        );
        studio.scene.layer_2d.sprites.push(Sprite {
            position: sprite,
            color: GREEN.with_alpha(0.5),
            ..Sprite::default()
        });
        let picture = Some(Picture::new(1, 1, vec![255; 4]).unwrap().into());
        let mut emitter = Emitter {
            position: particle,
            colors: vec![BLUE.with_alpha(0.5)],
            picture,
            ..Emitter::default()
        };
        emitter.burst(1);
        studio.scene.emitters.push(emitter);
        assert_near(middle(&studio.shoot()), order.map(|rank| [99, 137, 188][rank as usize]));
    }
}
