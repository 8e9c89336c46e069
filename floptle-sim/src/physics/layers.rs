//! Named layers, which say what meets what.

use std::sync::Arc;

use crate::components::Body;
use crate::suggestion::suggest;
use crate::{Error, Hasher, State};

/// The layer that a body is on unless told.
pub const DEFAULT_LAYER: &str = "default";

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layers(pub(crate) u32);

impl Layers {
    /// Every layer, and those added later.
    pub const ALL: Self = Self(u32::MAX);
}

impl std::ops::BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl State {
    fn layer_names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(DEFAULT_LAYER).chain(self.physics.layers.iter().map(|name| &**name))
    }

    /// Adds a layer, unless there is one of that name. It lasts from scene to scene.
    ///
    /// # Errors
    /// If there are 32 already.
    pub fn add_layer(&mut self, name: &str) -> Result<(), Error> {
        if self.layer_names().any(|own| own == name) {
            return Ok(());
        }
        if self.layer_names().count() == u32::BITS as usize {
            return Err("there are 32 layers, which is the most that physics takes".into());
        }
        Arc::make_mut(&mut self.physics.layers).push(name.into());
        let mut hasher = Hasher::default();
        hasher.count(self.physics.history.0);
        hasher.text(name);
        self.physics.history = hasher.finish();
        Ok(())
    }

    /// A layer by its name.
    ///
    /// # Errors
    /// If it has not been added.
    pub fn layer(&self, name: &str) -> Result<Layers, Error> {
        let found = self.layer_names().position(|own| own == name);
        found.map(|at| Layers(1 << at)).ok_or_else(|| {
            let hint = suggest(name, self.layer_names());
            format!("physics.addLayers has added no layer `{name}`{hint}").into()
        })
    }

    /// The layer that a body is on, and those that it meets.
    pub(crate) fn layers_of(&self, body: &Body) -> Result<[Layers; 2], Error> {
        let all_of = |names: &[Arc<str>]| {
            names.iter().try_fold(Layers(0), |all, name| self.layer(name).map(|it| all | it))
        };
        let mask = body.mask.as_deref().map_or(Ok(Layers::ALL), all_of)?;
        Ok([self.layer(&body.layer)?, Layers(mask.0 & !all_of(&body.ignores)?.0)])
    }
}
