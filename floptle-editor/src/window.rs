//! The editor in a window, which draws only when there is something new to show.

use std::sync::Arc;
use std::time::{Duration, Instant};

use floptle_fs::GamePath;
use floptle_player::Replay;
use floptle_player::render::host::{SurfaceFormats, request_device};
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::{Display, Editor, Error, Result, Workspace, error};

/// Edits a project until its window is closed. A program may call this once, from its main thread.
///
/// # Errors
/// If the project cannot be read, or there is no display or no GPU. Unsaved work is kept for the next time.
pub fn run(
    workspace: Workspace,
    scene: Option<GamePath>,
    replay: Option<Arc<Replay>>,
) -> Result<()> {
    let mut editor = Editor::open(workspace, scene)?;
    let events = EventLoop::with_user_event()
        .build()
        .map_err(|cause| Error(format!("cannot open a window ({cause})")))?;
    replay.into_iter().for_each(|replay| editor.open_replay(replay));
    let (ctx, proxy) = (egui::Context::default(), events.create_proxy());
    ctx.set_request_repaint_callback(move |wish| _ = proxy.send_event(wish.delay));
    let mut app = App { editor, ctx, screen: None, next_frame: None, outcome: Ok(()) };
    let ran = events.run_app(&mut app).map_err(error);
    if !app.editor.wants_exit {
        app.editor.document.write_draft()?;
    }
    ran.and(app.outcome)
}

struct App {
    editor: Editor,
    ctx: egui::Context,
    screen: Option<Screen>,
    next_frame: Option<Instant>,
    outcome: Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    formats: SurfaceFormats,
    device: wgpu::Device,
    queue: wgpu::Queue,
    size: Option<[u32; 2]>,
    input: egui_winit::State,
    display: Display,
    title: String,
}

impl Screen {
    fn open(events: &ActiveEventLoop, ctx: &egui::Context) -> Result<Self> {
        let wanted = Window::default_attributes()
            .with_title("Floptle")
            .with_inner_size(winit::dpi::LogicalSize::new(1440, 860));
        let window = Arc::new(events.create_window(wanted).map_err(error)?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(Arc::clone(&window)).map_err(error)?;
        let gpu = pollster::block_on(request_device(&instance, Some(&surface))).map_err(error)?;
        let mut formats = SurfaceFormats::for_surface(&surface, &gpu.adapter)
            .ok_or_else(|| error("the GPU cannot draw to this window"))?;
        formats.view = formats.surface;
        let input =
            egui_winit::State::new(ctx.clone(), egui::ViewportId::ROOT, &window, None, None, None);
        let (display, device, queue) =
            (Display::new(&gpu.device, &gpu.queue, formats.view), gpu.device, gpu.queue);
        Ok(Self {
            window,
            surface,
            formats,
            device,
            queue,
            size: None,
            input,
            display,
            title: String::new(),
        })
    }

    fn draw(&mut self, editor: &mut Editor, ctx: &egui::Context) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if self.size.replace(size) != Some(size) {
            self.surface.configure(&self.device, &self.formats.configuration(size[0], size[1]));
        }
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                frame
            }
            CurrentSurfaceTexture::Outdated
            | CurrentSurfaceTexture::Timeout
            | CurrentSurfaceTexture::Occluded => {
                self.size = None;
                ctx.request_repaint_after_secs(0.1);
                return Ok(());
            }
            _ => return Err(error("the window's surface was lost")),
        };
        let mut output = ctx.run_ui(self.input.take_egui_input(&self.window), |ui| editor.ui(ui));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.display.draw(
            editor,
            (ctx, &mut output),
            &mut encoder,
            &self.formats.target(&frame.texture),
        );
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        self.input.handle_platform_output(&self.window, output.platform_output);
        output
            .viewport_output
            .into_values()
            .flat_map(|it| it.commands)
            .for_each(|command| self.obey(command));

        let mark = if editor.document.is_unsaved() { "* " } else { "" };
        let title =
            format!("{mark}{} - {} - Floptle", editor.document.path(), editor.blank.manifest.title);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    fn obey(&mut self, command: egui::ViewportCommand) {
        use winit::window::CursorGrabMode::{Confined, Locked, None};
        match command {
            egui::ViewportCommand::CursorGrab(egui::CursorGrab::None) => {
                _ = self.window.set_cursor_grab(None)
            }
            // Each system has just one of the two.
            egui::ViewportCommand::CursorGrab(_) => {
                _ = self
                    .window
                    .set_cursor_grab(Locked)
                    .or_else(|_| self.window.set_cursor_grab(Confined))
            }
            egui::ViewportCommand::RequestPaste => {
                let text = self.input.clipboard_text();
                self.input.egui_input_mut().events.extend(text.map(egui::Event::Paste));
                self.window.request_redraw();
            }
            _ => {}
        }
    }
}

/// Its own event is a wish for a frame after so long.
impl ApplicationHandler<Duration> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = Screen::open(events, &self.ctx).map(|screen| self.screen = Some(screen));
    }

    fn user_event(&mut self, _: &ActiveEventLoop, delay: Duration) {
        self.next_frame =
            self.next_frame.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let is_wanted = self.editor.play.as_ref().is_some_and(|play| play.has_input());
        if let (DeviceEvent::MouseMotion { delta }, Some(screen), true) =
            (event, &mut self.screen, is_wanted)
        {
            screen.input.on_mouse_motion(delta);
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        if event == WindowEvent::RedrawRequested {
            self.outcome = screen.draw(&mut self.editor, &self.ctx);
        } else if screen.input.on_window_event(&screen.window, &event).repaint {
            screen.window.request_redraw();
        }
        if event == WindowEvent::CloseRequested {
            self.editor.ask_to_leave(None);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.editor.wants_exit || self.outcome.is_err() {
            events.exit();
        } else if self.next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            self.screen.iter().for_each(|screen| screen.window.request_redraw());
        }
        events.set_control_flow(self.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
