//! Draws the stage to a window or a canvas.

use std::sync::{Arc, OnceLock};

use floptle_render::host::{Connection, DeviceError, SurfaceFormats, request_device_with};
use floptle_render::{DrawError, Renderer};
use wgpu::{CurrentSurfaceTexture, PresentMode};

use crate::{Asset, Phase, Runtime};

/// How many pixels of deferred pictures a frame decodes, during play and behind a loading screen.
const DECODE_BUDGETS: [u32; 2] = [1 << 18, 3 << 18];

/// What a profile of the GPU's passes needs.
static FLOPTLE_PART_DEBUG_KEYS: Option<&wgpu::Features> = Some(&wgpu::Features::TIMESTAMP_QUERY);

const MOST_REFUSALS: u32 = 120;

/// A picture that has stood for this many frames is drawn again at full resolution.
const REPEATS_BEFORE_SHARPENING: u32 = 12;

/// Why nothing can be drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScreenError {
    /// There is no device.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The device went away, as when its driver restarts.
    #[error("the graphics device was lost ({0}); start the game again")]
    Lost(String),
    /// The device refused something.
    #[error("the graphics device failed: {0}")]
    Failed(String),
    /// The scene cannot be drawn.
    #[error(transparent)]
    Draw(#[from] DrawError),
}

/// A surface, and the device and renderer that draw to it.
pub struct Screen {
    surface: wgpu::Surface<'static>,
    connection: Connection,
    formats: SurfaceFormats,
    renderer: Renderer,
    configured_size: Option<[u32; 2]>,
    present_mode: PresentMode,
    /// The faults that have been reported since the last frame that had none.
    reported: Vec<DrawError>,
    /// Whether the surface holds a complete picture.
    is_complete: bool,
    has_own_pass: bool,
    repeats: u32,
    /// The share of the game's resolution to draw at, and that of the picture that is up.
    scale: f32,
    drawn_scale: f32,
    /// Frames in a row for which the surface would give no texture.
    refusals: u32,
    /// The first thing that the device said was wrong.
    trouble: Arc<OnceLock<ScreenError>>,
    /// Called just before each picture is presented.
    pub(crate) before_present: Option<Box<dyn Fn() + Send + Sync>>,
}

impl std::fmt::Debug for Screen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Screen").field("renderer", &self.renderer).finish_non_exhaustive()
    }
}

impl Screen {
    /// Gets a device that can draw to `target`.
    ///
    /// # Errors
    /// If there is none.
    pub async fn open(
        instance: &wgpu::Instance,
        target: impl Into<wgpu::SurfaceTarget<'static>>,
    ) -> Result<Self, ScreenError> {
        Self::open_preferring(instance, target, wgpu::PowerPreference::HighPerformance).await
    }

    /// The same, on the GPU that `preference` picks where there are two.
    ///
    /// # Errors
    /// If there is none.
    pub async fn open_preferring(
        instance: &wgpu::Instance,
        target: impl Into<wgpu::SurfaceTarget<'static>>,
        preference: wgpu::PowerPreference,
    ) -> Result<Self, ScreenError> {
        let surface = instance.create_surface(target);
        let surface = surface.map_err(|error| DeviceError::NoAdapter(error.to_string()))?;
        let timing = std::hint::black_box(&FLOPTLE_PART_DEBUG_KEYS).copied().unwrap_or_default();
        let connection = request_device_with(instance, Some(&surface), preference, timing).await?;
        let formats = SurfaceFormats::for_surface(&surface, &connection.adapter);
        let formats = formats.ok_or(ScreenError::Failed("it cannot draw to this window".into()))?;

        let trouble = Arc::new(OnceLock::new());
        let (lost, failed) = (Arc::clone(&trouble), Arc::clone(&trouble));
        connection.device.set_device_lost_callback(move |_, detail| {
            lost.get_or_init(|| ScreenError::Lost(detail));
        });
        connection.device.on_uncaptured_error(Arc::new(move |error| {
            failed.get_or_init(|| ScreenError::Failed(error.to_string()));
        }));
        let mut renderer = Renderer::new(&connection.device, &connection.queue);
        renderer.set_times_passes(false);
        Ok(Self {
            surface,
            connection,
            formats,
            renderer,
            configured_size: None,
            present_mode: PresentMode::Fifo,
            reported: Vec::new(),
            is_complete: false,
            has_own_pass: false,
            repeats: 0,
            scale: 1.0,
            drawn_scale: 1.0,
            refusals: 0,
            trouble,
            before_present: None,
        })
    }

    /// Draws and presents one frame of `size` pixels. Returns whether the picture is complete: it
    /// is not while models are on their way to the GPU, or if the surface skipped this frame.
    ///
    /// # Errors
    /// If the device has failed, now or since the last frame.
    pub fn draw(&mut self, runtime: &mut Runtime, size: [u32; 2]) -> Result<bool, ScreenError> {
        self.draw_unless_same(runtime, size, false)
    }

