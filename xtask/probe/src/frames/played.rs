//! A game, run and drawn as the web player does it.

use std::sync::Arc;
use std::time::Duration;

use floptle_player::{Game, Options, Phase, Platform, Runtime, Screen, Transcript};
use floptle_render::wgpu::SurfaceTarget;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::{Project, instance};

const TICK: Duration = Duration::from_nanos(16_666_667);

/// A game on a canvas.
#[wasm_bindgen]
pub struct Played {
    runtime: Runtime,
    transcript: Transcript,
    screen: Screen,
    size: [u32; 2],
    now: Duration,
}

#[wasm_bindgen]
impl Played {
    /// Starts the game and finishes its loading.
    pub async fn open(canvas: HtmlCanvasElement, project: Project) -> Self {
        let size = [canvas.width(), canvas.height()];
        let mut screen = Screen::open(&instance(), SurfaceTarget::Canvas(canvas)).await.unwrap();
        // No timed frame may leave anything out.
        screen.renderer().set_waits_for_pipelines(true);
        let (game, transcript) = (Game::open(Arc::new(project.0)).unwrap(), Transcript::default());
        let platform = Platform::new(transcript.clone());
        let mut runtime = Runtime::new(game, platform, Options::real_time(0)).unwrap();
        while matches!(runtime.frame(Duration::ZERO, []).unwrap(), Phase::Loading(_)) {}
        runtime.frame(Duration::ZERO, []).unwrap();
        // Every frame then falls between two ticks, and pays for drawing between them.
        Self { runtime, transcript, screen, size, now: TICK / 2 }
    }

    /// Takes one tick and draws it.
    pub fn frame(&mut self) {
        let before = self.runtime.ticks();
        self.now += TICK;
        self.runtime.frame(self.now, []).unwrap();
        self.screen.draw(&mut self.runtime, self.size).unwrap();
        assert_eq!(self.runtime.ticks(), before + 1);
        assert!(!self.runtime.has_failed(), "{:?}", self.transcript.faults());
    }
}
