//! The `floptle` command, used as people use it.
#![cfg(test)]

#[path = "../../../floptle-player/tests/player/bot.rs"]
#[expect(dead_code, reason = "the player's own tests use the rest")]
mod bot;
mod check;
mod export;
mod graphics;
mod inspect;
mod page;
mod run;
mod second_game;
mod serve;
mod sound;
mod support;
#[cfg(target_os = "linux")]
mod window;
