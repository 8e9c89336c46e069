//! A game that is ticked and never drawn.

use std::sync::Arc;
use std::time::Duration;

use floptle_player::{Event, Game, Options, Phase, Platform, Runtime, Transcript};
use wasm_bindgen::prelude::*;

use super::Project;

/// A game with no canvas.
#[wasm_bindgen]
pub struct Headless {
    runtime: Runtime,
    transcript: Transcript,
}

#[wasm_bindgen]
impl Headless {
    /// Starts the game and finishes its loading.
    #[wasm_bindgen(constructor)]
    pub fn new(project: Project) -> Self {
        let (game, transcript) = (Game::open(Arc::new(project.0)).unwrap(), Transcript::default());
        let mut runtime =
            Runtime::new(game, Platform::new(transcript.clone()), Options::lockstep(None)).unwrap();
        while matches!(runtime.frame(Duration::ZERO, []).unwrap(), Phase::Loading(_)) {}
        Self { runtime, transcript }
    }

    /// Takes one tick in which `typed` is typed, and gives the last line that has been printed.
    pub fn tick(&mut self, typed: &str) -> Option<String> {
        let input = (!typed.is_empty()).then(|| Event::Text(typed.into()));
        self.runtime.frame(Duration::ZERO, input).unwrap();
        assert!(!self.runtime.has_failed(), "{:?}", self.transcript.faults());
        (!typed.is_empty()).then(|| self.transcript.printed().pop())?
    }

    /// The navmesh's tiles, as an export would carry them.
    pub fn baked_navmesh(&mut self) -> Vec<u8> {
        self.runtime.state_mut().baked_navmesh().unwrap().to_bytes()
    }
}
