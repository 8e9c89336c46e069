use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use floptle_fs::{Clock, DiskStore, Store, StoreKey, SystemClock};
use floptle_render::Renderer;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::{CursorGrabMode, CursorIcon, Fullscreen, Window, WindowId};

use super::display::Display;
use super::gamepads::Gamepads;
use super::keyboard::Keyboard;
use super::pulse::Pulse;
use super::{Error, events, save_dialog, saves};
use crate::{Event, Manifest, Phase, Request, Runtime};

/// The wait after a frame that was not shown. Otherwise the display sets the pace.
const IDLE_WAIT: Duration = Duration::from_millis(8);
/// After this long with no word from the compositor, the window is taken to be hidden.
const COMPOSITOR_WAIT: Duration = Duration::from_millis(50);

/// How the window starts.
pub struct WindowOptions {
    /// Its title.
    pub title: String,
    /// Its size in pixels. With none, it is as the person last left it.
    pub size: Option<[u32; 2]>,
    store: Option<DiskStore>,
}

impl std::fmt::Debug for WindowOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WindowOptions")
            .field("title", &self.title)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

impl WindowOptions {
    /// The window for this game.
    pub fn of(manifest: &Manifest) -> Self {
        Self {
            title: manifest.title.clone(),
            size: None,
            store: saves::folder_of(manifest).ok().map(DiskStore::new),
        }
    }

    fn key() -> Option<StoreKey> {
        "window-size".parse().ok()
    }

    fn remembered_size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] =
            serde_json::from_slice(&self.store.as_ref()?.get(&Self::key()?).ok()??).ok()?;
        size.iter().all(|side| (100..=8192).contains(side)).then_some(size)
    }

    /// Failing to costs only a window of the usual size next time.
    fn remember_size(&mut self, size: [u32; 2]) {
        if let (Some(key), Some(store), None) = (Self::key(), &mut self.store, self.size) {
            drop(store.set(&key, format!("{size:?}").as_bytes()));
        }
    }
}

/// What a host's own code is told after each frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// What the game was given.
    pub events: &'a [Event],
    /// The window's pixels.
    pub size: [u32; 2],
    /// What drew it.
    pub renderer: &'a mut Renderer,
    /// Whether the renderer is new, as it is at first and after a lost device, and so has none of
    /// the host's passes.
    pub is_new_renderer: bool,
    /// How long its ticks took.
    pub ticking: Duration,
}

