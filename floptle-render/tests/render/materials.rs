//! The base model, glTF's material extensions, tangents, and the mipmaps of cutouts.

use std::sync::Arc;

use floptle_render::glam::{Affine2, DVec3, Quat, Vec3};
use floptle_render::*;
use serde_json::{Value, json};

use crate::files::{F32, File, U16, load_with};
use crate::studio::*;

fn srgb(light: f32) -> [u8; 3] {
    [(Color::linear(light, 0.0, 0.0).to_srgb()[0] * 255.0).round() as u8; 3]
}

/// The same light from every side, and no other.
fn furnace(light: f32) -> Studio {
    let (mut studio, gray) = (Studio::plain(), Color::WHITE.scaled(light));
    studio.light_only_with(Light::sun(Vec3::NEG_Z, Color::WHITE, 0.0));
    let environment = &mut studio.scene.environment;
    (environment.ambient_above, environment.ambient_below) = (gray, gray);
    environment.sky = Sky::Color(gray);
    studio
}

fn extended(base_color: Color, roughness: f32, own: MaterialExtensions) -> Material {
    Material { base_color, roughness, extensions: Some(own.into()), ..Material::default() }
}

fn ball_in(mut studio: Studio, material: Material) -> Picture {
    studio.add(Model::shape(Shape::Sphere, material), [0.0; 3], 1.9);
    studio.shoot()
}

fn under_a_sun() -> Studio {
    let mut studio = Studio::plain();
    studio.light_only_with(Light::sun(Vec3::NEG_Z, Color::WHITE, 1.0));
    studio
}

fn one_pixel(pixel: [u8; 4]) -> Vec<u8> {
    Picture::new(1, 1, pixel.into()).unwrap().to_png()
}

fn with_material(material: Value) -> File {
    let mut file = File::triangle().textured("a.png");
    file.json["materials"] = json!([material]);
    file
}

fn compressed(file: &File) -> Vec<u8> {
    let place = |picture: ModelPicture, _| match picture {
        ModelPicture::Beside(name) => Ok(name.to_owned()),
        ModelPicture::Embedded(_) => Err("none is embedded"),
    };
    compress_model(&file.glb(), false, |_| Err("none is beside"), place).unwrap()
}

#[test]
fn a_white_ball_vanishes_in_an_even_light_whatever_it_is_made_of() {
    let plain = MaterialExtensions::default;
    let layered = [
        None,
        Some(MaterialExtensions { clearcoat: 1.0, clearcoat_roughness: 0.3, ..plain() }),
        Some(MaterialExtensions { sheen_color: Color::WHITE, sheen_roughness: 0.5, ..plain() }),
        Some(MaterialExtensions { transmission: 1.0, thickness: 0.2, ..plain() }),
        Some(MaterialExtensions { transmission: 1.0, ..plain() }),
        Some(MaterialExtensions { anisotropy: 1.0, ior: 2.0, ..plain() }),
    ];
    for own in layered {
        let mut studio = furnace(0.5);
        for (at, (metallic, roughness)) in
            [(0.0, 0.0), (0.0, 1.0), (1.0, 0.3), (1.0, 1.0)].into_iter().enumerate()
        {
            let extensions = own.clone().map(Arc::new);
            let material = Material { metallic, roughness, extensions, ..Material::default() };
            let place = [(at % 2) as f64 - 0.5, (at / 2) as f64 - 0.5, 0.0];
            studio.add(Model::shape(Shape::Sphere, material), place, 0.9);
        }
        let wanted = srgb(0.5)[0];
        assert_eq!(count(&studio.shoot(), |it| it[1].abs_diff(wanted) > 2), 0, "{own:?}");
    }
}

#[test]
fn ior_and_specular_set_what_is_reflected_head_on() {
    let plain = MaterialExtensions::default;
    let seen = |own| middle(&ball_in(furnace(1.0), extended(Color::BLACK, 0.0, own)));
    assert_near(seen(MaterialExtensions { ior: 3.0, ..plain() }), srgb(0.25));
    assert_near(seen(MaterialExtensions { ior: 3.0, specular: 0.5, ..plain() }), srgb(0.125));
    assert_near(seen(MaterialExtensions { specular: 0.0, ..plain() }), [0; 3]);
    let red = seen(MaterialExtensions { ior: 3.0, specular_color: RED, ..plain() });
    assert!(red[0].abs_diff(srgb(0.25)[0]) <= 2 && red[1] < 16, "{red:?}");
}

