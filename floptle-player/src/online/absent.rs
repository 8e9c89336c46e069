//! Takes the place of lobbies, HTTP and sign-in in a player that is built without them.

use std::time::Duration;

use floptle_fs::Store;
use floptle_luau::Host;
use serde::{Deserialize, Serialize};

use crate::Game;
use crate::scripts::Scripts;
use crate::world::World;

#[derive(Default)]
pub(crate) struct Access;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum News {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Standing {
    #[default]
    SignedOut,
}

#[derive(Clone)]
pub(crate) struct Online;

impl Online {
    pub(crate) fn new(_: Standing) -> Self {
        Self
    }

    pub(crate) fn is_listening(&self) -> bool {
        false
    }

    pub(crate) fn name_values(&self, _: &mut Vec<floptle_sim::timers::ScriptValue>) {}

    pub(crate) fn drop_orders(&mut self) {}

    pub(crate) fn is_in_lobby(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct Link {}

impl Link {
    pub(crate) fn open(_: Access, _: &Game, _: &mut dyn Store, _: Duration) -> Self {
        Self {}
    }

    pub(crate) fn standing(&self) -> Standing {
        Standing::SignedOut
    }

    pub(crate) fn serve(&mut self, _: &mut World, _: &dyn floptle_fs::Clock) {}

    pub(crate) fn take_news(&mut self) -> Vec<News> {
        Vec::new()
    }
}

pub(crate) fn deliver(_: &mut Host<World>, _: &mut Scripts, _: &[News]) {}

pub(crate) fn follow_owners(_: &mut World) {}

pub(crate) fn tell_followers(_: &mut World) {}
