use std::sync::Arc;
use std::time::Duration;

use floptle_fs::{Clock, SystemClock};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::{Error, keys};
use crate::{Event, Phase, Runtime, Screen};

/// The wait after a frame that was not shown. Otherwise the display sets the pace.
const IDLE_WAIT: Duration = Duration::from_millis(8);

/// How the window starts.
#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    /// Its title.
    pub title: String,
    /// Its size in pixels, if not the usual one.
    pub size: Option<[u32; 2]>,
}

/// Plays until the window closes, or the game quits or has taken its ticks, calling `after_frame`
/// after each frame. A program may call this once, from its main thread.
///
/// # Errors
/// If there is no display or no GPU, or the opening scene cannot be loaded.
pub fn play(
    runtime: &mut Runtime,
    options: WindowOptions,
    mut after_frame: impl FnMut(&mut Runtime),
) -> Result<(), Error> {
    let event_loop = EventLoop::new().map_err(no_window)?;
    let mut player = Player {
        runtime,
        after_frame: &mut after_frame,
        options,
        clock: SystemClock::new(),
        events: Vec::new(),
        open: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut player).map_err(no_window)?;
    player.outcome
}

fn no_window(cause: impl std::fmt::Display) -> Error {
    // winit begins with the place in its own source.
    let cause = cause.to_string();
    Error::Window(cause.rsplit_once(": ").map_or(&cause[..], |(_, end)| end).into())
}

struct Player<'a> {
    runtime: &'a mut Runtime,
    after_frame: &'a mut dyn FnMut(&mut Runtime),
    options: WindowOptions,
    clock: SystemClock,
    events: Vec<Event>,
    open: Option<(Screen, Arc<Window>)>,
    outcome: Result<(), Error>,
}

impl Player<'_> {
    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let usual = Size::from(LogicalSize::new(1280, 720));
        let size = self.options.size.map_or(usual, |size| PhysicalSize::<u32>::from(size).into());
        let attributes = Window::default_attributes().with_title(&self.options.title);
        let window = event_loop.create_window(attributes.with_inner_size(size));
        let window = Arc::new(window.map_err(no_window)?);

        let display = Box::new(event_loop.owned_display_handle());
        let settings = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        let instance = wgpu::Instance::new(settings);
        let screen = pollster::block_on(Screen::open(&instance, Arc::clone(&window)))?;
        self.open = Some((screen, window));
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let Some((screen, window)) = &mut self.open else { return Ok(()) };
        let phase = self.runtime.frame(self.clock.now(), self.events.drain(..))?;
        (self.after_frame)(self.runtime);
        let size: [u32; 2] = window.inner_size().into();
        let is_paced = match phase {
            Phase::Loading(_) => false,
            Phase::Running => screen.draw(self.runtime.stage(), size)? && !size.contains(&0),
            Phase::Still | Phase::Quit => {
                event_loop.exit();
                false
            }
        };
        let wait = if is_paced { Duration::ZERO } else { IDLE_WAIT };
        event_loop.set_control_flow(ControlFlow::wait_duration(wait));
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Player<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.open_window(event_loop);
        self.stop_on_error(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Focused(false) => self.events.push(Event::FocusLost),
            // A page is not told of keys that were already down when it gained focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                let down = event.state.is_pressed();
                let key = keys::translate(event.physical_key);
                self.events.extend(key.map(|key| Event::Key { key, down }));
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !event_loop.exiting() {
            let outcome = self.frame(event_loop);
            self.stop_on_error(event_loop, outcome);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the display that it is on.
        self.open = None;
    }
}
