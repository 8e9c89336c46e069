//! Plays a game in a page. Start with [`play`].

mod sound;

use std::time::Duration;

use floptle_fs::{Clock, SystemClock};
use floptle_render::host::DeviceError;
use floptle_web::{App, Failure, FailureCode, Page, Program, State};

use crate::{
    Console, Event, Fault, Game, Options, Pace, Phase, Platform, Runtime, Screen, ScreenError,
    StartError,
};

/// How long one frame may spend on the ticks of `?still=N`, which nobody watches.
const STILL_BUDGET: Duration = Duration::from_millis(30);

/// Starts `game` on the page's canvas. Return the result from the module's `start`.
///
/// # Errors
/// If there is no GPU, or the game cannot start.
pub async fn play(page: Page, game: Game, platform: Platform) -> Result<Program, Failure> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let screen = Screen::open(&instance, wgpu::SurfaceTarget::Canvas(page.canvas())).await?;
    let options = match page.still() {
        Some(ticks) => Options::lockstep(u64::from(ticks)),
        None => Options::real_time(js_sys::Math::random().to_bits()),
    };
    let is_live = options.pace == Pace::RealTime;
    let platform = if is_live { sound::connect(&page, &game, platform).await } else { platform };
    let runtime = Runtime::new(game, platform, options)?;
    let (clock, events) = (SystemClock::new(), Vec::new());
    Ok(Program::new(InPage {
        runtime,
        notice: sound::Notice::new(page),
        screen,
        clock,
        events,
        pace: options.pace,
        is_shown: false,
    }))
}

struct InPage {
    runtime: Runtime,
    notice: sound::Notice,
    screen: Screen,
    clock: SystemClock,
    events: Vec<Event>,
    pace: Pace,
    /// Whether a complete picture has been drawn, so that the loading screen could go.
    is_shown: bool,
}

impl App for InPage {
    fn frame(&mut self, now: Duration, size: [u32; 2]) -> Result<State, Failure> {
        let deadline = self.clock.now() + STILL_BUDGET;
        let mut phase = self.runtime.frame(now, self.events.drain(..))?;
        let is_hurrying = |phase| self.pace == Pace::Lockstep && phase == Phase::Running;
        while is_hurrying(phase) && self.clock.now() < deadline {
            phase = self.runtime.frame(now, [])?;
        }

        self.notice.show(self.runtime.awaits_gesture());
        let state = match phase {
            Phase::Loading(progress) => return Ok(State::Loading(progress)),
            _ if is_hurrying(phase) => return Ok(State::Loading(1.0)),
            // A headless run keeps its picture when the game quits early, and so does this.
            Phase::Quit if self.pace == Pace::RealTime => return Ok(State::Quit),
            Phase::Quit | Phase::Still => State::Still,
            Phase::Running => State::Running,
        };
        let is_complete = self.screen.draw(self.runtime.stage(), size)?;
        self.is_shown = is_complete || (self.is_shown && state == State::Running);
        Ok(if self.is_shown { state } else { State::Loading(1.0) })
    }

    fn event(&mut self, event: floptle_web::Event<'_>) {
        self.events.extend(match event {
            floptle_web::Event::Key { code, down } => {
                code.parse().ok().map(|key| Event::Key { key, down })
            }
            floptle_web::Event::FocusLost => Some(Event::FocusLost),
            _ => None,
        });
    }

    fn digest(&self) -> String {
        self.runtime.digest().to_string()
    }
}

impl Console for Page {
    fn print(&mut self, line: &str) {
        Page::print(self, line);
    }

    fn report(&mut self, fault: &Fault) {
        let show = if fault.is_warning() { Page::warn } else { Page::show_error };
        show(self, &fault.to_string());
    }
}

impl From<StartError> for Failure {
    fn from(error: StartError) -> Self {
        let code = match error {
            StartError::Files(_) | StartError::Manifest(_) | StartError::Asset(_) => {
                FailureCode::NoScene
            }
            _ => FailureCode::ScriptError,
        };
        Self::new(code, error)
    }
}

impl From<ScreenError> for Failure {
    fn from(error: ScreenError) -> Self {
        let code = match error {
            ScreenError::Device(DeviceError::NoAdapter(_)) => FailureCode::NoAdapter,
            ScreenError::Lost(_) => FailureCode::DeviceLost,
            _ => FailureCode::DeviceFailed,
        };
        Self::new(code, error)
    }
}
