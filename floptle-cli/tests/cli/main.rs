//! The `floptle` command, used as people use it.
#![cfg(test)]

mod check;
mod export;
mod inspect;
mod page;
mod run;
mod serve;
mod sound;
mod support;
#[cfg(target_os = "linux")]
mod window;
