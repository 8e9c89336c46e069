//! Sound in a page.

use std::hint::black_box;
use std::pin::Pin;

use floptle_audio::WebAudio;
use floptle_web::{Level, Page};

use crate::Platform;

type Connect = fn(Page, Platform) -> Pin<Box<dyn Future<Output = Platform>>>;

static FLOPTLE_PART_SOUND: Option<Connect> = Some(|page, platform| Box::pin(open(page, platform)));

/// Gives `platform` the page's sound, unless the game was exported with none to play.
pub(super) async fn connect(page: &Page, platform: Platform) -> Platform {
    let Some(connect) = black_box(&FLOPTLE_PART_SOUND) else { return platform };
    connect(page.clone(), platform).await
}

/// Failing is only a warning.
async fn open(page: Page, platform: Platform) -> Platform {
    match WebAudio::open(&page.address_of(floptle_audio::WORKLET_FILE)).await {
        Ok(output) => platform.with_sound(output),
        Err(cause) => {
            page.log(Level::Warning, &cause.to_string());
            platform
        }
    }
}

/// The line that tells the player why there is no sound yet.
pub(super) struct Notice {
    page: Page,
    is_shown: bool,
}

impl Notice {
    pub(super) fn new(page: Page) -> Self {
        Self { page, is_shown: false }
    }

    pub(super) fn show(&mut self, is_wanted: bool) {
        if std::mem::replace(&mut self.is_shown, is_wanted) != is_wanted {
            let line = if is_wanted { "Click, tap or press a key for sound." } else { "" };
            self.page.show_notice(line, "sound");
        }
    }
}
