//! Meshes, textures and materials that change in place.

use std::sync::Arc;

use floptle_render::glam::DVec3;
use floptle_render::*;
use serde_json::json;
use wgpu::{TextureFormat as Format, TextureViewDimension};

use crate::files::{F32, File};
use crate::studio::*;

fn paint(color: Color) -> MaterialHandle {
    MaterialHandle::new(unlit(color))
}

fn mapped(texture: &TextureHandle) -> MaterialHandle {
    let material = paint(Color::WHITE);
    material.set_map(Map::Base, Some(texture));
    material
}

/// Two squares side by side, red and green.
fn pair() -> Arc<Model> {
    let node = |mesh: usize| {
        let translation = [mesh as f32 - 0.5, 0.0, 0.0];
        Node {
            mesh: Some(mesh),
            transform: Transform { translation, ..Transform::IDENTITY },
            ..Node::default()
        }
    };
    let mesh = |color| Mesh {
        primitives: vec![Primitive {
            geometry: Geometry::new(square()).unwrap(),
            material: unlit(color),
        }],
    };
    let data = ModelData {
        nodes: vec![node(0), node(1)],
        meshes: vec![mesh(RED), mesh(GREEN)],
        ..ModelData::default()
    };
    Arc::new(Model::new(data).unwrap())
}

#[test]
fn a_part_takes_another_material_or_is_hidden_with_no_copy_of_the_model() {
    let (mut studio, model, blue) = (Studio::plain(), pair(), paint(BLUE));
    let [top, bottom] = [0.6, -0.6].map(|y| studio.add(model.clone(), [0.0, y, 0.0], 1.0));
    let one_each = studio.frame().unwrap().draw_calls;
    let colors = |picture: &Picture| {
        [[-0.5, 0.6], [0.5, 0.6], [-0.5, -0.6], [0.5, -0.6]].map(|[x, y]| at(picture, x, y))
    };
    let [red, green, blue_pixel, black] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0; 3]];

    studio.scene.set_material(top, 1, Some(&blue));
    assert_eq!(studio.frame().unwrap().uploaded_bytes, 0);
    assert_eq!(colors(&studio.read()), [red, blue_pixel, red, green]);
    studio.scene.set_material(bottom, 1, Some(&blue));
    assert_eq!(studio.frame().unwrap().draw_calls, one_each);

    blue.edit(|material| material.base_color = RED);
    studio.scene.set_parts(bottom, &[PartOverride::Hidden]);
    studio.scene.set_material(bottom, 9, Some(&blue));
    assert_eq!(colors(&studio.shoot()), [red, red, black, green]);
    assert!(Arc::ptr_eq(studio.scene.model(top).unwrap(), &model));
}

fn long_load() -> Arc<Picture> {
    Arc::new(Picture::new(4096, 4096, vec![255; 4 << 24]).unwrap())
}

#[test]
fn what_changes_each_frame_never_waits_behind_a_load() {
    let (mut studio, load) = (Studio::plain(), long_load());
    studio.renderer.preload_picture(&load);
    let video = TextureHandle::new(
        "video",
        TextureLayout::new(Format::Rgba8Unorm, [2, 2]).with_generated_mips(),
    )
    .unwrap();
    let mesh = MeshHandle::new(square()).unwrap();
    studio.scene.add_mesh(&mesh, &mapped(&video));
    // The last puts it far outside the bounds that it was added with.
    for (frame, x) in [0.0_f32, -0.7, 30.0].into_iter().enumerate() {
        let mut color = [0, 0, 0, 255];
        color[frame] = 255;
        video.swap(0, &mut color.repeat(4)).unwrap();
        mesh.edit_vertices(|vertices| {
            vertices.positions.copy_from_slice(&square().positions);
            vertices.positions.iter_mut().for_each(|position| position[0] += x);
        });
        studio.camera.position.x = f64::from(x) + 0.6;
        studio.frame().unwrap();
        assert!(studio.renderer.uploads_pending());
        let picture = studio.read();
        assert_eq!(
            [at(&picture, -0.6, 0.0), at(&picture, 0.2, 0.0)],
            [[color[0], color[1], color[2]], [0; 3]]
        );
    }
}

#[test]
fn a_mesh_may_change_its_size_or_be_empty_and_is_freed_with_its_handle() {
    let (mut studio, mesh) = (Studio::plain(), MeshHandle::new(MeshData::default()).unwrap());
    let id = studio.scene.add_mesh(&mesh, &paint(RED));
    for (data, wanted) in
        [(square(), 255), (MeshData::default(), 0), (Shape::Sphere.mesh(), 255), (square(), 255)]
    {
        mesh.set(&Geometry::new(data).unwrap());
        studio.frame().unwrap();
        assert_eq!(middle(&studio.read()), [wanted, 0, 0]);
    }
    studio.scene.remove(id);
    drop(mesh);
    studio.frame().unwrap();
    assert_eq!(studio.renderer.memory().geometry, 0);
}

