//! F2, F3 and F4 in a window.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use super::Frame;
use crate::Runtime;
use crate::debug_keys::{self, DebugKeys, Wish};

/// Saves screenshots and traces, and shows statistics, a profile and colliders.
#[derive(Debug, Default)]
pub struct Tools(DebugKeys);

impl Tools {
    /// Call it from [`play`](super::play)'s `after_frame`.
    pub fn after_frame(&mut self, runtime: &mut Runtime, frame: &mut Frame) {
        for event in frame.events {
            match self.0.hear(runtime, event).map(|wish| grant(runtime, wish, frame.size)) {
                Some(Ok(file)) => eprintln!("wrote {}", file.display()),
                Some(Err(error)) => eprintln!("error: nothing was saved: {error}"),
                None => {}
            }
        }
        self.0.after_frame(runtime, frame.renderer, frame.ticking);
    }
}

impl Frame<'_> {
    /// The GPU's time in each pass of a recent frame, for a [`Profiler`](crate::Profiler). The first call
    /// starts the timing.
    pub fn pass_times(&mut self) -> Vec<(String, Duration)> {
        debug_keys::pass_times(self.renderer)
    }
}

/// The folders are hidden, so that what is saved in a project's folder is not exported with it.
fn grant(runtime: &mut Runtime, wish: Wish, size: [u32; 2]) -> Result<PathBuf, Box<dyn Error>> {
    let (folder, extension, bytes) = match wish {
        Wish::Screenshot { hides_interface } => {
            runtime.overlay.hides_interface = hides_interface;
            let picture = super::screenshot(runtime, size);
            runtime.overlay.hides_interface = false;
            (".screenshots", "png", picture?.to_png())
        }
        Wish::Trace(text) => (".traces", "json", text.into()),
    };
    let mut names = (1..).map(|number| PathBuf::from(format!("{folder}/{number:03}.{extension}")));
    let file = names.find(|file| !file.exists()).unwrap_or_default();
    std::fs::create_dir_all(folder)?;
    std::fs::write(&file, bytes)?;
    Ok(file)
}
