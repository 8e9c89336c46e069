//! What the GPU holds, and how fast it is filled.

use std::sync::Arc;

use floptle_render::*;

use crate::studio::*;

/// Green, but for a red last row.
fn tall_picture(width: u32, height: u32) -> Texture {
    let mut pixels = [0, 255, 0, 255].repeat((width * (height - 1)) as usize);
    pixels.extend([255, 0, 0, 255].repeat(width as usize));
    Texture::new(Picture::new(width, height, pixels).unwrap())
}

#[test]
fn identical_pictures_reach_the_gpu_once() {
    let mut studio = Studio::plain();
    studio.add(card(showing(tall_picture(64, 64))), [0.0; 3], 1.0);
    studio.shoot();
    let one = studio.renderer.memory();
    assert_eq!(one.pictures, (0..7).map(|level| 4 << (level * 2)).sum::<u64>());

    studio.add(card(Material { base_color: RED, ..showing(tall_picture(64, 64)) }), [0.0; 3], 1.0);
    assert!(studio.frame().unwrap().uploaded_bytes < 1000);
    assert_eq!(studio.renderer.memory(), one);
}

#[test]
fn a_large_picture_and_a_large_mesh_are_spread_over_frames() {
    // The square comes last, so it shows only if the whole mesh arrives intact.
    let padding = 1_000_000;
    let MeshData { positions, uvs, indices, .. } = square();
    let mesh = MeshData {
        positions: [vec![[0.0; 3]; padding], positions].concat(),
        uvs: [vec![[0.0; 2]; padding], uvs].concat(),
        indices: indices.iter().map(|index| index + padding as u32).collect(),
        ..MeshData::default()
    };
    let mut studio = Studio::plain();
    studio.add(Model::from_mesh(mesh, showing(tall_picture(2048, 2048))).unwrap(), [0.0; 3], 1.0);
    let frames = [(); 3].map(|()| {
        let stats = studio.frame().unwrap();
        assert!(stats.uploaded_bytes <= Renderer::UPLOAD_BUDGET);
        (stats.objects, studio.renderer.uploads_pending())
    });
    // It does not wait for more of the picture than its preview.
    assert_eq!(frames[..2], [(0, true), (1, true)]);
    assert_near(middle(&studio.read()), [0, 255, 0]);
}

#[test]
fn a_model_stays_while_it_is_held_and_is_then_freed() {
    let mut studio = Studio::plain();
    let model = Arc::new(card(showing(tall_picture(64, 64))));
    studio.renderer.preload(&model);
    assert!(studio.renderer.uploads_pending());
    studio.frame().unwrap();
    let id = studio.add(model.clone(), [0.0; 3], 1.0);
    assert_eq!(studio.frame().unwrap().uploaded_bytes, 0);
    studio.scene.remove(id);
    studio.frame().unwrap();
    assert!(studio.renderer.memory().geometry > 0);

    drop(model);
    studio.frame().unwrap();
    let memory = studio.renderer.memory();
    assert_eq!((memory.geometry, memory.pictures), (0, 0));
}

#[test]
fn a_model_dropped_before_its_upload_costs_nothing() {
    let mut studio = Studio::plain();
    studio.renderer.preload(&Arc::new(card(showing(tall_picture(64, 64)))));
    assert_eq!(studio.frame().unwrap().uploaded_bytes, 0);
    assert!(!studio.renderer.uploads_pending());
}

#[test]
fn memory_levels_off_as_models_come_and_go() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    let totals = (1..40).map(|height| {
        let mesh = MeshData { positions: vec![[0.0; 3]; 6000], ..MeshData::default() };
        let id = studio.add(
            Model::from_mesh(mesh, showing(tall_picture(8, 8 + height % 2))).unwrap(),
            [0.0; 3],
            1.0,
        );
        studio.frame().unwrap();
        studio.scene.remove(id);
        studio.renderer.memory().total()
    });
    let totals: Vec<_> = totals.collect();
    assert_eq!(totals[2..4], totals[36..38]);
}

#[test]
fn a_picture_past_the_devices_limit_is_scaled_down() {
    let side = GPU.device.limits().max_texture_dimension_2d;
    let halves = [[255, 0, 0, 255], [0, 0, 255, 255]].map(|pixel| vec![pixel; side as usize - 1]);
    let mut studio = Studio::plain();
    studio.add(card(showing(strip(&halves.concat()))), [0.0; 3], 2.0);
    let picture = studio.shoot();
    assert_near(at(&picture, -0.5, 0.0), [255, 0, 0]);
    assert_near(at(&picture, 0.5, 0.0), [0, 0, 255]);
    assert!(studio.renderer.memory().pictures < u64::from(side) * 8);
}

#[test]
fn a_model_in_another_material_shares_its_vertices() {
    let (mut studio, red) = (Studio::plain(), card(unlit(RED)));
    let mut data = red.data().clone();
    data.meshes[0].primitives[0].material = unlit(BLUE);
    let first = studio.add(red, [0.0; 3], 1.0);
    assert!(studio.frame().unwrap().uploaded_bytes > 0);
    let second = studio.add(Model::new(data).unwrap(), [0.0; 3], 1.0);
    assert_eq!(studio.frame().unwrap().uploaded_bytes, 0);
    studio.scene.remove(first);
    assert_eq!(middle(&studio.shoot()), [0, 0, 255]);
    studio.scene.remove(second);
    studio.frame().unwrap();
    assert_eq!(studio.renderer.memory().geometry, 0);
}