#[test]
fn occlusion_dims_a_rough_reflection() {
    let shaded = Material {
        metallic: 1.0,
        roughness: 1.0,
        occlusion_texture: Some(strip(&[[64; 4]])),
        ..Material::default()
    };
    assert_near(middle(&ball_in(furnace(1.0), shaded)), srgb(0.25));
}

#[test]
fn varnish_adds_a_sharp_highlight_where_its_texture_says() {
    let coat = |textures| MaterialExtensions {
        clearcoat: 1.0,
        clearcoat_roughness: 0.3,
        textures,
        ..Default::default()
    };
    let mask = Texture { second_uvs: true, ..strip(&[[0; 4], [255; 4]]) };
    let second_uvs = square().uvs.iter().map(|uv| [1.0 - uv[0], uv[1]]).collect();
    let material = extended(Color::BLACK, 1.0, coat(vec![(ExtensionMap::Clearcoat, mask)]));
    let mut studio = under_a_sun();
    let model = Model::from_mesh(MeshData { second_uvs, ..square() }, material).unwrap();
    studio.add(model, [0.0; 3], 2.0);
    let picture = studio.shoot();
    assert!(at(&picture, -0.5, 0.0)[0] > 250 && at(&picture, 0.5, 0.0)[0] < 40);
}

#[test]
fn cloth_glows_at_its_edges() {
    let own = MaterialExtensions { sheen_color: RED, sheen_roughness: 0.4, ..Default::default() };
    let picture = ball_in(furnace(1.0), extended(Color::BLACK, 1.0, own));
    let redness = |x| i32::from(at(&picture, x, 0.0)[0]) - i32::from(at(&picture, x, 0.0)[1]);
    assert!(redness(0.9) > redness(0.0) + 50, "{} {}", redness(0.9), redness(0.0));
}

#[test]
fn anisotropy_stretches_a_highlight_along_its_direction() {
    let spans = |anisotropy_rotation| {
        let own = MaterialExtensions { anisotropy: 0.7, anisotropy_rotation, ..Default::default() };
        let material = Material { metallic: 1.0, ..extended(Color::WHITE, 0.3, own) };
        let picture = ball_in(under_a_sun(), material);
        [at(&picture, 0.4, 0.0)[0], at(&picture, 0.0, 0.4)[0]]
    };
    let ([wide, low], [narrow, tall]) = (spans(0.0), spans(std::f32::consts::FRAC_PI_2));
    assert!(wide > low + 100 && tall > narrow + 100, "{wide} {low} {narrow} {tall}");
}

#[test]
fn a_film_reflects_most_the_colour_that_it_is_a_quarter_wave_thick_for() {
    let seen = |nanometres| {
        let own = MaterialExtensions {
            iridescence: 1.0,
            iridescence_ior: 2.0,
            iridescence_thickness: [0.0, nanometres],
            ..Default::default()
        };
        middle(&ball_in(furnace(1.0), extended(Color::BLACK, 0.0, own)))
    };
    // Three quarters of a wave of 540 nm, and then a whole one.
    let (green, purple) = (seen(202.0), seen(270.0));
    assert!(green[1] > green[0].max(green[2]) + 10, "{green:?}");
    assert!(purple[1] + 20 < purple[0].min(purple[2]), "{purple:?}");
    assert_near(seen(0.0), srgb(0.04));
}

/// In the dark, before a wall that is white on the right.
fn before_an_edge(roughness: f32, own: MaterialExtensions) -> (Studio, ObjectId) {
    let mut studio = furnace(0.0);
    studio.add(card(unlit(Color::WHITE)), [2.0, 0.0, -3.0], 4.0);
    let glass = MaterialExtensions { transmission: 1.0, specular: 0.0, ..own };
    let id = studio.add(card(extended(Color::WHITE, roughness, glass)), [0.0; 3], 2.0);
    (studio, id)
}

/// How many pixels of the middle row are bright, in each channel.
fn bright_in_row(picture: &Picture) -> [usize; 3] {
    [0, 1, 2].map(|at| (0..SIDE).filter(|&x| picture.pixel(x, MIDDLE)[at] > 187).count())
}

