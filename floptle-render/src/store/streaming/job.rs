//! One change to one streamed texture, made over as many draws as it needs.

use std::sync::{Arc, Weak};

use super::super::pictures::Progress;
use super::super::uploads::Rows;
use super::encoder::{Encoder, Encoding};
use super::{Entry, GpuTexture, Turn};
use crate::{ColorCount, TextureLayout};

pub(super) struct Job {
    made: Arc<GpuTexture>,
    skipped: u32,
    task: Task,
}

enum Task {
    /// Decodes the whole picture.
    Load(Rows, Progress),
    /// Both take the present texture's levels, from one of them on.
    Copy(Arc<GpuTexture>, u32),
    Encode(Encoding),
}

impl Job {
    /// The next step toward the plan, if `entry` is not there yet.
    pub(super) fn new(turn: &Turn, entry: &Entry, held: &GpuTexture) -> Option<Self> {
        let (gpu, format) = (turn.gpu, entry.format(turn.gpu, turn.settings));
        let new_texture = |layout| {
            let mut texture = GpuTexture::new(gpu, layout);
            texture.reading = entry.reading;
            Arc::new(texture)
        };
        let stream = held.stream()?;
        let source = stream.current.clone().zip(entry.skipped).filter(|(current, skipped)| {
            let has_lost_detail =
                current.view.texture().format().is_compressed() && !format.is_compressed();
            *skipped <= entry.wanted && !has_lost_detail
        });
        let Some((source, skipped)) = source else {
            let picture = stream.owners.iter().find_map(Weak::upgrade)?;
            let layout =
                TextureLayout::new(entry.reading.format(), entry.size).with_generated_mips();
            let made = new_texture(layout);
            let color_count = entry.reading.is_color().then(ColorCount::default);
            let task = Task::Load(
                Rows::of(&picture, &made),
                Progress { color_count, ..Progress::default() },
            );
            return Some(Self { made, skipped: 0, task });
        };
        if (skipped, source.view.texture().format()) == (entry.wanted, format) {
            return None;
        }
        let made = new_texture(entry.layout(format, entry.wanted));
        let task = match format.is_compressed() {
            true => Task::Encode(Encoding::new(gpu, source, entry.wanted - skipped, &made)),
            false => Task::Copy(source, entry.wanted - skipped),
        };
        Some(Self { made, skipped: entry.wanted, task })
    }

    /// Gives the new texture once it is whole.
    pub(super) fn step(
        &mut self,
        turn: &mut Turn,
        encoder: &mut Encoder,
    ) -> Option<Arc<GpuTexture>> {
        let made = &self.made;
        let is_done = match &mut self.task {
            Task::Load(rows, progress) => {
                rows.fill(turn.gpu, turn.commands, (made, progress), turn.mipmaps, turn.left)
            }
            Task::Encode(encoding) => encoding.step(turn, encoder, made),
            Task::Copy(source, first) => {
                let (from, to) = (source.view.texture(), made.view.texture());
                for mip_level in 0..to.mip_level_count() {
                    turn.commands.copy_texture_to_texture(
                        wgpu::TexelCopyTextureInfo {
                            mip_level: mip_level + *first,
                            ..from.as_image_copy()
                        },
                        wgpu::TexelCopyTextureInfo { mip_level, ..to.as_image_copy() },
                        to.size().mip_level_size(mip_level, to.dimension()),
                    );
                }
                true
            }
        };
        is_done.then(|| Arc::clone(made))
    }

    /// Tells `entry` what it now has.
    pub(super) fn update(&self, entry: &mut Entry) {
        entry.skipped = Some(self.skipped);
        if let Task::Load(_, progress) = &self.task {
            entry.is_pixel_art =
                progress.color_count.as_ref().is_some_and(ColorCount::is_pixel_art);
        }
    }

    pub(super) fn is_a_load(&self) -> bool {
        matches!(self.task, Task::Load(..))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.made.bytes()
    }
}