/// Plays until the window closes, or the game quits or has taken its ticks, calling `after_frame`
/// after each frame. A lost graphics device is replaced, and frames go on while the window is
/// hidden or dragged. A program may call this once, from its main thread.
///
/// # Errors
/// If there is no display or no GPU, or the opening scene cannot be loaded.
pub fn play(
    runtime: &mut Runtime,
    options: WindowOptions,
    mut after_frame: impl FnMut(&mut Runtime, Frame),
) -> Result<(), Error> {
    let event_loop = EventLoop::new().map_err(no_window)?;
    let mut events = Vec::new();
    let mut player = Player {
        runtime,
        after_frame: &mut after_frame,
        options,
        clock: SystemClock::new(),
        gamepads: Gamepads::open(&mut events),
        events,
        modifiers: ModifiersState::empty(),
        keyboard: Keyboard::default(),
        open: None,
        pulse: Pulse::start(event_loop.create_proxy()).map_err(no_window)?,
        has_waited: false,
        answers: channel(),
        last_frame: Duration::ZERO,
        frame_period: Duration::ZERO,
        next_frame: Duration::ZERO,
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
    after_frame: &'a mut dyn FnMut(&mut Runtime, Frame),
    options: WindowOptions,
    clock: SystemClock,
    gamepads: Option<Gamepads>,
    events: Vec<Event>,
    modifiers: ModifiersState,
    keyboard: Keyboard,
    open: Option<Open>,
    pulse: Pulse,
    /// Whether the event loop has come round since the last pulse.
    has_waited: bool,
    /// From dialogs.
    answers: (Sender<Event>, Receiver<Event>),
    last_frame: Duration,
    frame_period: Duration,
    next_frame: Duration,
    outcome: Result<(), Error>,
}

struct Open {
    display: Display,
    window: Arc<Window>,
    /// As the game was last told.
    size: [u32; 2],
    is_fullscreen: bool,
    is_locked: bool,
    is_cursor_hidden: bool,
}

impl Player<'_> {
    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let attributes = Window::default_attributes().with_title(&self.options.title);
        let attributes = match self.options.size {
            Some(size) => attributes.with_inner_size(PhysicalSize::<u32>::from(size)),
            None => attributes.with_inner_size(LogicalSize::<u32>::from(
                self.options.remembered_size().unwrap_or([1280, 720]),
            )),
        };
        let window = Arc::new(event_loop.create_window(attributes).map_err(no_window)?);

        let display = Display::open(Arc::clone(&window), event_loop.owned_display_handle())?;
        self.open = Some(Open {
            display,
            window,
            size: [0; 2],
            is_fullscreen: false,
            is_locked: false,
            is_cursor_hidden: false,
        });
        Ok(())
    }

    fn frame_due_at(&self) -> Duration {
        match self.open.as_ref().is_some_and(|open| open.display.awaits_compositor()) {
            true => self.next_frame.max(self.last_frame + COMPOSITOR_WAIT),
            false => self.next_frame,
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let (now, due_at) = (self.clock.now(), self.frame_due_at());
        let Some(open) = self.open.as_mut().filter(|_| now >= due_at) else { return Ok(()) };
        self.last_frame = now;
        self.events.extend(self.answers.1.try_iter());
        self.gamepads.iter_mut().for_each(|gamepads| gamepads.poll(&mut self.events));
        let (size, is_fullscreen) =
            (open.window.inner_size().into(), open.window.fullscreen().is_some());
        self.events.extend(
            (std::mem::replace(&mut open.size, size) != size).then_some(Event::Resized(size)),
        );
        if std::mem::replace(&mut open.is_fullscreen, is_fullscreen) != is_fullscreen {
            self.events.push(Event::Fullscreen(is_fullscreen));
        }

        // Nobody can play what they cannot see, but others in a lobby are waiting.
        let is_playing = open.display.screen().is_some() || self.runtime.is_in_lobby();
        let events = if is_playing { std::mem::take(&mut self.events) } else { Vec::new() };
        let phase = match is_playing {
            true => self.runtime.frame(now, events.iter().cloned())?,
            false => self.runtime.phase(),
        };
        let ticking = self.clock.now() - now;
        let is_over = matches!(phase, Phase::Still | Phase::Quit);
        let is_paced = !is_over && open.display.draw(self.runtime, size, now)?;
        let is_new_renderer = std::mem::take(&mut open.display.is_new);
        if let Some(renderer) = open.display.screen().map(|screen| screen.renderer()) {
            let frame = Frame { events: &events, size, renderer, is_new_renderer, ticking };
            (self.after_frame)(self.runtime, frame);
        }
        self.runtime.take_requests().into_iter().for_each(|request| self.grant(request));

        self.next_frame =
            now + self.frame_period.max(if is_paced { Duration::ZERO } else { IDLE_WAIT });
        if is_over {
            event_loop.exit();
        }
        Ok(())
    }

    fn grant(&mut self, request: Request) {
        let Some(Open { display, window, is_locked, is_cursor_hidden, .. }) = &mut self.open else {
            return;
        };
        match request {
            Request::Fullscreen(is_on) => {
                window.set_fullscreen(is_on.then_some(Fullscreen::Borderless(None)))
            }
            Request::LockPointer(is_wanted) => {
                // X11 can only confine the pointer, and macOS can only lock it.
                let modes = if is_wanted {
                    [CursorGrabMode::Locked, CursorGrabMode::Confined]
                } else {
                    [CursorGrabMode::None; 2]
                };
                *is_locked =
                    modes.into_iter().any(|mode| window.set_cursor_grab(mode).is_ok()) && is_wanted;
                self.events.push(Event::PointerLocked(*is_locked));
            }
            Request::Cursor(name) => {
                *is_cursor_hidden = name == "none";
                window.set_cursor(name.parse::<CursorIcon>().unwrap_or_default());
            }
            Request::WindowSize([width, height]) => {
                // Where the change is made at once, no event need follow.
                let size = window.request_inner_size(winit::dpi::PhysicalSize::new(width, height));
                self.events.extend(size.map(|size| Event::Resized(size.into())));
            }
            Request::Vsync(is_on) => display.set_vsync(is_on),
            Request::FrameCap(cap) => {
                self.frame_period = cap.map_or(Duration::ZERO, |cap| Duration::from_secs(1) / cap)
            }
            Request::Rumble { pad, strength, seconds } => {
                self.gamepads
                    .iter_mut()
                    .for_each(|gamepads| gamepads.rumble(pad, strength, seconds));
            }
            Request::ExportSaves { name, text } => {
                save_dialog::export(window, name, text, &self.answers.0)
            }
            Request::ImportSaves => save_dialog::import(window, &self.answers.0),
            Request::Keyboard(is_on) => {
                self.keyboard.is_typing = is_on;
                window.set_ime_allowed(is_on);
            }
            Request::Caret([x, y, width, height]) => window
                .set_ime_cursor_area(PhysicalPosition::new(x, y), PhysicalSize::new(width, height)),
            Request::Copy(text) => {
                if !self.keyboard.copy(text) {
                    self.runtime.warn("the system's clipboard would not take the text".into());
                }
            }
            Request::Quality(_) | Request::CallPage { .. } | Request::AnswerPage { .. } => {}
        }
        window.set_cursor_visible(!*is_locked && !*is_cursor_hidden);
    }

    /// What a browser does by itself: F11 fills the screen, and Escape frees the pointer.
    fn own_shortcut(&self, event: &Event) -> Option<Request> {
        let open = self.open.as_ref()?;
        match event {
            Event::Key { key, down: true } if key.code() == "F11" => {
                Some(Request::Fullscreen(!open.is_fullscreen))
            }
            Event::Key { key, down: true } if key.code() == "Escape" && open.is_locked => {
                Some(Request::LockPointer(false))
            }
            Event::FocusLost if open.is_locked => Some(Request::LockPointer(false)),
            _ => None,
        }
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
        self.open.iter_mut().for_each(|open| open.display.hear(&event));
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            _ => {
                match &event {
                    WindowEvent::Focused(true) => self.keyboard.read_layout(&mut self.events),
                    WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                        if event.state.is_pressed() =>
                    {
                        self.keyboard.press(event, self.modifiers, &mut self.events);
                    }
                    _ => {}
                }
                let first = self.events.len();
                events::translate(&event, self.modifiers, &mut self.events);
                if let Some(request) =
                    self.events.get(first).and_then(|event| self.own_shortcut(event))
                {
                    self.grant(request);
                }
            }
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event {
            self.events.push(Event::Motion([x as f32, y as f32]));
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        if !std::mem::take(&mut self.has_waited) && !event_loop.exiting() {
            let outcome = self.frame(event_loop);
            self.stop_on_error(event_loop, outcome);
        }
        self.pulse.ask_for_another();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.has_waited = true;
        if !event_loop.exiting() {
            let outcome = self.frame(event_loop);
            self.stop_on_error(event_loop, outcome);
            event_loop.set_control_flow(ControlFlow::wait_duration(
                self.frame_due_at().saturating_sub(self.clock.now()),
            ));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the display that it is on.
        if let Some(open) = self.open.take().filter(|open| !open.is_fullscreen) {
            let size =
                PhysicalSize::<u32>::from(open.size).to_logical::<u32>(open.window.scale_factor());
            self.options.remember_size(size.into());
        }
    }
}