    /// The same, but leaves the last picture up if this one would be no different. That suits a
    /// surface that keeps its picture, as a canvas does.
    ///
    /// # Errors
    /// As [`Screen::draw`].
    pub fn draw_if_changed(
        &mut self,
        runtime: &mut Runtime,
        size: [u32; 2],
    ) -> Result<bool, ScreenError> {
        self.draw_unless_same(runtime, size, true)
    }

    /// How many frames in a row [`Screen::draw_if_changed`] has left out.
    pub fn repeats(&self) -> u32 {
        self.repeats
    }

    /// Draws the scene at this share of the resolution that the game asks for, as to hold a frame rate.
    /// [`Screen::draw_if_changed`] still sharpens a picture that stands still.
    pub fn set_scale(&mut self, scale: f32) {
        self.scale = scale;
    }

    /// Frees the device at once. A browser would otherwise wait until it collects garbage.
    pub fn close(self) {
        self.connection.device.destroy();
    }

    fn draw_unless_same(
        &mut self,
        runtime: &mut Runtime,
        size: [u32; 2],
        may_skip: bool,
    ) -> Result<bool, ScreenError> {
        if let Some(trouble) = self.trouble.get() {
            return Err(trouble.clone());
        }
        for asset in runtime.take_new_assets() {
            match asset {
                Asset::Model(model) => self.renderer.preload(&model),
                Asset::Picture(picture) => self.renderer.preload_picture(&picture),
                _ => {}
            }
        }
        runtime.set_uploading(!self.renderer.is_presentable());
        runtime.textures.apply_to(&mut self.renderer);
        let is_loading = matches!(runtime.phase(), Phase::Loading(_) | Phase::Still);
        self.renderer.set_decode_budget(DECODE_BUDGETS[usize::from(is_loading)]);

        let stage = runtime.stage(size);
        let is_settled = self.is_complete
            && self.configured_size == Some(size)
            && !self.renderer.uploads_pending();
        let is_same = may_skip && !self.has_own_pass && !stage.has_changed() && is_settled;
        self.repeats = if is_same { self.repeats + 1 } else { 0 };
        if is_same && (self.drawn_scale == 1.0 || self.repeats < REPEATS_BEFORE_SHARPENING) {
            return Ok(true);
        }
        (self.drawn_scale, self.is_complete) = (if is_same { 1.0 } else { self.scale }, false);
        stage.effects.resolution *= self.drawn_scale;
        stage.effects.outline_width *= self.drawn_scale;
        let frame = self.next_frame(size);
        let target = frame.as_ref().map(|frame| self.formats.target(&frame.texture));

        let Connection { device, queue, .. } = &self.connection;
        let mut encoder = device.create_command_encoder(&Default::default());
        let drawn = stage.draw(
            &mut self.renderer,
            &mut encoder,
            target.as_ref().map(|it| (it, self.formats.view)),
        );
        queue.submit([encoder.finish()]);
        if let (Some(_), Some(before_present)) = (&frame, &self.before_present) {
            before_present();
        }
        let is_shown = frame.map(|frame| queue.present(frame)).is_some() || size.contains(&0);
        match drawn {
            Err(error) if !error.spares_the_frame() => return Err(error.into()),
            Ok(()) if target.is_some() => self.reported.clear(),
            _ => {}
        }
        // The game goes on without what is at fault, so that its author can mend it and look again.
        for problem in self.renderer.problems() {
            if !self.reported.contains(problem) {
                runtime.report(self.reported.push_mut(problem.clone()).to_string());
            }
        }
        let is_uploading = self.renderer.uploads_pending();
        runtime.set_uploading(!self.renderer.is_presentable());
        self.is_complete = is_shown && !is_uploading && !size.contains(&0);
        Ok(is_shown && !is_uploading)
    }

    /// Adds a render pass. Nothing tells what it depends on, so no frame is left out from now on.
    pub fn add_pass(&mut self, pass: impl floptle_render::graph::Pass + 'static) {
        self.has_own_pass = true;
        self.renderer.add_pass(pass);
    }

    /// Whether presenting waits for the display, as it does at first.
    pub fn set_vsync(&mut self, is_on: bool) {
        self.present_mode = if is_on { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        self.configured_size = None;
    }

    /// The renderer, for its statistics or to add a pass.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    fn next_frame(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        if size.contains(&0) {
            return None;
        }
        let device = &self.connection.device;
        if self.configured_size.replace(size) != Some(size) {
            let longest = device.limits().max_texture_dimension_2d;
            let [width, height] = size.map(|side| side.min(longest));
            let mut configuration = self.formats.configuration(width, height);
            configuration.present_mode = self.present_mode;
            self.surface.configure(device, &configuration);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                self.refusals = 0;
                Some(frame)
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => None,
            refusal => {
                self.configured_size = None;
                // A window that is being resized may be out of date for as long as that takes.
                self.refusals += u32::from(!matches!(refusal, CurrentSurfaceTexture::Outdated));
                if self.refusals == MOST_REFUSALS {
                    // A window can be given a new surface, and a canvas cannot.
                    let is_canvas = cfg!(target_family = "wasm");
                    let trouble = if is_canvas { ScreenError::Failed } else { ScreenError::Lost };
                    drop(self.trouble.set(trouble("its surface takes no picture".into())));
                }
                None
            }
        }
    }
}
