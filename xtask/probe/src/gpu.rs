//! The rungs that need WebGPU: a device, the shaders, and a picture.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat};
use floptle_render::host::{Connection, Offscreen, request_device};
use floptle_render::*;
use wasm_bindgen::prelude::*;

async fn connect() -> Connection {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    request_device(&instance, None).await.unwrap()
}

/// The second rung.
#[wasm_bindgen]
pub async fn device() -> String {
    let Connection { adapter, device, .. } = connect().await;
    assert_eq!(adapter.get_info().backend, wgpu::Backend::BrowserWebGpu);
    // A browser adds this mark to every device that is not in compatibility mode.
    let optional = device.features() - wgpu::Features::CORE_FEATURES_AND_LIMITS;
    assert_eq!(optional, adapter.features() & floptle_render::Renderer::TEXTURE_FEATURES);
    let (limits, defaults) = (device.limits(), wgpu::Limits::defaults());
    assert_eq!(limits.max_texture_dimension_2d, defaults.max_texture_dimension_2d);
    assert_eq!(limits.max_storage_buffer_binding_size, defaults.max_storage_buffer_binding_size);
    "default limits, no optional feature but compressed textures".into()
}

/// The third rung. `files` is the text of each built-in pass.
#[wasm_bindgen]
pub async fn shaders(files: Vec<String>) -> String {
    let Connection { device, .. } = connect().await;
    let refusal = async |source: String| {
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        drop(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
        scope.pop().await
    };
    let desktop_only = "fn f(a: bool) -> bool { return a && a || a; }";
    assert!(refusal(desktop_only.into()).await.is_some(), "the compiler refuses nothing");

    for wgsl in &files {
        let module = match wgsl.contains(": Fragment") {
            true => graph::MeshProgram::module(wgsl),
            false => graph::Program::module(wgsl),
        };
        if let Some(error) = refusal(module).await {
            panic!("{}: {error}", wgsl.lines().next().unwrap());
        }
    }
    format!("{} modules", files.len())
}

/// A red bar that stands on the origin, and a green one above it that follows the second joint.
fn painted_arm() -> Model {
    let mut mesh = MeshData::default();
    for (joint, color) in [(0, [1.0, 0.0, 0.0, 1.0]), (1, [0.0, 1.0, 0.0, 1.0])] {
        let (bottom, first) = (f32::from(joint), u32::from(joint) * 4);
        let corners = [[-0.2, 0.0], [0.2, 0.0], [0.2, 1.0], [-0.2, 1.0]];
        mesh.positions.extend(corners.map(|[x, y]| [x, bottom + y, 0.0]));
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        mesh.colors.extend([color; 4]);
        mesh.joints.extend([[joint, 0, 0, 0]; 4]);
        mesh.weights.extend([[1.0, 0.0, 0.0, 0.0]; 4]);
    }
    let material = Material { unlit: true, ..Material::default() };
    let primitives = vec![Primitive { geometry: Geometry::new(mesh).unwrap(), material }];
    let skinned = Node { mesh: Some(0), skin: Some(0), ..Node::default() };
    let data = ModelData {
        nodes: vec![Node::default(), Node::default(), skinned],
        meshes: vec![Mesh { primitives }],
        skins: vec![Skin { joints: vec![0, 1], ..Skin::default() }],
        ..ModelData::default()
    };
    Model::new(data).unwrap()
}

/// Along a slanted edge every row differs from the last, unless three were made from two.
fn most_changes_in_three_rows(picture: &Picture) -> usize {
    let rows: Vec<&[u8]> = picture.pixels().chunks(picture.width() as usize * 4).collect();
    let changes = |three: &[&[u8]]| three.windows(2).filter(|pair| pair[0] != pair[1]).count();
    rows.chunks(3).map(changes).max().unwrap()
}

/// The fourth rung.
#[wasm_bindgen]
pub async fn picture() -> String {
    let model = Arc::new(painted_arm());
    let mut pose = model.rest_pose().clone();
    pose.transforms_mut()[1].rotation = Quat::from_rotation_z(-FRAC_PI_2 - 0.1).to_array();
    let mut scene = Scene::new();
    scene.environment.sky = Sky::Color(Color::linear(0.0, 0.0, 1.0));
    let arm = scene.add(&model);
    scene.set_pose(arm, &pose);

    // One unit is 60 pixels, and the origin is in the middle.
    let projection = Projection::Orthographic { height: 6.0 };
    let camera = Camera { position: DVec3::Z, projection, ..Camera::default() };
    let effects =
        Effects { retro_height: Some(240), tone_mapping: ToneMapping::None, ..Effects::default() };
    let Connection { device, queue, .. } = connect().await;
    let target = Offscreen::new(&device, &queue, 640, 360).unwrap();
    let mut renderer = Renderer::new(&device, &queue);
    let picture = target.capture(&mut renderer, &scene, camera, &effects).await.unwrap();

    let [red, green, blue] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    assert_eq!(picture.pixel(320, 150), red, "the bar that stands still");
    assert_eq!(picture.pixel(410, 189), green, "where the joint has swung the other bar");
    assert_eq!(picture.pixel(320, 90), blue, "where that bar is at rest");

    let effects = Effects { retro_height: None, ..effects };
    let full = target.capture(&mut renderer, &scene, camera, &effects).await.unwrap();
    assert_eq!([&picture, &full].map(most_changes_in_three_rows), [1, 2], "240 rows, and 360");
    let is_crisp =
        picture.pixels().chunks(4).all(|pixel| [red, green, blue].iter().any(|c| c == pixel));
    assert!(is_crisp, "the upscale blended colours");
    "skinned, painted, 240 rows at 640×360".into()
}
