//! Detail levels: how they are made, chosen and changed.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Vec3};
use floptle_render::*;

use crate::studio::{
    BLUE, GREEN, RED, SIDE, Studio, changed, count, middle, shading, square, unlit,
};

/// A sheet of `side` by `side` cells, each of whose vertices `place` gives from two shares.
fn sheet(side: u32, place: impl Fn(f32, f32) -> Vec3) -> MeshData {
    let mut mesh = MeshData::default();
    for [x, y] in (0..(side + 1).pow(2)).map(|at| [at % (side + 1), at / (side + 1)]) {
        mesh.positions.push(place(x as f32 / side as f32, y as f32 / side as f32).into());
        if x < side && y < side {
            let (own, next) = (y * (side + 1) + x, (y + 1) * (side + 1) + x);
            mesh.indices.extend([own, own + 1, next, next, own + 1, next + 1]);
        }
    }
    mesh
}

pub(crate) fn boulder() -> MeshData {
    let mut mesh = sheet(48, |around, down| {
        let (around, down) = (around % 1.0 * std::f32::consts::TAU, down * std::f32::consts::PI);
        let ring = down.sin().max(0.0) * f32::from(down < 3.1);
        let way = Vec3::new(around.cos() * ring, down.cos(), around.sin() * ring);
        way * (0.5 + 0.04 * (way.x * 7.0).sin() * (way.y * 5.0).cos())
    });
    mesh.normals = mesh.positions.iter().map(|&it| Vec3::from(it).normalize().into()).collect();
    mesh.detail_levels = mesh.simplified();
    mesh
}

#[test]
fn far_objects_have_fewer_triangles_and_look_the_same() {
    let mut studio = Studio::daylight(SIDE * 2, SIDE * 2);
    let model = Arc::new(Model::from_mesh(boulder(), Material::default()).unwrap());
    for at in 0..200 {
        let away = f64::from(at) * 0.4;
        studio.add(
            Arc::clone(&model),
            [(f64::from(at % 9) - 4.0) * (away + 4.0) / 9.0, -1.0, -away],
            1.0,
        );
    }
    studio.effects.shadows = None;
    let (picture, stats) = (studio.shoot(), studio.renderer.stats());
    studio.effects.lod_threshold = 0.0;
    let (full, all) = (studio.shoot(), studio.renderer.stats());
    assert!(stats.triangles * 10 < all.triangles && all.triangles == 200 * 48 * 48 * 2);
    assert!(changed(&picture, &full, 48) < 0.002);
    assert!(stats.draw_calls <= all.draw_calls + boulder().detail_levels.len() as u32);
}

#[test]
fn one_level_gives_way_to_the_next_a_little_at_a_time() {
    // The coarse level is the same ball in another colour, so every pixel tells which it shows.
    let mut mesh = boulder();
    let (count_of, coarse) = (mesh.positions.len() as u32, mesh.detail_levels[1].clone());
    mesh.colors =
        [RED, GREEN].iter().flat_map(|it| vec![it.to_array(); count_of as usize]).collect();
    (mesh.positions, mesh.normals) = (mesh.positions.repeat(2), mesh.normals.repeat(2));
    let indices = coarse.indices.iter().map(|at| at + count_of).collect();
    mesh.detail_levels = vec![DetailLevel { indices, ..coarse }];
    let mut studio = Studio::plain();
    studio.add(Model::from_mesh(mesh, unlit(Color::WHITE)).unwrap(), [0.0; 3], 1.8);
    let exact = coarse.error * 1.8 / (2.0 / SIDE as f32);
    let shares = Vec::from_iter((0..40).map(|step| {
        studio.effects.lod_threshold = exact * (0.7 + step as f32 * 0.01);
        let picture = studio.shoot();
        count(&picture, |it| it[1] > 128) as f32
            / count(&picture, |it| it[0].max(it[1]) > 128) as f32
    }));
    assert_eq!((shares[0], shares[39]), (0.0, 1.0));
    assert!(
        shares.windows(2).all(|pair| (-0.01..0.5).contains(&(pair[1] - pair[0]))),
        "{shares:?}"
    );
    assert!(shares.iter().filter(|it| (0.01..0.99).contains(*it)).count() >= 5, "{shares:?}");
}

