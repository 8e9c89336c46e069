//! The large pictures of materials. Each starts as its preview, is then loaded and compressed, one
//! at a time, and gives up its finest mipmaps when they do not all fit the budget.

mod budget;
mod encoder;
mod job;
mod tables;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use wgpu::{Features, TextureFormat as Format};

use self::encoder::Encoder;
use self::job::Job;
use super::materials::GpuMaterial;
use super::mipmaps::Mipmaps;
use super::pictures::{self, Progress};
use super::textures::{GpuTexture, Reading};
use super::uploads::Budget;
use crate::graph::Gpu;
use crate::{Picture, TextureLayout};

pub(super) static FLOPTLE_PART_TEXTURES: Option<fn() -> Box<dyn Streaming>> =
    Some(|| Box::new(Streamer::default()));

/// How many draws pass between looks at what is in sight.
const PLAN_PERIOD: u32 = 32;

/// Where pipelines compile in the background, the encoder's would hold up a loading screen. So it waits
/// for this many draws with nothing else to load, or for this many in all.
const CALM_DRAWS: u32 = 3;
const LONGEST_WAIT: u32 = 240;

/// What a host may choose.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) budget: Option<u64>,
    pub(crate) is_exact: bool,
}

/// What a texture that is streamed has besides its preview.
#[derive(Default)]
pub(super) struct Stream {
    pub(super) current: Option<Arc<GpuTexture>>,
    /// How many times that has changed.
    pub(super) revision: u32,
    /// Equal pictures, any of which it can be loaded from.
    pub(super) owners: Vec<Weak<Picture>>,
    last_drawn: Option<u32>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What one draw lends to the work.
pub(super) struct Turn<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) commands: &'a mut wgpu::CommandEncoder,
    pub(super) mipmaps: &'a mut Mipmaps,
    pub(super) left: &'a mut Budget,
    pub(super) settings: Settings,
    /// Whether other uploads are waiting.
    pub(super) is_busy: bool,
    /// Set if the device would not make the encoder's pipeline.
    pub(super) has_failed: bool,
}

pub(super) trait Streaming: wgpu::WasmNotSendSync {
    /// A texture that shows the picture's preview. With none, it is ready after `wait` uploads.
    fn add(&mut self, gpu: &Gpu, picture: &Picture, reading: Reading, wait: u64)
    -> Arc<GpuTexture>;

    /// Keeps a material bound to its textures as they change.
    fn follow(&mut self, material: &Arc<GpuMaterial>);

    fn work(&mut self, turn: &mut Turn);

    fn is_working(&self) -> bool;

    /// Besides the previews.
    fn bytes(&self) -> u64;
}

struct Entry {
    held: Weak<GpuTexture>,
    size: [u32; 2],
    reading: Reading,
    is_pixel_art: bool,
    /// How many of its finest levels it lacks, once it has been loaded, and how many it should.
    skipped: Option<u32>,
    wanted: u32,
}

impl Entry {
    fn format(&self, gpu: &Gpu, settings: Settings) -> Format {
        let has =
            |feature| gpu.features.contains(feature) && !settings.is_exact && !self.is_pixel_art;
        let (bc, astc) =
            (has(Features::TEXTURE_COMPRESSION_BC), has(Features::TEXTURE_COMPRESSION_ASTC));
        let format = match self.reading {
            Reading::Normals if bc => Format::Bc5RgUnorm,
            Reading::Normals if has(Features::TEXTURE_COMPRESSION_ETC2) => Format::EacRg11Unorm,
            _ if bc => Format::Bc7RgbaUnorm,
            _ if astc => {
                Format::Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::Unorm }
            }
            _ => Format::Rgba8Unorm,
        };
        if self.reading.is_color() { format.add_srgb_suffix() } else { format }
    }

    /// Its texture, less `skipped` levels.
    fn layout(&self, format: Format, skipped: u32) -> TextureLayout {
        let (block, mut levels) = (format.block_dimensions().0, 1);
        let size = self.size.map(|side| (side >> skipped).max(1).next_multiple_of(block));
        // A level that is smaller than a block saves nothing.
        let (short, long) = (size[0].min(size[1]), size[0].max(size[1]));
        while short >> levels >= block || long >> levels >= block * block {
            levels += 1;
        }
        TextureLayout::new(format, size).with_mips(levels)
    }
}

#[derive(Default)]
struct Streamer {
    entries: Vec<Entry>,
    materials: Vec<Weak<GpuMaterial>>,
    /// Indices of the entries that are not as planned, with the most urgent last.
    queue: Vec<usize>,
    job: Option<(Weak<GpuTexture>, Job)>,
    encoder: Encoder,
    /// What the queue was made for, unless it is out of date.
    planned: Option<Settings>,
    is_over_budget: bool,
    has_failed: bool,
    draws: u32,
    calm_draws: u32,
}