#[test]
fn an_object_keeps_its_look_until_the_pictures_of_its_next_have_arrived() {
    let mut studio = Studio::plain();
    let id = studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    studio.frame().unwrap();
    // A crisp one has no preview.
    let mut texture = Texture::new(long_load());
    texture.sampler.magnify = Filter::Nearest;
    studio.scene.set_material(id, 0, Some(&MaterialHandle::new(showing(texture))));
    studio.frame().unwrap();
    assert_eq!(middle(&studio.read()), [255, 0, 0]);
    assert_eq!(middle(&studio.shoot()), [255; 3]);
}

#[test]
fn a_static_vertex_carries_only_the_lists_that_its_mesh_has() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    assert_eq!(studio.frame().unwrap().uploaded_bytes, 4 * (12 + 12 + 8) + 6 * 4);
}

#[test]
fn instances_on_a_gltf_node_are_one_draw() {
    let mut file = File::triangle();
    let places: Vec<_> = (0..5000).map(|at| [(at % 2) as f32 * 8.0 - 4.0, 0.0, 0.0]).collect();
    let places = file.add(F32, "VEC3", &places);
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let (mut studio, model) = (Studio::plain(), Arc::new(file.load().unwrap()));
    let overhead = studio.frame().unwrap().draw_calls;
    let [_, lower] = [0.5, -0.5].map(|y| studio.add(model.clone(), [0.0, y, 0.0], 0.15));
    let stats = studio.frame().unwrap();
    assert_eq!((stats.draw_calls - overhead, stats.triangles), (1, 10_000));
    let shown = |picture: Picture| {
        [[-0.6, 0.5], [0.6, 0.5], [-0.6, -0.5], [0.6, -0.5], [0.0, 0.5]]
            .map(|[x, y]| at(&picture, x, y) != [0; 3])
    };
    assert_eq!(shown(studio.read()), [true, true, true, true, false]);

    let hide_even = |part| if part % 2 == 0 { PartOverride::Hidden } else { PartOverride::None };
    studio.scene.set_parts(lower, &Vec::from_iter((0..5000).map(hide_even)));
    assert_eq!(shown(studio.shoot()), [true, true, false, true, false]);
}

fn hosts_own(color: [u8; 4]) -> wgpu::TextureView {
    let size = wgpu::Extent3d::default();
    let texture = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Format::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    GPU.queue.write_texture(texture.as_image_copy(), &color, Default::default(), size);
    texture.create_view(&Default::default())
}

#[test]
fn the_hosts_own_texture_goes_on_a_mesh_and_outlives_the_renderers_use_of_it() {
    let (mut studio, green) = (Studio::plain(), hosts_own([0, 255, 0, 255]));
    let texture = TextureHandle::from_view("own", &green, TextureViewDimension::D2);
    studio.put(square(), &mapped(&texture), [0.0; 3], 1.0);
    for (view, wanted) in
        [(&green, [0, 255, 0]), (&hosts_own([0, 0, 255, 255]), [0, 0, 255]), (&green, [0, 255, 0])]
    {
        texture.set_view(view, TextureViewDimension::D2);
        assert_eq!(middle(&studio.shoot()), wanted);
    }
    assert_eq!(studio.renderer.memory().pictures, 0);
}

