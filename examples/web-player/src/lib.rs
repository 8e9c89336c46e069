//! The player that `floptle export` puts in a page.
#![cfg(target_family = "wasm")]

use floptle_player::{Platform, web};
use floptle_web::{Failure, Page, Program};
use wasm_bindgen::prelude::*;

floptle_player::leave_out_compiler!();

/// Called by the page once this module and the game's bundle have downloaded.
///
/// # Errors
/// If the bundle is damaged, there is no GPU, or the game cannot start.
#[wasm_bindgen]
pub async fn start(page: Page) -> Result<Program, Failure> {
    floptle_web::c_runtime::init();
    page.show_panics();

    let game = web::exported_game(&page)?;
    let platform = Platform::new(page.clone());
    web::play(page, game, platform).await
}
