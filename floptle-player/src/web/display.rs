//! The canvas's screen, which is opened again when its device is lost or another GPU is picked.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use floptle_web::{Level, Page};

use crate::recovery::Recovery;
use crate::{Screen, ScreenError};

/// Empty until the browser has answered.
type Attempt = Cell<Option<Result<Screen, ScreenError>>>;

pub(super) struct Display {
    page: Page,
    fit: Box<dyn Fn(&mut Screen)>,
    screen: Option<Screen>,
    attempt: Option<Rc<Attempt>>,
    recovery: Recovery,
}

async fn open(page: Page) -> Result<Screen, ScreenError> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let canvas = page.canvas().ok_or(ScreenError::Failed("there is no canvas".into()))?;
    let preference = match page.setting("gpu").as_deref() {
        Some("low-power") => wgpu::PowerPreference::LowPower,
        _ => wgpu::PowerPreference::HighPerformance,
    };
    let target = wgpu::SurfaceTarget::Canvas(canvas);
    let mut screen = Screen::open_preferring(&instance, target, preference).await?;
    // A host that steps the game gets each picture whole, within its call.
    screen.renderer().set_waits_for_pipelines(page.is_manual());
    Ok(screen)
}

impl Display {
    pub(super) async fn open(
        page: Page,
        fit: Box<dyn Fn(&mut Screen)>,
    ) -> Result<Self, ScreenError> {
        let mut screen = open(page.clone()).await?;
        fit(&mut screen);
        Ok(Self { page, fit, screen: Some(screen), attempt: None, recovery: Recovery::default() })
    }

    /// The screen, unless a new one is on its way.
    pub(super) fn screen(&mut self, now: Duration) -> Result<Option<&mut Screen>, ScreenError> {
        if let Some(outcome) = self.attempt.as_ref().and_then(|attempt| attempt.take()) {
            self.attempt = None;
            if let Some(screen) = self.recovery.attempted(outcome, now)? {
                (self.fit)(self.screen.insert(screen));
            }
        }
        if self.screen.is_none() && self.attempt.is_none() && self.recovery.is_attempt_due(now) {
            let (attempt, page) =
                (Rc::downgrade(self.attempt.insert(Rc::default())), self.page.clone());
            wasm_bindgen_futures::spawn_local(async move {
                match (open(page).await, attempt.upgrade()) {
                    (outcome, Some(attempt)) => attempt.set(Some(outcome)),
                    (outcome, None) => outcome.into_iter().for_each(Screen::close),
                }
            });
        }
        Ok(self.screen.as_mut())
    }

    /// Starts afresh if `error` is a loss that may be got over, and otherwise gives it back.
    pub(super) fn recover(&mut self, error: ScreenError, now: Duration) -> Result<(), ScreenError> {
        self.page.log(Level::Warning, &self.recovery.lost(error, now)?);
        self.close();
        Ok(())
    }

    /// The next frame opens another.
    pub(super) fn close(&mut self) {
        self.screen.take().into_iter().for_each(Screen::close);
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.close();
    }
}