#[test]
fn a_shader_reads_textures_of_any_format_with_mips_layers_or_faces() {
    let rgba = TextureLayout::new(Format::Rgba8Unorm, [1, 1]);
    let green_at = |count: usize, at: usize| {
        let mut texels = vec![0_u8; count * 4];
        texels[at * 4 + 1] = 255;
        texels
    };
    let cases = [
        (
            "texture_2d_array<f32>",
            rgba.with_layers(3),
            0,
            green_at(3, 2),
            "textureSample(own, smooth_sampler, input.uv, 2).g",
        ),
        (
            "texture_cube<f32>",
            rgba.as_cube(),
            0,
            green_at(6, 3),
            "textureSample(own, crisp_sampler, vec3f(0, -1, 0)).g",
        ),
        (
            "texture_3d<f32>",
            rgba.with_depth(2),
            0,
            green_at(2, 1),
            "textureLoad(own, vec3i(0, 0, 1), 0).g",
        ),
        (
            "texture_2d<f32>",
            TextureLayout::new(Format::R8Unorm, [2, 2]).with_mips(2),
            1,
            vec![255],
            "textureSampleLevel(own, smooth_sampler, input.uv, 1.0).r",
        ),
        (
            "texture_2d<f32>",
            TextureLayout::new(Format::R32Float, [1, 1]),
            0,
            70_f32.to_le_bytes().into(),
            "textureLoad(own, vec2i(), 0).r - 69.0",
        ),
        (
            "texture_2d<u32>",
            TextureLayout::new(Format::R16Uint, [1, 1]),
            0,
            vec![0, 1],
            "f32(textureLoad(own, vec2i(), 0).r == 256u)",
        ),
    ];
    for (ty, layout, mip, bytes, read) in cases {
        let texture = TextureHandle::new("own", layout).unwrap();
        let shading = surface(
            &format!("var own: {ty};"),
            &format!("result.color = vec3f(0.0, {read}, 0.0);"),
        );
        let mut studio = Studio::plain();
        studio.put(
            square(),
            &shaded(unlit(RED), shading.with("own", &texture).unwrap()),
            [0.0; 3],
            1.0,
        );
        assert_eq!(middle(&studio.shoot()), [0; 3], "{ty}");
        texture.write(mip, &bytes).unwrap();
        assert_eq!(middle(&studio.shoot()), [0, 255, 0], "{ty}");
    }
}

#[test]
fn generated_mipmaps_follow_the_first_level() {
    let layout = TextureLayout::new(Format::Rg8Unorm, [2, 1]).with_layers(2).with_generated_mips();
    let (mut studio, texture) = (Studio::plain(), TextureHandle::new("own", layout).unwrap());
    let shading = surface(
        "var own: texture_2d_array<f32>;",
        "result.color = textureLoad(own, vec2i(), 1, 1).rgb;",
    );
    studio.put(
        square(),
        &shaded(unlit(RED), shading.with("own", &texture).unwrap()),
        [0.0; 3],
        1.0,
    );
    studio.shoot();
    texture.write(0, &[0, 0, 0, 0, 255, 255, 255, 0]).unwrap();
    assert_near(middle(&studio.shoot()), [255, 188, 0]);
}

#[test]
fn a_texture_that_cannot_be_made_or_used_is_named_and_the_rest_draws() {
    let plain = TextureLayout::new(Format::Rgba8Unorm, [4, 2]);
    for (layout, words) in [
        (TextureLayout::new(Format::Rgba8Unorm, [0, 4]), "each side"),
        (TextureLayout::new(Format::Depth24Plus, [4, 4]), "colour format"),
        (TextureLayout::new(Format::Bc1RgbaUnorm, [6, 4]), "blocks"),
        (TextureLayout::new(Format::R32Uint, [4, 4]).with_generated_mips(), "with_mips"),
        (plain.as_cube(), "square"),
        (plain.with_mips(4), "one texel"),
    ] {
        let error = TextureHandle::new("odd", layout).unwrap_err().to_string();
        assert!(error.contains("`odd`") && error.contains(words), "{error}");
    }
    let error = TextureHandle::new("odd", plain).unwrap().write(0, &[0; 3]).unwrap_err();
    assert!(error.cause.contains("32 bytes, not 3"), "{error}");

    for (layout, words) in [
        (plain.with_layers(2), "only a 2D texture"),
        (TextureLayout::new(Format::R16Unorm, [4, 4]), "lacks the feature"),
        (TextureLayout::new(Format::R8Unorm, [60_000, 1]), "smaller"),
    ] {
        let mut studio = Studio::plain();
        studio.put(square(), &mapped(&TextureHandle::new("odd", layout).unwrap()), [0.0; 3], 1.0);
        let error = studio.frame().unwrap_err();
        assert!(error.spares_the_frame() && error.to_string().contains(words), "{error}");
        assert_eq!(middle(&studio.read()), [255; 3]);
    }
}

#[test]
fn an_id_of_one_scene_is_refused_by_another() {
    let (mut ours, mut theirs, model) = (Scene::new(), Scene::new(), pair());
    let (own, foreign) = (ours.add(&model), theirs.add(&model));
    ours.set_position(foreign, DVec3::ONE);
    ours.remove(foreign);
    assert!(ours.contains(own) && !ours.contains(foreign) && ours.model(foreign).is_none());
    assert_eq!(ours.matrix(own).unwrap().translation, DVec3::ZERO);
    assert!(ours.set_param(foreign, "glow", 1.0).unwrap_err().message.contains("another scene's"));
}
