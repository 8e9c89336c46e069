use floptle_net::web::{PageBrowser, PageConnector, PageHttp};
use floptle_net::{AccountError, Browser, Connector, Http};

use crate::{Network, OnlineSettings, Platform};

pub(super) fn connect(platform: Platform) -> Platform {
    platform.with_network(InPage)
}

struct InPage;

impl Network for InPage {
    fn connector(&self) -> Box<dyn Connector> {
        Box::new(PageConnector)
    }

    fn http(&self) -> Box<dyn Http> {
        Box::new(PageHttp::new())
    }

    fn browser(&self, settings: &OnlineSettings) -> Result<Box<dyn Browser>, AccountError> {
        Ok(Box::new(PageBrowser::new(settings.callback_url())?.sharing(&settings.game_origins())))
    }

    /// Every page of an origin can read all of its storage, and none can tell who else is there.
    fn keeps_sign_in(&self) -> bool {
        false
    }
}
