//! egui inside the renderer's frame, and the renderer's frame inside egui.
//!
//! `painter.rs` is the pass that draws egui, and `studio.rs` uses it. This file is the window.

mod painter;
mod studio;

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use floptle_render::host::{SurfaceFormats, request_device};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::studio::Studio;

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    formats: SurfaceFormats,
    device: wgpu::Device,
    queue: wgpu::Queue,
    input: egui_winit::State,
    studio: Studio,
}

impl Screen {
    async fn open(events: &ActiveEventLoop) -> Result<Self> {
        let window = events.create_window(Window::default_attributes().with_title("embed-egui"))?;
        let window = Arc::new(window);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(window.clone())?;
        let gpu = request_device(&instance, Some(&surface)).await?;
        let formats = SurfaceFormats::choose(&surface.get_capabilities(&gpu.adapter).formats);
        let formats = formats.context("the GPU cannot draw to this window")?;
        let studio = Studio::new(&gpu.device, &gpu.queue)?;
        let (egui, root) = (studio.egui.clone(), egui::ViewportId::ROOT);
        let input = egui_winit::State::new(egui, root, &window, None, None, None);
        let (device, queue) = (gpu.device, gpu.queue);
        let screen = Self { window, surface, formats, device, queue, input, studio };
        screen.fit_window();
        Ok(screen)
    }

    fn fit_window(&self) {
        let size = self.window.inner_size();
        self.surface.configure(&self.device, &self.formats.configuration(size.width, size.height));
    }

    fn draw(&mut self) -> Result<()> {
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
        let input = self.input.take_egui_input(&self.window);
        let target = self.formats.target(&frame.texture);
        let output = self.studio.frame(input, (&target, self.formats.view))?;
        self.input.handle_platform_output(&self.window, output);
        self.queue.present(frame);
        Ok(())
    }
}

struct App(Result<Option<Screen>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = pollster::block_on(Screen::open(events)).map(Some);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(screen)) = &mut self.0 else { return };
        let _ = screen.input.on_window_event(&screen.window, &event);
        match event {
            WindowEvent::CloseRequested => self.0 = Ok(None),
            WindowEvent::Resized(_) => screen.fit_window(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = screen.draw() {
                    self.0 = Err(error);
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if !matches!(self.0, Ok(Some(_))) {
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