#[test]
fn each_part_of_a_level_and_each_blended_object_has_its_own() {
    let geometry = Geometry::new(boulder()).unwrap();
    let triangles = |material: Material, places: &[f32]| {
        let node = |&z: &f32| {
            let transform = Transform { translation: [0.0, 0.0, z], ..Transform::default() };
            Node { mesh: Some(0), transform, ..Node::default() }
        };
        let primitives = vec![Primitive { geometry: geometry.clone(), material }];
        let (nodes, meshes) = (places.iter().map(node).collect(), vec![Mesh { primitives }]);
        let mut studio = Studio::daylight(SIDE, SIDE);
        studio.effects.shadows = None;
        studio.add(
            Model::new(ModelData { nodes, meshes, ..ModelData::default() }).unwrap(),
            [0.0; 3],
            1.0,
        );
        studio.shoot();
        studio.renderer.stats().triangles
    };
    let [near, far, both] =
        [&[3.2][..], &[-20.0], &[3.2, -20.0]].map(|it| triangles(Material::default(), it));
    assert!(far * 10 < near && both == near + far, "{near} {far} {both}");
    let blended = Material { alpha: AlphaMode::Blend, ..Material::default() };
    assert!(triangles(blended.clone(), &[-20.0]) * 10 < triangles(blended, &[3.2]));
}

#[test]
fn leaves_edges_and_waves_are_not_simplified_away() {
    let mut crown = MeshData::default();
    for at in 0..2000 {
        let place = Vec3::from_slice(&ScatterSpot::new(Default::default(), at).random) * 4.0;
        crown.indices.extend(square().indices.iter().map(|index| index + at as u32 * 4));
        crown
            .positions
            .extend(square().positions.iter().map(|&it| (Vec3::from(it) * 0.1 + place).to_array()));
    }
    // None that has lost much is shown before a pixel is a good part of the whole.
    assert!(crown.simplified().iter().all(|level| level.error > 0.4));

    let mut water = sheet(32, |x, y| Vec3::new(x - 0.5, y - 0.5, 0.0));
    water.detail_levels = water.simplified();
    let is_on_edge = |at: &u32| water.positions[*at as usize][..2].iter().any(|it| it.abs() == 0.5);
    let kept = std::collections::BTreeSet::from_iter(
        water.detail_levels.last().unwrap().indices.iter().copied().filter(is_on_edge),
    );
    assert_eq!(kept.len(), 128);

    let waves = MaterialHandle::new(unlit(BLUE));
    waves.set_shading(Some(shading("fn vertex(input: Vertex) -> Vertex { return input; }")));
    let [flat, waving] = [MaterialHandle::new(unlit(BLUE)), waves].map(|material| {
        let mut studio = Studio::plain();
        studio.put(water.clone(), &material, [0.0; 3], 20.0);
        assert_eq!(middle(&studio.shoot()), [0, 0, 255]);
        studio.renderer.stats().triangles
    });
    assert!(flat < 400 && waving == 2048, "{flat} {waving}");
}

#[test]
fn faulty_levels_are_refused() {
    let with = |indices: Vec<u32>, error| {
        Geometry::new(MeshData { detail_levels: vec![DetailLevel { indices, error }], ..square() })
    };
    assert!(with(vec![0, 1, 4], 1.0).unwrap_err().to_string().contains("index 4"));
    assert!(with(vec![0, 1], 1.0).is_err() && with(vec![], f32::NAN).is_err());
    let mut studio = Studio::plain();
    for error in [0.0, f32::INFINITY] {
        let mesh = with(vec![0, 1, 2], error).unwrap();
        let id = studio.scene.add_mesh(&MeshHandle::from(&mesh), &MaterialHandle::new(unlit(RED)));
        studio.scene.set_position(id, DVec3::ZERO);
        studio.shoot();
        assert_eq!(studio.renderer.stats().triangles, if error == 0.0 { 1 } else { 2 });
        studio.scene.remove(id);
    }
}
