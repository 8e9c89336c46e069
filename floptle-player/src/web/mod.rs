//! Plays a game in a page. Start with [`play`].

mod events;
mod sound;

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::{Clock, SystemClock};
use floptle_render::host::DeviceError;
use floptle_web::{App, Failure, FailureCode, LocalStore, Page, Program, State};

use crate::{
    Console, Event, Fault, Game, Options, Pace, Phase, Platform, Replay, Runtime, Screen,
    ScreenError, StartError,
};

/// How long one frame may spend on the ticks of `?still=N`, which nobody watches.
const STILL_BUDGET: Duration = Duration::from_millis(30);

/// Starts `game` on the page's canvas. Return the result from the module's `start`.
///
/// # Errors
/// If there is no GPU, or the game cannot start.
pub async fn play(page: Page, game: Game, mut platform: Platform) -> Result<Program, Failure> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let screen = Screen::open(&instance, wgpu::SurfaceTarget::Canvas(page.canvas())).await?;
    let options = options_of(&page)?;
    if options.pace == Pace::RealTime {
        platform = sound::connect(&page, &game, platform).await;
        platform.store = Box::new(LocalStore::new(game.manifest.id.as_deref().unwrap_or_default()));
    }
    Ok(Program::new(InPage {
        size: options.size,
        runtime: Runtime::new(game, platform, options)?,
        notice: sound::Notice::new(page.clone()),
        page,
        screen,
        clock: SystemClock::new(),
        events: Vec::new(),
        recording: String::new(),
        is_shown: false,
    }))
}

fn options_of(page: &Page) -> Result<Options, Failure> {
    let mut options = match page.still() {
        Some(ticks) => Options::lockstep(u64::from(ticks)),
        None => Options::real_time(js_sys::Math::random().to_bits()),
    };
    let replay = page.replay().map(|text| Replay::parse(&text).map(Arc::new)).transpose();
    options.replay = replay
        .map_err(|error| Failure::new(FailureCode::NoScene, format_args!("the replay: {error}")))?;
    options.records = page.records();
    options.size = Some(page.size()).filter(|size| !size.contains(&0)).unwrap_or(options.size);
    Ok(options)
}

struct InPage {
    runtime: Runtime,
    page: Page,
    notice: sound::Notice,
    screen: Screen,
    clock: SystemClock,
    events: Vec<Event>,
    /// As the game was last told.
    size: [u32; 2],
    recording: String,
    /// Whether a complete picture has been drawn, so that the page's loading screen could go.
    is_shown: bool,
}

impl App for InPage {
    fn frame(&mut self, now: Duration, size: [u32; 2]) -> Result<State, Failure> {
        self.events.extend(
            (std::mem::replace(&mut self.size, size) != size).then_some(Event::Resized(size)),
        );
        let (deadline, pace) = (self.clock.now() + STILL_BUDGET, self.runtime.options().pace);
        let mut phase = self.runtime.frame(now, self.events.drain(..))?;
        let is_hurrying =
            |phase| pace == Pace::Lockstep && !matches!(phase, Phase::Still | Phase::Quit);
        while is_hurrying(phase) && self.clock.now() < deadline {
            phase = self.runtime.frame(now, [])?;
        }
        self.runtime
            .take_requests()
            .into_iter()
            .for_each(|request| events::grant(&self.page, request));
        self.notice.show(self.runtime.awaits_gesture());

        let state = match phase {
            Phase::Loading(progress) if !self.is_shown => return Ok(State::Loading(progress)),
            _ if is_hurrying(phase) => return Ok(State::Loading(1.0)),
            // A headless run keeps its picture when the game quits early, and so does this.
            Phase::Quit if pace == Pace::RealTime => return Ok(State::Quit),
            Phase::Quit | Phase::Still => State::Still,
            Phase::Loading(_) | Phase::Running => State::Running,
        };
        let is_complete = self.screen.draw(&mut self.runtime, size)?;
        self.is_shown = is_complete || (self.is_shown && state == State::Running);
        Ok(if self.is_shown { state } else { State::Loading(1.0) })
    }

    fn event(&mut self, event: floptle_web::Event<'_>) {
        self.events.extend(events::translate(event));
    }

    fn digest(&self) -> String {
        self.runtime.digest().to_string()
    }

    fn recording(&mut self) -> Option<String> {
        self.recording += &self.runtime.take_recording();
        self.runtime.options().records.then(|| self.recording.clone())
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
