//! What the project's pictures take on the GPU, and how they look there.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use floptle_fs::{Files, FolderFiles};
use floptle_player::FileKind;
use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::{Connection, Offscreen, request_device};
use floptle_render::{
    Camera, Effects, Material, Model, Picture, Projection, Renderer, Scene, Shape, Texture,
    ToneMapping, strip_metadata, wgpu,
};

use crate::row;

/// Draws each picture a texel to a pixel, as the default settings ship it.
pub(crate) fn memory_and_loss(project: &Path) -> Result<()> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let Connection { device, queue, .. } = pollster::block_on(request_device(&instance, None))?;
    let (files, mut renderer) = (FolderFiles::new(project)?, Renderer::new(&device, &queue));
    let mut effects = Effects::default();
    (effects.tone_mapping, effects.shadows, effects.msaa) = (ToneMapping::None, None, false);
    let mut camera = Camera::looking_at(DVec3::Z * 4.0, DVec3::ZERO);
    camera.projection = Projection::Orthographic { height: 1.0 };

    let (mut before, mut after, mut decibels) = (0, 0, Vec::new());
    for path in files.list()?.iter().filter(|path| FileKind::of(path) == FileKind::Picture) {
        let picture = Arc::new(Picture::decode(&files.read(path)?)?);
        let (width, height, mut scene) = (picture.width(), picture.height(), Scene::new());
        let base_texture = Some(Texture::new(Arc::clone(&picture)));
        let material = Material { base_texture, unlit: true, ..Material::default() };
        let id = scene.add(&Arc::new(Model::shape(Shape::Box, material)));
        scene.set_transform(
            id,
            DVec3::ZERO,
            Quat::IDENTITY,
            Vec3::new(width as f32 / height as f32, 1.0, 1.0),
        );
        let target = Offscreen::new(&device, &queue, width, height)?;
        let drawn = pollster::block_on(target.capture(&mut renderer, &scene, camera, &effects))?;
        after += renderer.memory().pictures;
        let levels = 0..=width.max(height).ilog2();
        before += levels
            .map(|at| u64::from((width >> at).max(1) * (height >> at).max(1)) * 4)
            .sum::<u64>();

        let pixels = picture.pixels().chunks(4).zip(drawn.pixels().chunks(4));
        let errors =
            pixels.flat_map(|(a, b)| (0..3).map(|at| u64::from(a[at].abs_diff(b[at])).pow(2)));
        let noise = errors.sum::<u64>() as f64 / f64::from(width * height * 3);
        decibels.push(10.0 * (255.0 * 255.0 / noise).log10());
    }
    decibels.sort_by(f64::total_cmp);
    let (family, share) = (device.features().features_webgpu, after as f64 / before as f64);
    let figure = format!(
        "{:.1} MB against {:.1} as RGBA8: {share:.4}",
        after as f64 / 1e6,
        before as f64 / 1e6
    );
    row(
        &format!("GPU memory for its pictures, with {family:?}"),
        figure,
        "A quarter",
        Some(after * 4 <= before),
    );
    let figure = format!(
        "{:.1} dB in the median and {:.1} at worst",
        decibels[decibels.len() / 2],
        decibels[0]
    );
    row("Their colour's PSNR as drawn", figure, "36 dB", Some(decibels[0] >= 36.0));
    Ok(())
}

/// Compression needs no other file, so only the previews add to the pictures' download.
pub(crate) fn download(export: &dyn Files) -> Result<()> {
    let (mut with, mut without) = (0, 0);
    for path in export.list()?.iter().filter(|path| FileKind::of(path) == FileKind::Picture) {
        let file = export.read(path)?;
        (with, without) = (with + file.len(), without + strip_metadata(&file).len());
    }
    let ratio = with as f64 / without as f64;
    row(
        "Its pictures' download, against their files alone",
        format_args!("{ratio:.3}×"),
        "At most 1.3×",
        Some(ratio <= 1.3),
    );
    Ok(())
}