#[test]
fn thick_glass_bends_light_by_snells_law_and_parts_its_colours() {
    let slanted = |own| {
        let (mut studio, id) = before_an_edge(0.0, own);
        studio.scene.set_transform(id, DVec3::ZERO, Quat::from_rotation_y(0.8), Vec3::splat(2.0));
        bright_in_row(&studio.shoot())
    };
    assert_eq!(slanted(MaterialExtensions::default()), [48; 3]);
    let thick = MaterialExtensions { thickness: 0.5, ..Default::default() };
    let shift = (0.8 - (0.8_f32.sin() / 1.5).asin()).sin() * MIDDLE as f32;
    assert_eq!(slanted(thick.clone()), [48 - shift.round() as usize; 3]);
    let [red, green, blue] = slanted(MaterialExtensions { dispersion: 10.0, ..thick });
    assert!(red > green && green > blue, "{red} {green} {blue}");
}

#[test]
fn glass_absorbs_by_its_thickness_in_the_world_and_blurs_by_its_roughness() {
    let tinted = MaterialExtensions {
        thickness: 1.0,
        attenuation_color: Color::WHITE.scaled(0.5),
        attenuation_distance: 1.0,
        ..Default::default()
    };
    assert_near(at(&before_an_edge(0.0, tinted).0.shoot(), 0.5, 0.0), srgb(0.25));

    let beside_the_edge = |roughness, ior| {
        let own = MaterialExtensions { ior, ..Default::default() };
        at(&before_an_edge(roughness, own).0.shoot(), -0.1, 0.0)[0]
    };
    assert_eq!([beside_the_edge(0.0, 1.5), beside_the_edge(0.7, 1.0)], [0; 2]);
    assert!((90..187).contains(&beside_the_edge(0.7, 1.5)), "{}", beside_the_edge(0.7, 1.5));
}

#[test]
fn a_pane_shows_the_translucent_things_behind_it() {
    let (mut studio, _) = before_an_edge(0.0, MaterialExtensions::default());
    let smoke = Material { alpha: AlphaMode::Blend, ..unlit(RED.with_alpha(0.5)) };
    studio.add(card(smoke), [0.0, 0.0, -1.0], 2.0);
    let (picture, half) = (studio.shoot(), srgb(0.5)[0]);
    assert_near(at(&picture, -0.5, 0.0), [half, 0, 0]);
    assert_near(at(&picture, 0.5, 0.0), [255, half, half]);
}

#[test]
fn a_shader_and_extensions_share_a_material_and_its_six_pictures() {
    let textures = vec![(ExtensionMap::SpecularColor, strip(&[[0, 255, 0, 255]]))];
    let own = MaterialExtensions { ior: 3.0, textures, ..Default::default() };
    for pictures in [5, 6] {
        let declared = String::from_iter((0..pictures).map(|n| format!("var p{n}: data_texture;")));
        let body = "result.color = vec3f(0.0); result.emissive.b = textureLoad(p4, vec2i(), 0).r;";
        let material = shaded(extended(RED, 0.0, own.clone()), surface(&declared, body));
        let mut studio = furnace(1.0);
        studio.put(square(), &material, [0.0; 3], 2.0);
        if pictures == 6 {
            let error = (0..9).find_map(|_| studio.frame().err()).unwrap();
            assert!(error.to_string().contains("room for six pictures"), "{error}");
        } else {
            assert_near(middle(&studio.shoot()), [3, srgb(0.25)[0], 255]);
        }
    }
}

#[test]
fn specular_glossiness_takes_its_reflection_from_its_texture() {
    let file = with_material(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [0, 0, 1, 1],
        "specularFactor": [0.5, 0.5, 0.5],
        "specularGlossinessTexture": { "index": 0 },
    } } }));
    for bytes in [file.glb(), compressed(&file)] {
        let mut studio = furnace(1.0);
        let model = load_with(bytes, &[("a.png", &one_pixel([255, 0, 0, 255]))]).unwrap();
        studio.add(model, [0.0; 3], 1.0);
        assert_near(middle(&studio.shoot()), [srgb(0.5)[0], 3, srgb(0.5)[0]]);
    }
}

