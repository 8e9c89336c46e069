//! What a material and its vertices make of a surface.

use floptle_render::glam::{Affine2, DVec3, Quat, Vec2, Vec3};
use floptle_render::*;

use crate::studio::*;

const TWO_COLORS: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 0, 255, 255]];

fn fill_view(model: Model) -> Studio {
    let mut studio = Studio::plain();
    studio.add(model, [0.0; 3], 2.0);
    studio
}

#[test]
fn vertex_paint_base_colour_texture_and_tint_multiply() {
    let half = |channel: usize| std::array::from_fn(|at| if at == channel { 0.5 } else { 1.0 });
    let mesh = MeshData { colors: vec![half(0); 4], ..square() };
    let material =
        Material { base_color: half(1).into(), ..showing(strip(&[[255, 255, 188, 255]])) };
    let mut studio = Studio::plain();
    let id = studio.add(Model::from_mesh(mesh, material).unwrap(), [0.0; 3], 1.0);
    assert_near(middle(&studio.shoot()), [188; 3]);
    studio.scene.set_tint(id, Color::linear(2.0, 1.0, 0.0));
    assert_near(middle(&studio.shoot()), [255, 188, 0]);
}

#[test]
fn a_texture_follows_its_transform_wrapping_and_coordinates() {
    let right_side = |texture: Texture| {
        let mesh = MeshData { second_uvs: vec![[0.25, 0.5]; 4], ..square() };
        let picture = fill_view(Model::from_mesh(mesh, showing(texture)).unwrap()).shoot();
        [0.25, 0.75].map(|x| if at(&picture, x, 0.0)[0] > 200 { 'r' } else { 'b' })
    };
    let twice = |wrap| {
        let plain = strip(&TWO_COLORS);
        let sampler = Sampler { wrap: [wrap; 2], ..plain.sampler };
        Texture { sampler, transform: Affine2::from_scale(Vec2::splat(2.0)), ..plain }
    };
    assert_eq!(right_side(twice(Wrap::Repeat)), ['r', 'b']);
    assert_eq!(right_side(twice(Wrap::Mirror)), ['b', 'r']);
    assert_eq!(right_side(twice(Wrap::Clamp)), ['b', 'b']);
    assert_eq!(right_side(Texture { second_uvs: true, ..strip(&TWO_COLORS) }), ['r', 'r']);
}

#[test]
fn mipmaps_average_fine_stripes_in_linear_light() {
    let stripes = strip(&[[0, 0, 0, 255], [255; 4]].repeat(256));
    let grey = |pixel: [u8; 4]| pixel[0].abs_diff(188) <= 2;
    let picture = fill_view(card(showing(stripes.clone()))).shoot();
    assert_eq!(count(&picture, grey) as u32, SIDE * SIDE);
    let sampler = Sampler { mipmap: None, minify: Filter::Nearest, ..stripes.sampler };
    assert_eq!(count(&fill_view(card(showing(Texture { sampler, ..stripes }))).shoot(), grey), 0);
}

#[test]
fn alpha_is_ignored_cut_out_or_blended() {
    let left_and_right = |alpha| {
        let material = Material { alpha, ..showing(strip(&[[255, 0, 0, 64], [255, 0, 0, 191]])) };
        let mut studio = fill_view(card(material));
        studio.add(card(unlit(BLUE)), [0.0, 0.0, -1.0], 2.0);
        let picture = studio.shoot();
        studio.effects.depth_prepass = true;
        assert_eq!(studio.shoot(), picture, "the prepass changes nothing");
        [-0.5, 0.5].map(|x| at(&picture, x, 0.0))
    };
    assert_eq!(left_and_right(AlphaMode::Opaque), [[255, 0, 0]; 2]);
    assert_eq!(left_and_right(AlphaMode::Cutout(0.5)), [[0, 0, 255], [255, 0, 0]]);
    let [faint, strong] = left_and_right(AlphaMode::Blend);
    assert_near(faint, [137, 0, 225]);
    assert_near(strong, [225, 0, 137]);
}

#[test]
fn translucent_things_are_drawn_from_far_to_near() {
    for (red_z, wanted) in [(1.0, [188, 137, 0]), (-1.0, [137, 188, 0])] {
        let mut studio = Studio::plain();
        studio.add(
            card(Material { alpha: AlphaMode::Blend, ..unlit(RED.with_alpha(0.5)) }),
            [0.0, 0.0, red_z],
            1.0,
        );
        let faded = studio.add(card(unlit(GREEN)), [0.0; 3], 1.0);
        studio.scene.set_tint(faded, Color::WHITE.with_alpha(0.5));
        assert_near(middle(&studio.shoot()), wanted);
    }
}

