//! The edge at which a host lends its network.

use floptle_net::{AccountError, Browser, Connector, Http};

use crate::online::Access;
use crate::{OnlineSettings, Platform};

/// A platform's ways to reach other machines. The runtime asks for each when it first needs it.
pub trait Network {
    /// Opens links to relays.
    fn connector(&self) -> Box<dyn Connector>;

    /// A client of its own for each caller.
    fn http(&self) -> Box<dyn Http>;

    /// Shows the sign-in provider's page.
    ///
    /// # Errors
    /// If nobody can sign in here.
    fn browser(&self, settings: &OnlineSettings) -> Result<Box<dyn Browser>, AccountError>;

    /// Whether the game's store is private enough to keep a sign-in from run to run.
    fn keeps_sign_in(&self) -> bool {
        true
    }
}

impl Platform {
    /// The same, with lobbies, HTTP and sign-in going through `network`.
    #[must_use]
    pub fn with_network(self, network: impl Network + 'static) -> Self {
        Self { network: Access { network: Some(Box::new(network)) }, ..self }
    }
}
