//! Wakes the event loop from a thread. While a window is dragged or resized, Windows runs a loop of
//! its own, which passes these events on but never lets ours wait or time out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use winit::event_loop::EventLoopProxy;

const PERIOD: Duration = Duration::from_millis(16);

pub(super) struct Pulse {
    /// Set for each wake that is wanted, so that they never pile up behind a long frame.
    is_wanted: Arc<AtomicBool>,
}

impl Pulse {
    /// The thread ends when this is dropped.
    pub(super) fn start(proxy: EventLoopProxy<()>) -> std::io::Result<Self> {
        let is_wanted = Arc::new(AtomicBool::new(true));
        let shared = Arc::downgrade(&is_wanted);
        std::thread::Builder::new().name("floptle-pulse".into()).spawn(move || {
            while let Some(is_wanted) = shared.upgrade().map(|it| it.swap(false, Ordering::Relaxed))
            {
                if is_wanted && proxy.send_event(()).is_err() {
                    return;
                }
                std::thread::sleep(PERIOD);
            }
        })?;
        Ok(Self { is_wanted })
    }

    pub(super) fn ask_for_another(&self) {
        self.is_wanted.store(true, Ordering::Relaxed);
    }
}
