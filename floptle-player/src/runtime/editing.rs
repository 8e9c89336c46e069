//! What an editor needs of a runtime.

use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::Data;
use floptle_sim::{ComponentId, NodeId};

use super::Runtime;
use crate::world::{Layer, Origin, graphics_of};
use crate::{Replay, Section, scripts};

impl Runtime {
    /// Which node of which scene file this is, under [`Options::keeps_origins`](super::Options::keeps_origins).
    pub fn origin_of(&self, node: NodeId) -> Option<&Arc<Origin>> {
        self.game.world().placing.origins.as_ref()?.get(&node)
    }

    /// Makes a node as `section` of the scene `file` says, in place of all that it had. It keeps its children,
    /// and gets those of any prefab or level, to which `overrides` apply.
    pub fn place(
        &mut self,
        node: NodeId,
        file: &GamePath,
        section: &Arc<Section>,
        overrides: &[Arc<Section>],
    ) {
        let layer =
            |section: &Arc<Section>| Layer { file: file.clone(), section: Arc::clone(section) };
        let world = self.game.world_mut();
        let state = &mut world.state;
        Vec::from_iter(state.tree[node].components())
            .into_iter()
            .for_each(|it| state.remove(node, it));
        let defaults = state.schema()[ComponentId::NODE].fields.iter().map(|it| it.default.clone());
        drop(state.set(node, ComponentId::NODE, defaults.enumerate().collect()));
        for name in Vec::from_iter(state.tree[node].attributes().map(|it| it.0.to_owned())) {
            state.tree[node].set_attribute(&name, Default::default());
        }
        state.set_model(node, None);
        world.forget(node);

        let inner = |it: &Arc<Section>| Some((it.id()?.split_once('/')?.1.into(), layer(it)));
        let origin = Origin {
            file: file.clone(),
            id: section.id().unwrap_or_default().into(),
            layers: vec![layer(section)],
        };
        world.place(
            node,
            origin,
            overrides.iter().filter_map(inner).collect(),
            &mut vec![file.clone()],
        );
    }

    /// Destroys a node and all inside it, as `node:destroy` does.
    pub fn destroy(&mut self, node: NodeId) {
        self.forget_history();
        scripts::destroy(&mut self.game.host, node);
    }

    /// Gives the game just the graphics that a scene's section has.
    pub fn set_graphics(&mut self, file: &GamePath, section: &Arc<Section>) {
        self.game.world_mut().look.reset();
        self.call(
            "graphics",
            "set",
            graphics_of(Layer { file: file.clone(), section: Arc::clone(section) }),
        );
    }

    /// Calls a function of the script API, such as `nav.build`. An error is reported as a script's is.
    pub fn call(&mut self, library: &str, function: &str, argument: Data) {
        self.forget_history();
        scripts::call_library(&mut self.game.host, [library, function], argument);
    }

    /// While it is silent, ticks send nothing to the speaker, which holds what it was playing.
    pub fn set_silent(&mut self, is_silent: bool) {
        if is_silent != self.is_silent {
            self.is_silent = is_silent;
            self.set_paused(is_silent);
        }
    }

    /// From now on, takes input from `replay`, which must be the one that the game started with, or else from the host.
    /// It is no longer held to what was recorded.
    pub fn set_replay(&mut self, replay: Option<Arc<Replay>>) {
        (self.options.replay, self.has_diverged) = (replay, true);
    }
}
