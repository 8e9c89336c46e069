//! A program with its own window, device and loop that draws with `floptle-render`.
//!
//! It adds a pass of its own (`sonar.rs`) and a second view as a minimap. Give it a number to have
//! it exit after that many frames.

mod sonar;
mod world;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use floptle_render::glam::DVec3;
use floptle_render::host::SurfaceFormats;
use floptle_render::{Bloom, Camera, Effects, Projection, Renderer, View, Viewport};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::sonar::Sonar;
use crate::world::World;

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    formats: SurfaceFormats,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
}

impl Screen {
    async fn open(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_title("embed-renderer"))?,
        );
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wanted).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let formats = SurfaceFormats::choose(&surface.get_capabilities(&adapter).formats);
        let formats = formats.context("the GPU cannot draw to this window")?;

        let mut renderer = Renderer::new(&device, &queue);
        renderer.add_pass(Sonar::new(renderer.gpu())?);
        let screen = Self { window, surface, formats, device, queue, renderer };
        screen.fit_window();
        Ok(screen)
    }

    fn fit_window(&self) {
        let size = self.window.inner_size();
        self.surface.configure(&self.device, &self.formats.configuration(size.width, size.height));
    }

    fn draw(&mut self, world: &World) -> Result<()> {
        self.window.request_redraw();
        let frame = match self.surface.get_current_texture() {
            Acquired::Success(frame) | Acquired::Suboptimal(frame) => frame,
            Acquired::Timeout | Acquired::Occluded => return Ok(()),
            Acquired::Outdated => {
                self.fit_window();
                return Ok(());
            }
            _ => bail!("the window's surface was lost"),
        };
        let target = self.formats.target(&frame.texture);

        let glowing = Effects { bloom: Some(Bloom::default()), fxaa: true, ..Effects::default() };
        let eye = Camera::looking_at(DVec3::new(0.0, 7.0, 13.0), DVec3::ZERO);
        let main = View::new(&target, self.formats.view, eye).with_effects(&glowing);

        let plain = Effects { shadows: None, ..Effects::default() };
        let projection = Projection::Orthographic { height: 24.0 };
        let overhead = Camera { projection, ..Camera::looking_at(DVec3::Y * 10.0, DVec3::ZERO) };
        let corner = Viewport { x: 12, y: 12, width: 160, height: 160 };
        let minimap = View::new(&target, self.formats.view, overhead)
            .with_effects(&plain)
            .with_viewport(corner);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &world.scene, &[main, minimap])?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    world: World,
    screen: Option<Screen>,
    started: Instant,
    frames_left: u64,
    outcome: Result<()>,
}

impl App {
    fn stop_if_done(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() || self.frames_left == 0 {
            (self.outcome, self.screen) = (outcome, None);
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened =
            pollster::block_on(Screen::open(events)).map(|screen| self.screen = Some(screen));
        self.stop_if_done(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        let mut outcome = Ok(());
        match event {
            WindowEvent::CloseRequested => self.frames_left = 0,
            WindowEvent::Resized(_) => screen.fit_window(),
            WindowEvent::RedrawRequested => {
                self.world.set_time(self.started.elapsed().as_secs_f64());
                self.frames_left -= 1;
                outcome = screen.draw(&self.world);
            }
            _ => {}
        }
        self.stop_if_done(events, outcome);
    }
}

fn main() -> Result<()> {
    let frames = std::env::args().nth(1).map_or(Ok(u64::MAX), |text| text.parse());
    let frames_left = frames.context("the only argument is a number of frames to draw")?;
    let mut app = App {
        world: World::new()?,
        screen: None,
        started: Instant::now(),
        frames_left,
        outcome: Ok(()),
    };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