impl Streaming for Streamer {
    fn add(
        &mut self,
        gpu: &Gpu,
        picture: &Picture,
        reading: Reading,
        wait: u64,
    ) -> Arc<GpuTexture> {
        let preview = picture.preview();
        let size = preview.as_ref().map_or([1; 2], |it| [it.width(), it.height()]);
        let mut held = GpuTexture::new(gpu, TextureLayout::new(reading.format(), size));
        match preview {
            Some(preview) => {
                pictures::write_rows(gpu, &held, &mut Progress::default(), preview.pixels())
            }
            None => held.ready_after = wait,
        }
        (held.reading, held.stream) = (reading, Some(Mutex::default()));
        let (held, size) = (Arc::new(held), pictures::size_on(gpu, picture));
        let (is_pixel_art, skipped, wanted) = Default::default();
        self.entries.push(Entry {
            held: Arc::downgrade(&held),
            size,
            reading,
            is_pixel_art,
            skipped,
            wanted,
        });
        self.planned = None;
        held
    }

    fn follow(&mut self, material: &Arc<GpuMaterial>) {
        self.materials.push(Arc::downgrade(material));
    }

    fn work(&mut self, turn: &mut Turn) {
        self.draws += 1;
        turn.settings.is_exact |= self.has_failed;
        if self.calm_draws < CALM_DRAWS {
            let is_calm = !turn.is_busy && !turn.gpu.is_compiling();
            self.calm_draws = if is_calm { self.calm_draws + 1 } else { 0 };
        }
        if self.entries.iter().any(|entry| entry.held.strong_count() == 0) {
            self.entries.retain(|entry| entry.held.strong_count() > 0);
            self.job.take_if(|job| job.0.strong_count() == 0);
            self.planned = None;
        }
        if self.draws.is_multiple_of(PLAN_PERIOD) {
            self.note_what_is_drawn();
            self.planned.take_if(|_| self.is_over_budget || !self.queue.is_empty());
        }
        let mut has_changed = false;
        loop {
            if self.planned != Some(turn.settings) {
                self.plan(turn);
            }
            if !self.advance(turn, &mut has_changed) {
                break;
            }
        }
        if turn.has_failed {
            (self.has_failed, self.job, self.planned) = (true, None, None);
        }
        if has_changed {
            self.materials.iter().filter_map(Weak::upgrade).for_each(|it| it.rebind(turn.gpu));
        }
    }

    fn is_working(&self) -> bool {
        self.job.is_some() || !self.queue.is_empty() || self.planned.is_none()
    }

    fn bytes(&self) -> u64 {
        let current =
            |entry: &Entry| Some(entry.held.upgrade()?.stream()?.current.as_ref()?.bytes());
        let unfinished = self.job.as_ref().map_or(0, |job| job.1.bytes());
        self.entries.iter().filter_map(current).sum::<u64>() + unfinished
    }
}

impl Streamer {
    fn note_what_is_drawn(&mut self) {
        self.materials.retain(|material| {
            let Some(material) = material.upgrade() else { return false };
            if material.take_was_drawn() {
                let streams = material.textures.iter().filter_map(|texture| texture.stream());
                streams.for_each(|mut stream| stream.last_drawn = Some(self.draws));
            }
            true
        });
    }

    /// Works on the most urgent texture, and says whether there is room for more.
    fn advance(&mut self, turn: &mut Turn, has_changed: &mut bool) -> bool {
        let may_encode = !turn.gpu.compiles_in_background()
            || self.calm_draws == CALM_DRAWS
            || self.draws > LONGEST_WAIT
            || self.is_over_budget;
        if self.job.is_none() {
            let Some(entry) = self.queue.last().map(|&at| &self.entries[at]) else { return false };
            let Some(held) = entry.held.upgrade() else { return false };
            if !may_encode && !held.is_blank() {
                return false;
            }
            self.queue.pop();
            self.job = Job::new(turn, entry, &held).map(|job| (Weak::clone(&entry.held), job));
        }
        let Some((held, job)) = &mut self.job else { return true };
        let Some(texture) = job.step(turn, &mut self.encoder) else { return false };

        let entry = self.entries.iter().position(|entry| entry.held.ptr_eq(held));
        if let (Some(at), Some(held)) = (entry, held.upgrade()) {
            let was_pixel_art = self.entries[at].is_pixel_art;
            job.update(&mut self.entries[at]);
            held.stream().into_iter().for_each(|mut stream| {
                (stream.current, stream.revision) =
                    (Some(Arc::clone(&texture)), stream.revision + 1);
            });
            *has_changed = true;
            turn.gpu.bin.add(super::Retired::Texture(held.view.texture().clone()));
            // It is compressed next, so that only one at a time is at its full size.
            if !may_encode || self.entries[at].is_pixel_art != was_pixel_art {
                self.planned = None;
            } else if job.is_a_load() {
                self.queue.push(at);
            }
        }
        self.job = None;
        true
    }
}