#[test]
fn every_extensions_numbers_are_read_and_those_that_change_nothing_are_dropped() {
    let read = |extensions: Value| {
        let mut file = with_material(json!({ "extensions": extensions }));
        file.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
        file.load().unwrap().data().meshes[0].primitives[0].material.extensions.clone()
    };
    assert_eq!(
        read(json!({ "KHR_materials_ior": { "ior": 1.5 }, "KHR_materials_sheen": {} })),
        None
    );
    let all = read(json!({
        "KHR_materials_ior": { "ior": 2 },
        "KHR_materials_specular": { "specularFactor": 0.1, "specularColorFactor": [1, 0, 0] },
        "KHR_materials_clearcoat": { "clearcoatFactor": 0.2, "clearcoatRoughnessFactor": 0.3 },
        "KHR_materials_sheen": { "sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.4 },
        "KHR_materials_transmission": { "transmissionFactor": 0.5 },
        "KHR_materials_volume": { "thicknessFactor": 3, "attenuationDistance": 4, "attenuationColor": [0, 0, 1] },
        "KHR_materials_dispersion": { "dispersion": 5 },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.6, "iridescenceIor": 6, "iridescenceThicknessMinimum": 7, "iridescenceThicknessMaximum": 8,
        },
        "KHR_materials_anisotropy": { "anisotropyStrength": 0.7, "anisotropyRotation": 9 },
    }));
    let wanted = MaterialExtensions {
        ior: 2.0,
        specular: 0.1,
        specular_color: RED,
        clearcoat: 0.2,
        clearcoat_roughness: 0.3,
        sheen_color: GREEN,
        sheen_roughness: 0.4,
        transmission: 0.5,
        thickness: 3.0,
        attenuation_distance: 4.0,
        attenuation_color: BLUE,
        dispersion: 5.0,
        iridescence: 0.6,
        iridescence_ior: 6.0,
        iridescence_thickness: [7.0, 8.0],
        anisotropy: 0.7,
        anisotropy_rotation: 9.0,
        ..Default::default()
    };
    assert_eq!(all.as_deref(), Some(&wanted));
}

