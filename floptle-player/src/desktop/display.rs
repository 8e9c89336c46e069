//! The window's screen, which is opened again when its device is lost, and drawn only while seen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use winit::event::WindowEvent;
use winit::event_loop::OwnedDisplayHandle;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

use crate::recovery::Recovery;
use crate::{Runtime, Screen, ScreenError};

pub(super) struct Display {
    screen: Option<Screen>,
    window: Arc<Window>,
    handle: OwnedDisplayHandle,
    recovery: Recovery,
    has_vsync: bool,
    is_occluded: bool,
    /// Whether Wayland has yet to ask for another picture. It never does for a hidden window, and
    /// presenting one there would block until the window is shown.
    awaits_compositor: Arc<AtomicBool>,
    /// Whether the screen has been opened since this was last cleared.
    pub(super) is_new: bool,
}

impl Display {
    pub(super) fn open(
        window: Arc<Window>,
        handle: OwnedDisplayHandle,
    ) -> Result<Self, ScreenError> {
        let mut display = Self {
            screen: None,
            window,
            handle,
            recovery: Recovery::default(),
            has_vsync: true,
            is_occluded: false,
            awaits_compositor: Arc::default(),
            is_new: true,
        };
        display.screen = Some(display.new_screen()?);
        Ok(display)
    }

    /// From a new instance, since the GPUs that the last one found may be gone.
    fn new_screen(&self) -> Result<Screen, ScreenError> {
        let handle = Box::new(self.handle.clone());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
        let mut screen = pollster::block_on(Screen::open(&instance, Arc::clone(&self.window)))?;
        screen.set_vsync(self.has_vsync);
        let kind = self.handle.display_handle().map(|handle| handle.as_raw());
        if let Ok(RawDisplayHandle::Wayland(_)) = kind {
            let (window, awaits) = (Arc::clone(&self.window), Arc::clone(&self.awaits_compositor));
            screen.before_present = Some(Box::new(move || {
                window.pre_present_notify();
                window.request_redraw();
                awaits.store(true, Ordering::Relaxed);
            }));
        }
        Ok(screen)
    }

    /// The screen, unless its device has been lost and there is no other yet.
    pub(super) fn screen(&mut self) -> Option<&mut Screen> {
        self.screen.as_mut()
    }

    pub(super) fn set_vsync(&mut self, is_on: bool) {
        self.has_vsync = is_on;
        self.screen.iter_mut().for_each(|screen| screen.set_vsync(is_on));
    }

    pub(super) fn hear(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::RedrawRequested => self.awaits_compositor.store(false, Ordering::Relaxed),
            _ => {}
        }
    }

    pub(super) fn awaits_compositor(&self) -> bool {
        self.has_vsync && self.awaits_compositor.load(Ordering::Relaxed)
    }

    /// Says whether a picture was shown, in which case the display sets the pace.
    pub(super) fn draw(
        &mut self,
        runtime: &mut Runtime,
        size: [u32; 2],
        now: Duration,
    ) -> Result<bool, ScreenError> {
        if self.screen.is_none() && self.recovery.is_attempt_due(now) {
            self.screen = self.recovery.attempted(self.new_screen(), now)?;
            self.is_new = true;
        }
        // A driver may hold a frame for as long as its window is hidden, and the ticks with it.
        let is_hidden = self.is_occluded
            || self.awaits_compositor()
            || self.window.is_minimized() == Some(true);
        let size = if is_hidden { [0, 0] } else { size };
        match self.screen.as_mut().map(|screen| screen.draw(runtime, size)) {
            Some(Ok(is_complete)) => Ok(is_complete && !size.contains(&0)),
            Some(Err(error)) => {
                runtime.warn(self.recovery.lost(error, now)?);
                // A window has one surface at a time.
                self.screen = None;
                self.awaits_compositor.store(false, Ordering::Relaxed);
                Ok(false)
            }
            None => Ok(false),
        }
    }
}