#[test]
fn a_back_face_is_drawn_only_if_double_sided_and_is_lit_from_its_own_side() {
    let seen = |double_sided, rotation, scale| {
        let mut studio = Studio::plain();
        let id = studio.add(card(Material { double_sided, ..Material::default() }), [0.0; 3], 1.0);
        studio.scene.set_transform(id, DVec3::ZERO, rotation, scale);
        middle(&studio.shoot())
    };
    let (front, turned) =
        (seen(false, Quat::IDENTITY, Vec3::ONE), Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
    assert!(front[0] > 150);
    assert_eq!(seen(false, turned, Vec3::ONE), [0; 3]);
    assert_near(seen(true, turned, Vec3::ONE), front);
    assert_near(seen(false, Quat::IDENTITY, Vec3::new(-1.0, 2.0, 0.5)), front);
}

#[test]
fn a_node_that_a_pose_mirrors_still_shows_its_front() {
    let (model, mut studio) = (std::sync::Arc::new(card(Material::default())), Studio::plain());
    let ids = [-0.6, 0.0, 0.6].map(|x| studio.add(model.clone(), [x, 0.0, 0.0], 0.4));
    let mut pose = model.rest_pose().clone();
    pose.transforms_mut()[0].scale[0] = -1.0;
    let row = |studio: &mut Studio| {
        let picture = studio.shoot();
        [-0.6, 0.0, 0.6].map(|x| at(&picture, x, 0.0))
    };
    let front = row(&mut studio);
    studio.scene.set_transform(ids[2], DVec3::X * 0.6, Quat::IDENTITY, Vec3::new(-0.4, 0.4, 0.4));
    ids[1..].iter().for_each(|&id| studio.scene.set_pose(id, &pose));
    assert!(front[0][0] > 150);
    row(&mut studio).into_iter().zip(front).for_each(|(found, wanted)| assert_near(found, wanted));

    studio.scene.set_tint(ids[1], Color::WHITE.with_alpha(0.9));
    studio.scene.clear_pose(ids[2]);
    assert!(row(&mut studio).iter().all(|pixel| pixel[0] > 150));
}

#[test]
fn a_mesh_without_normals_is_shaded_flat() {
    let flat = Model::from_mesh(MeshData { normals: Vec::new(), ..square() }, Material::default());
    assert_near(
        middle(&fill_view(flat.unwrap()).shoot()),
        middle(&fill_view(card(Material::default())).shoot()),
    );
}

#[test]
fn a_normal_texture_leans_the_surface_with_or_without_tangents() {
    // The left half leans to the right, and the right half upward.
    let normal_texture = Some(strip(&[[218, 128, 218, 255], [128, 218, 218, 255]]));
    for tangents in [Vec::new(), vec![[1.0, 0.0, 0.0, 1.0]; 4]] {
        let material = Material { normal_texture: normal_texture.clone(), ..Material::default() };
        let mut studio =
            fill_view(Model::from_mesh(MeshData { tangents, ..square() }, material).unwrap());
        for (rays, lit_side) in [(Vec3::NEG_X, -0.5), (Vec3::NEG_Y, 0.5)] {
            studio.light_only_with(Light::sun(rays, Color::WHITE, 1.0));
            let picture = studio.shoot();
            assert!(at(&picture, lit_side, 0.0)[0] > 200 && at(&picture, -lit_side, 0.0)[0] < 30);
        }
    }
}

#[test]
fn an_occlusion_texture_dims_ambient_light() {
    let occlusion_texture = Some(strip(&[[0; 4], [255; 4]]));
    let mut studio = fill_view(card(Material { occlusion_texture, ..Material::default() }));
    studio.scene.lights.push(Light::sun(Vec3::Z, Color::WHITE, 1.0));
    let picture = studio.shoot();
    assert!(at(&picture, -0.5, 0.0)[0] == 0 && at(&picture, 0.5, 0.0)[0] > 100);
}

#[test]
fn an_emissive_texture_shines_in_the_dark() {
    let (emissive, emissive_texture) = (Color::linear(0.5, 1.0, 1.0), Some(strip(&TWO_COLORS)));
    let mut studio =
        fill_view(card(Material { emissive, emissive_texture, ..Material::default() }));
    studio.light_only_with(Light::sun(Vec3::Z, Color::WHITE, 0.0));
    let picture = studio.shoot();
    assert_near(at(&picture, -0.5, 0.0), [188, 0, 0]);
    assert_near(at(&picture, 0.5, 0.0), [0, 0, 255]);
}

#[test]
fn smooth_metal_shows_a_light_only_in_its_highlight() {
    // The left half is rough paint, and the right half is polished metal.
    let metallic_roughness_texture = Some(strip(&[[0, 255, 0, 255], [0, 50, 255, 255]]));
    let base_color = Color::linear(0.2, 0.2, 0.2);
    let material =
        Material { base_color, metallic: 1.0, metallic_roughness_texture, ..Material::default() };
    let mut studio = fill_view(card(material));
    let [head_on, aslant] = [Vec3::NEG_Z, Vec3::new(1.0, 0.0, -1.0)].map(|rays| {
        studio.light_only_with(Light::sun(rays, Color::WHITE, 1.0));
        let picture = studio.shoot();
        [-0.5, 0.5].map(|x| at(&picture, x, 0.0)[0])
    });
    assert!(head_on[0].abs_diff(125) < 8 && head_on[1] == 255, "{head_on:?}");
    assert!(aslant[0] > 90 && aslant[1] < 15, "{aslant:?}");
}

#[test]
fn each_object_has_its_own_morph_weights() {
    let shift = |by| MorphTarget { positions: vec![by; 4], normals: Vec::new() };
    let morph_targets = vec![shift([2.0, 0.0, 0.0]), shift([0.0, 2.0, 0.0])];
    let model = Model::from_mesh(MeshData { morph_targets, ..square() }, unlit(RED)).unwrap();
    let (model, mut studio) = (std::sync::Arc::new(model), Studio::plain());
    // Another mesh goes first, so that this one does not start at vertex 0.
    studio.add(card(unlit(BLUE)), [-0.8, -0.8, 0.0], 0.1);
    for weights in [[1.0, 0.0], [0.0, 0.5]] {
        let (id, mut pose) = (studio.add(model.clone(), [0.0; 3], 0.4), model.rest_pose().clone());
        pose.weights_mut()[model.weight_range(0)].copy_from_slice(&weights);
        studio.scene.set_pose(id, &pose);
    }
    let picture = studio.shoot();
    assert_eq!(
        [(0.8, 0.0), (0.0, 0.4), (0.0, 0.0)].map(|(x, y)| at(&picture, x, y)[0]),
        [255, 255, 0]
    );
}

#[test]
fn a_morph_weight_beyond_its_usual_range_can_reach_into_sight() {
    let morph_targets =
        vec![MorphTarget { positions: vec![[10.0, 0.0, 0.0]; 4], normals: Vec::new() }];
    let model = Model::from_mesh(MeshData { morph_targets, ..square() }, unlit(RED)).unwrap();
    let (model, mut studio) = (std::sync::Arc::new(model), Studio::plain());
    for weight in [3.0, -1.0] {
        let id = studio.add(model.clone(), [f64::from(weight) * -10.0, 0.0, 0.0], 1.0);
        let mut pose = model.rest_pose().clone();
        pose.weights_mut()[0] = weight;
        studio.scene.set_pose(id, &pose);
        assert_eq!(middle(&studio.shoot()), [255, 0, 0], "{weight}");
        studio.scene.remove(id);
    }
}

#[test]
fn a_line_glows_unless_its_material_is_unlit() {
    for (unlit, glows) in [(false, true), (true, false)] {
        let mesh = MeshData {
            topology: Topology::Lines,
            positions: square().positions,
            ..MeshData::default()
        };
        let material =
            Material { base_color: Color::BLACK, emissive: RED, unlit, ..Material::default() };
        let mut studio = Studio::plain();
        studio.add(Model::from_mesh(mesh, material).unwrap(), [0.01; 3], 1.0);
        assert_eq!(count(&studio.shoot(), |pixel| pixel == [255, 0, 0, 255]) > 0, glows);
    }
}

#[test]
fn lines_and_points_draw_thin() {
    for (topology, wanted) in [(Topology::Lines, 90..104), (Topology::Points, 4..5)] {
        let mesh = MeshData { topology, positions: square().positions, ..MeshData::default() };
        let mut studio = Studio::plain();
        studio.add(Model::from_mesh(mesh, Material::default()).unwrap(), [0.01; 3], 1.0);
        let drawn = count(&studio.shoot(), |pixel| pixel == [255; 4]);
        assert!(wanted.contains(&drawn), "{topology:?} drew {drawn} pixels");
    }
}

#[test]
fn rough_white_metal_gives_back_most_of_the_light() {
    let mut studio =
        fill_view(card(Material { metallic: 1.0, roughness: 1.0, ..Material::default() }));
    studio.light_only_with(Light::sun(Vec3::new(1.0, 0.0, -1.0), Color::WHITE, 1.0));
    // White paint would be 219.
    assert!((180..219).contains(&middle(&studio.shoot())[0]));
}