#[test]
fn a_variant_changes_an_objects_materials_and_survives_compression() {
    let mut file = File::triangle().textured("a.png");
    let plain = json!({ "extensions": { "KHR_materials_unlit": {} } });
    file.json["materials"].as_array_mut().unwrap().push(plain);
    file.json["extensions"] = json!({ "KHR_materials_variants": { "variants": [{ "name": "same" }, { "name": "green" }] } });
    file.primitive()["material"] = 1.into();
    let mappings = |variant| json!({ "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [variant] }] } });
    file.primitive()["extensions"] = mappings(1);
    let model = load_with(compressed(&file), &[("a.png", &one_pixel([0, 255, 0, 255]))]).unwrap();
    let (model, mut studio) = (Arc::new(model.node_alone(0).unwrap()), Studio::plain());
    let id = studio.add(Arc::clone(&model), [0.0; 3], 1.0);
    for (name, wanted) in [("green", [0, 255, 0]), ("same", [255; 3]), ("none", [255; 3])] {
        studio.scene.set_variant(id, model.find_variant(name));
        assert_near(middle(&studio.shoot()), wanted);
    }
    file.primitive()["extensions"] = mappings(2);
    assert!(file.load().unwrap_err().to_string().contains("variant 2"));
}

#[test]
fn a_texture_may_follow_any_set_of_coordinates_and_what_is_ignored_is_named() {
    let mut file = File::triangle().textured("a.png");
    for (set, u) in [0.25_f32, 0.25, 0.75].into_iter().enumerate() {
        let uvs = file.add(F32, "VEC2", &[[u, 0.5]; 3]);
        file.primitive()["attributes"][format!("TEXCOORD_{set}")] = uvs.into();
    }
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 2.into();
    let picture = strip(&[[255, 0, 0, 255], [0, 255, 0, 255]]).picture.to_png();
    for bytes in [file.glb(), compressed(&file)] {
        assert_eq!(ignored_in_model(&bytes).unwrap(), [""; 0]);
        let mut studio = Studio::plain();
        studio.add(load_with(bytes, &[("a.png", &picture)]).unwrap(), [0.0; 3], 1.0);
        assert_near(middle(&studio.shoot()), [0, 255, 0]);
    }

    let material = &mut file.json["materials"][0];
    material["normalTexture"] = json!({ "index": 0 });
    material["emissiveTexture"] = json!({ "index": 0, "texCoord": 1 });
    material["extensions"]["VENDOR_fur"] = json!({});
    let ignored = ignored_in_model(&file.glb()).unwrap();
    assert!(matches!(&ignored[..], [a, b] if a.contains("VENDOR_fur") && b.contains("TEXCOORD_1")));
}

#[test]
fn tangents_are_made_for_a_normal_map_and_split_where_it_is_mirrored() {
    // Two triangles that share their upright edge, and show the same half of the picture.
    let mut file = with_material(json!({ "normalTexture": { "index": 0 } }));
    let places = [[0.0_f32, 1.0, 0.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]];
    let attributes = json!({
        "POSITION": file.add(F32, "VEC3", &places),
        "NORMAL": file.add(F32, "VEC3", &[[0.0_f32, 0.0, 1.0]; 4]),
        "TEXCOORD_0": file.add(F32, "VEC2", &[[0.0_f32, 0.0], [0.0, 1.0], [1.0, 0.5], [1.0, 0.5]]),
    });
    let indices = file.add(U16, "SCALAR", &[0_u16, 1, 2, 0, 3, 1]);
    *file.primitive() = json!({ "attributes": attributes, "indices": indices, "material": 0 });
    let model = load_with(file.glb(), &[("a.png", &one_pixel([128, 128, 255, 255]))]).unwrap();
    let geometry = &model.data().meshes[0].primitives[0].geometry;
    assert_eq!(geometry.data().positions, places, "gameplay sees the file's own vertices");
    let drawn = geometry.drawn_data();
    let corners = Vec::from_iter(drawn.indices.iter().map(|&at| drawn.tangents[at as usize]));
    assert_eq!(corners, [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat());

    let crowded = MeshData { indices: [0, 1, 2].repeat(2000), ..square() };
    let crowded = Geometry::new(crowded).unwrap().with_tangents(false, Affine2::IDENTITY);
    assert!(crowded.drawn_data().tangents.is_empty());
}

fn painted(side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    let pixels = (0..side * side).flat_map(|at| pixel(at % side, at / side)).collect();
    Texture::new(Picture::new(side, side, pixels).unwrap())
}

#[test]
fn far_leaves_and_fences_cover_as_much_as_near_ones() {
    let leaves = |x: u32, y: u32| {
        (x / 3 * 7919 + y / 3 * 104_729).wrapping_mul(x / 3 + 31 * (y / 3) + 1) % 101 < 23
    };
    let fence = |x: u32, y: u32| x.is_multiple_of(8) || y.is_multiple_of(8);
    for is_solid in [&leaves as &dyn Fn(u32, u32) -> bool, &fence] {
        let texture = painted(512, |x, y| [255, 255, 255, if is_solid(x, y) { 255 } else { 0 }]);
        let near = texture.picture.mean_rgba()[3] / 255.0;
        let model = Arc::new(card(Material { alpha: AlphaMode::Cutout(0.5), ..showing(texture) }));
        for size in [2.0, 1.3, 1.0, 0.6] {
            let mut studio = Studio::plain();
            studio.add(Arc::clone(&model), [0.0; 3], size);
            let light = |it: [u8; 4]| f64::from(Color::srgb(f32::from(it[0]) / 255.0, 0.0, 0.0).r);
            let covered: f64 = pixels(&studio.shoot()).map(light).sum();
            let far = covered / f64::from(size * MIDDLE as f32).powi(2);
            assert!((far - near).abs() < 0.08, "{far} at {size}, and {near} from near");
        }
    }
}

#[test]
fn stripes_that_run_into_the_distance_stay_sharp() {
    let stripes = painted(128, |x, _| if x / 4 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let mut studio = Studio::plain();
    let id = studio.add(card(showing(stripes)), [0.0; 3], 2.0);
    studio.scene.set_transform(id, DVec3::ZERO, Quat::from_rotation_x(-1.42), Vec3::splat(2.0));
    let picture = studio.shoot();
    let row = Vec::from_iter((8..SIDE - 8).map(|x| picture.pixel(x, MIDDLE)[0]));
    assert!(row.iter().max().unwrap() - row.iter().min().unwrap() > 100, "{row:?}");
}
